// Carries out a reversal. Each file is checked and kept under its lock before it is replaced.
import { renameSync } from 'node:fs';
import { codeOf, messageOf } from '../../../base/errors.js';
import { type LockedFile, withLockedFiles } from '../../../base/locked-file.js';
import { toBytes, toText } from '../../process/git.js';
import { hashOf, type Objects } from '../../store/checkpoints/objects.js';
import { moved, onDisk } from '../../store/checkpoints/paths.js';
import type { Content, Recorder } from '../../store/checkpoints/recorder.js';
import { isSame, LINK, type Version } from '../../store/checkpoints/tree.js';
import type { Reversal, Rewrite } from './reversal.js';
import type { WorkTree } from './work-tree.js';

const CHANGED = 'it changed meanwhile';

function holds(found: ReturnType<WorkTree['read']>, version: Version | undefined): found is Content | undefined {
  return found !== 'unreadable' && isSame(found && { mode: found.mode, hash: hashOf(found.bytes) }, version);
}

/** The first path that is no longer as it was when the reversal was planned. */
export function firstOutdated(tree: WorkTree, { rewrites }: Reversal): string | undefined {
  return rewrites.find(({ path, from }) => from && !holds(tree.read(path), from))?.path;
}

/** Returns the paths that could not be written, with the reason. */
export async function applyReversal(plan: Reversal, look: () => WorkTree, objects: Objects, recorder: Recorder) {
  const failed = new Map<string, string>();
  const attempt = (path: string, work: () => Promise<unknown>) =>
    work().catch((error: unknown) => failed.set(path, `cannot be written: ${codeOf(error) ?? messageOf(error)}`));
  const contentOf = ({ mode, hash }: Version) => ({ mode, bytes: plan.merged.get(hash) ?? objects.get(hash) });
  const [deletions, writes] = [plan.rewrites.filter(({ to }) => !to), plan.rewrites.filter(({ to }) => to)];
  let tree = look();
  const remove = async ({ path, from }: Rewrite) => attempt(path, () => rewrite(tree, recorder, path, from, undefined));

  // A crash should leave two copies of a moved file rather than none, so only what is in the way goes first.
  const nothing = new Set<string>();
  const needsRoom = plan.moves.length > 0 || writes.some(({ target }) => !tree.hasRoomFor(target, nothing, true));
  if (needsRoom) for (const deletion of deletions) await remove(deletion);
  for (const move of plan.moves) {
    await attempt(move.from, async () => {
      const { from, to, inode } = move;
      if (!look().has(from, inode) || !look().hasRoomFor(to, new Set([from]), false)) throw new Error(CHANGED);
      look().makeRoomFor(to);
      recorder.noteMove(move);
      renameSync(onDisk(from), onDisk(to));
      tree.tidyAbove(from);
    });
  }
  if (needsRoom)
    for (const { path } of deletions)
      tree.tidyAbove(plan.moves.reduce((at, { from, to }) => moved(at, from, to), path));
  tree = look();
  const inPlace = new Map<number | undefined, Content>();
  for (const { target, from, to, inode } of writes)
    await attempt(target, async () => {
      const [content, replaced] = [to && contentOf(to), inPlace.get(inode)];
      // Under another of its names, it is back already.
      if (replaced && holds(tree.read(target), to))
        return (await recorder.keep([{ path: target, from: replaced, to: content }]))(true);
      const old = await rewrite(tree, recorder, target, from, content, inode);
      if (old && inode) inPlace.set(inode, old);
    });
  const unwritten = new Set(writes.flatMap(({ target, to }) => (failed.has(target) && to ? to.hash : [])));
  for (const deletion of needsRoom ? [] : deletions) {
    if (unwritten.has(deletion.from?.hash ?? '')) failed.set(deletion.path, 'it is the only copy');
    else await remove(deletion);
    tree.tidyAbove(deletion.path);
  }
  return failed;
}

/** Returns what was there. */
async function rewrite(
  tree: WorkTree,
  recorder: Recorder,
  path: string,
  from: Version | undefined,
  to: Content | undefined,
  inode?: number,
) {
  const replace = async (file?: LockedFile) => {
    file?.read();
    const found = tree.read(path);
    // Under a name that differs only in case, there may be a file that is not found.
    if (!holds(found, from) || (file?.stats && !found)) throw new Error(CHANGED);
    const settle = await recorder.keep([{ path, from: found, to }]);
    try {
      if (!file) tree.replace(path, to);
      else if (to)
        await file.write(to.bytes, { mode: to.mode, keepsLinks: inode !== undefined && file.stats?.ino === inode });
      else file.remove();
    } catch (error) {
      settle(false);
      throw error;
    }
    settle(true);
    return found;
  };
  if (to) tree.makeRoomFor(path);
  const takesLock = from?.mode !== LINK && to?.mode !== LINK && toBytes(toText(path)) === path;
  return takesLock ? withLockedFiles([toText(path)], ([file]) => replace(file)) : replace();
}
