// Only what exists can be mounted read-only. So each protected folder that the top of the workspace lacks is held by an
// empty one, which git ignores and which the user can still fill.
import { existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { PROTECTED_FOLDERS } from '../../policy/protected-paths.js';
import { removeIfEmptyAtExit } from '../../process/children.js';

/** How many commands rely on each placeholder. */
const holders = new Map<string, number>();

export function reserveNames(workspace: string, names = PROTECTED_FOLDERS) {
  const wanted = names.map((name) => join(workspace, name));
  const made = wanted.filter(make);
  removeIfEmptyAtExit(made, true);
  const paths = wanted.filter((path) => made.includes(path) || holders.has(path));
  for (const path of paths) holders.set(path, (holders.get(path) ?? 0) + 1);
  return { paths, release: () => letGo(paths) };
}

function make(path: string): boolean {
  try {
    if (existsSync(path)) return false;
    mkdirSync(path);
    return true;
  } catch {
    // Then the command cannot create it either.
    return false;
  }
}

function letGo(paths: string[]): void {
  for (const path of paths) holders.set(path, (holders.get(path) ?? 1) - 1);
  const unused = paths.filter((path) => holders.get(path) === 0);
  for (const path of unused) {
    holders.delete(path);
    try {
      rmdirSync(path);
    } catch {
      // The user has put it to use meanwhile.
    }
  }
  removeIfEmptyAtExit(unused, false);
}
