import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Files } from '../policy/situation.js';
import type { Workspace } from '../workspace/workspace.js';

/** The folders from the git root down to the workspace. Outside git, the workspace alone. */
export function foldersFromGitRoot(workspace: string): [string, ...string[]] {
  const folders: [string, ...string[]] = [workspace];
  for (let folder = workspace; !isGitRoot(folder); folders.unshift(folder)) {
    if (dirname(folder) === folder) return [workspace];
    folder = dirname(folder);
  }
  return folders;
}

/** The same on the far side. */
export function foldersFromFarRoot(files: Files, folder: string): [string, ...string[]] {
  const all: [string, ...string[]] = [folder];
  while (all[0] !== '/') all.unshift(dirname(all[0]));
  const root = all.map((each) => files.kind(join(each, '.git')) !== undefined).lastIndexOf(true);
  return root < 0 ? [folder] : (all.slice(root) as typeof all);
}

/** Undefined outside git. */
export function gitRootOf(workspace: Workspace): Promise<string | undefined> {
  return workspace.look((files) => {
    const [root] = workspace.far ? foldersFromFarRoot(files, workspace.folder) : foldersFromGitRoot(workspace.folder);
    return files.kind(join(root, '.git')) && root;
  });
}

/** An empty `.git` folder does not count: the sandbox makes one to hold the name. */
function isGitRoot(folder: string): boolean {
  const git = join(folder, '.git');
  return existsSync(git) && (statSync(git).isFile() || existsSync(join(git, 'HEAD')));
}
