// Only what exists can be mounted read-only. So each protected folder that the top of the workspace lacks is held by an
// empty one, which git ignores and which the user can still fill.
import { mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { PROTECTED_FOLDERS } from '../../policy/protected-paths.js';
import { removeIfEmptyAtExit } from '../../process/children.js';

/** How many commands rely on each placeholder. */
const holders = new Map<string, number>();

export function reserveNames(workspace: string, names = PROTECTED_FOLDERS) {
  const paths = names.map((name) => join(workspace, name)).filter(hold);
  return { paths, release: () => paths.forEach(letGo) };
}

function hold(path: string): boolean {
  try {
    mkdirSync(path);
    removeIfEmptyAtExit(path, true);
  } catch {
    // It exists, or else the command cannot create it either.
    if (!holders.has(path)) return false;
  }
  holders.set(path, (holders.get(path) ?? 0) + 1);
  return true;
}

function letGo(path: string): void {
  const others = (holders.get(path) ?? 1) - 1;
  if (others > 0) return void holders.set(path, others);
  holders.delete(path);
  removeIfEmptyAtExit(path, false);
  try {
    rmdirSync(path);
  } catch {
    // The user has put it to use meanwhile.
  }
}
