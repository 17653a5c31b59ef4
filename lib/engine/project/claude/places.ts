import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { expandTilde } from '../../../base/paths.js';

/** Where Claude Code keeps files. */
export interface ClaudePlace {
  owner: 'user' | 'project';
  /** The `.claude` folder, which need not exist. */
  folder: string;
  /** The project's folder that holds it and `.mcp.json`. For the user's, the same as `folder`. */
  base: string;
  /** No link is followed out of this. */
  fence: string;
  /** Where the session runs. */
  workspace: string;
  /** Its settings files, the weakest first, which need not exist. */
  settingsPaths: string[];
}

export const usersClaudeFolder = () => resolve(expandTilde(process.env.CLAUDE_CONFIG_DIR || '~/.claude'));

/** Those that hold anything, the user's first. `folders` lead from the git root down to the workspace. */
export function claudePlaces(folders: [string, ...string[]], mainCheckout: string): ClaudePlace[] {
  const [own, [root], workspace] = [usersClaudeFolder(), folders, folders.at(-1) ?? folders[0]];
  const ofProject = folders.flatMap((base): ClaudePlace[] => {
    const folder = join(base, '.claude');
    // A repository's worktrees go by the local settings of its main checkout too.
    const shared = base === root && mainCheckout !== root ? [join(mainCheckout, '.claude', 'settings.local.json')] : [];
    const settingsPaths = [join(folder, 'settings.json'), ...shared, join(folder, 'settings.local.json')];
    // What lies in the user's home folder is no project's.
    const holdsAny =
      base !== homedir() && folder !== own && [folder, join(base, '.mcp.json'), ...shared].some(existsSync);
    return holdsAny ? [{ owner: 'project', folder, base, fence: root, workspace, settingsPaths }] : [];
  });
  if (!existsSync(own)) return ofProject;
  const settingsPaths = [join(own, 'settings.json')];
  return [{ owner: 'user', folder: own, base: own, fence: '/', workspace, settingsPaths }, ...ofProject];
}
