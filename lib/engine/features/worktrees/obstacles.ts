import { lstatSync } from 'node:fs';
import { toBytes, toText } from '../../process/git.js';
import { isAmong, onDisk, parentsOf } from '../../store/checkpoints/paths.js';
import { type Checkout, type Difference, listed, unavailable } from './checkout.js';

const folded = (path: string) => toText(path).normalize().toLowerCase();

/** The first thing on the way to a path that is no folder, or else what has the name itself. */
export function occupantOf(folder: string, path: string): { path: string; isFolder: boolean } | undefined {
  for (const step of [...parentsOf(path), path]) {
    const status = lstatSync(onDisk(`${toBytes(folder)}/${step}`), { throwIfNoEntry: false });
    if (!status) return undefined;
    if (!status.isDirectory() || step === path) return { path: step, isFolder: status.isDirectory() };
  }
  return undefined;
}

/** Throws if the differences touch anything that `from` does not hold. Git by itself would overwrite ignored files. */
export async function refuseObstacles(git: Checkout, from: string, differences: Difference[]): Promise<void> {
  await git.refresh();
  const changed = await Promise.all([
    git.records(['diff-index', '--cached', '-z', '--name-only', '--ita-visible-in-index', from, '--']),
    git.records(['diff-files', '-z', '--name-only', '--ignore-submodules=all']),
  ]);
  const touched = new Set(differences.map(({ path }) => path));
  const obstacles = new Set(changed.flat().filter((path) => isAmong(path, touched)));
  // On a disk that ignores case, a file that leaves may be found under the name of one that comes.
  const leaving = new Set(differences.flatMap(({ path, to }) => (to ? [] : path)));
  const isLeaving = (path: string) => leaving.has(path) || (ignoresCase && foldedLeaving.has(folded(path)));
  const foldedLeaving = new Set([...leaving].map(folded));
  const ignoresCase = (await git.line('config', '--bool', 'core.ignoreCase')) === 'true';
  for (const { path, isSubmodule } of differences.filter((each) => !each.from)) {
    const occupant = occupantOf(git.path, path);
    if (occupant?.isFolder && isSubmodule) continue;
    if (occupant?.isFolder)
      for (const inner of await git.records(['ls-files', '-z', '--others', '--', toText(path)])) obstacles.add(inner);
    else if (occupant && !isLeaving(occupant.path)) obstacles.add(occupant.path);
  }
  if (obstacles.size > 0)
    throw unavailable(
      `That would touch uncommitted work in ${git.path}: ${listed([...obstacles])}. ` +
        'Commit it, stash it or move it away, and try again.',
    );
}

/** For a worktree of ours whose files and index hold `from`. */
export async function switchFiles(git: Checkout, from: string, to: string): Promise<void> {
  await refuseObstacles(git, from, await git.differences(from, to));
  await git.run(['read-tree', '-m', '-u', from, to]);
}
