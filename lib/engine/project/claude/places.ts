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
}

export const usersClaudeFolder = () => resolve(expandTilde(process.env.CLAUDE_CONFIG_DIR || '~/.claude'));

/** Those that hold anything, the user's first. `folders` lead from the git root down to the workspace. */
export function claudePlaces(folders: [string, ...string[]]): ClaudePlace[] {
  const own = usersClaudeFolder();
  const ofProject = folders
    .map((base): ClaudePlace => ({ owner: 'project', folder: join(base, '.claude'), base, fence: folders[0] }))
    // What lies in the user's home folder is no project's.
    .filter(({ base, folder }) => base !== homedir() && folder !== own)
    .filter(({ base, folder }) => existsSync(folder) || existsSync(join(base, '.mcp.json')));
  return existsSync(own) ? [{ owner: 'user', folder: own, base: own, fence: '/' }, ...ofProject] : ofProject;
}
