import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { expandTilde } from '../../../base/paths.js';

const MANAGED_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
const [SHARED, LOCAL] = ['settings.json', 'settings.local.json'];

/** Where Claude Code keeps files. */
export interface ClaudePlace {
  owner: 'user' | 'project' | 'managed';
  /** The `.claude` folder, which need not exist. */
  folder: string;
  /** The project's folder that holds it and `.mcp.json`. For the others, the same as `folder`. */
  base: string;
  /** No link is followed out of this. */
  fence: string;
  /** Where the session runs. */
  workspace: string;
  /** Its settings files, the weakest first, which need not exist. */
  settingsPaths: string[];
  /** Those of which only the restrictions count. */
  restrictingPaths?: string[];
}

export const usersClaudeFolder = () => resolve(expandTilde(process.env.CLAUDE_CONFIG_DIR || '~/.claude'));

/** Those that hold anything, the user's first and the managed last. `folders` lead from the git root down to the workspace. */
export function claudePlaces(folders: [string, ...string[]], mainCheckout: string): ClaudePlace[] {
  const [own, [root], workspace] = [usersClaudeFolder(), folders, folders.at(-1) ?? folders[0]];
  const ofProject = folders.flatMap((base): ClaudePlace[] => {
    const folder = join(base, '.claude');
    const ofMain = (name: string) =>
      base === root && mainCheckout !== root ? [join(mainCheckout, '.claude', name)] : [];
    // A repository's worktrees go by the local settings of its main checkout too.
    const settingsPaths = [join(folder, SHARED), ...ofMain(LOCAL), join(folder, LOCAL)];
    // Where git ignores `.claude`, a task would otherwise shed the deny rules by moving to a worktree.
    const restrictingPaths = ofMain(SHARED).filter(() => !existsSync(join(folder, SHARED)));
    // What lies in the user's home folder is no project's.
    const holdsAny =
      base !== homedir() &&
      folder !== own &&
      [folder, join(base, '.mcp.json'), ...ofMain(LOCAL), ...restrictingPaths].some(existsSync);
    return holdsAny
      ? [{ owner: 'project', folder, base, fence: root, workspace, settingsPaths, restrictingPaths }]
      : [];
  });
  const outside = (owner: 'user' | 'managed', folder: string, settingsPaths: string[], restrictingPaths: string[]) =>
    existsSync(folder) ? [{ owner, folder, base: folder, fence: '/', workspace, settingsPaths, restrictingPaths }] : [];
  const ofHome = folders.includes(homedir()) ? [join(homedir(), '.claude', LOCAL)] : [];
  return [
    ...outside('user', own, [join(own, SHARED)], ofHome),
    ...ofProject,
    ...outside('managed', MANAGED_FOLDER, [], managedPaths()),
  ];
}

function managedPaths(): string[] {
  const dropIns = join(MANAGED_FOLDER, 'managed-settings.d');
  const named = ['managed-settings.json', 'managed-mcp.json'].map((name) => join(MANAGED_FOLDER, name));
  try {
    const names = existsSync(dropIns) ? readdirSync(dropIns).filter((name) => /^[^.].*\.json$/.test(name)) : [];
    return [...named, ...names.sort().map((name) => join(dropIns, name))];
  } catch {
    // It is then named as a file that cannot be read.
    return [...named, dropIns];
  }
}
