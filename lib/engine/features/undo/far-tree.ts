// A work tree that also knows some files of a host or a container, as they were when it was made.
import { messageOf } from '../../../base/errors.js';
import { isWithin } from '../../../base/paths.js';
import { toBytes, toText } from '../../process/git.js';
import { FAR_ROOTS, type FarDisk, type FarEntry } from '../../store/checkpoints/far-disk.js';
import type { Objects } from '../../store/checkpoints/objects.js';
import { childOf } from '../../store/checkpoints/paths.js';
import type { Recorder } from '../../store/checkpoints/recorder.js';
import type { CheckpointStore } from '../../store/checkpoints/store.js';
import type { Reversal, Rewrite } from './reversal.js';
import { WorkTree } from './work-tree.js';

const LARGEST_FAR_FILE = 100 * 1024 * 1024;

export const isFar = (path: string) => isWithin(FAR_ROOTS, path);
const farPathOf = ({ root }: FarDisk, path: string) => toText(path.slice(root.length));

export class FarTree extends WorkTree {
  private entries = new Map<string, FarEntry>();
  private disk: FarDisk | undefined;

  /** Files of any other far side count as unreadable. */
  static async load(store: CheckpointStore, paths: string[], maxFileBytes: number, signal: AbortSignal) {
    const tree = new FarTree(store.root, maxFileBytes);
    const disk = (tree.disk = store.far);
    const wanted = disk ? [...new Set(paths)].filter((path) => tree.isReachable(path)) : [];
    if (disk && wanted.length > 0)
      tree.entries = await disk.look(
        wanted.map((path) => farPathOf(disk, path)),
        Math.min(maxFileBytes, LARGEST_FAR_FILE),
        signal,
      );
    return tree;
  }

  override read(path: string) {
    if (!isFar(path)) return super.read(path);
    const entry = this.at(path);
    return entry?.kind === 'file' ? entry.content : entry?.kind === 'unreadable' ? entry.kind : undefined;
  }

  override asListed(path: string): string {
    return isFar(path) ? path : super.asListed(path);
  }

  override hasRoomFor(path: string, leaving: ReadonlySet<string>, replaces: boolean): boolean {
    if (!isFar(path)) return super.hasRoomFor(path, leaving, replaces);
    const entry = this.at(path);
    if (entry?.kind === 'blocked') return leaving.has(this.disk?.root + toBytes(entry.by));
    if (entry?.kind === 'folder') return entry.names.every((name) => leaving.has(childOf(path, toBytes(name))));
    return !entry || replaces;
  }

  /** As `applyReversal`, for the far files. What is in another's way goes first, and all else that goes, last. */
  async apply(plan: Reversal, objects: Objects, recorder: Recorder): Promise<Map<string, string>> {
    const { disk } = this;
    const failed = new Map<string, string>();
    const all = plan.rewrites.filter(({ path }) => isFar(path));
    const writes = all.filter(({ to }) => to);
    const cramped = writes.filter(({ path }) => !this.hasRoomFor(path, new Set(), true));
    const isInTheWay = ({ path }: Rewrite) =>
      cramped.some((write) => isWithin(write.path, path) || isWithin(path, write.path));
    const deletions = all.filter(({ to }) => !to);
    const unwritten = new Set<string | undefined>();
    for (const { path, from, to } of [
      ...deletions.filter(isInTheWay),
      ...writes,
      ...deletions.filter((each) => !isInTheWay(each)),
    ]) {
      const found = this.read(path);
      if (!disk || found === 'unreadable') continue;
      if (!to && unwritten.has(from?.hash)) {
        failed.set(path, 'it is the only copy');
        continue;
      }
      const content = to && { mode: to.mode, bytes: plan.merged.get(to.hash) ?? objects.get(to.hash) };
      const settle = await recorder.keep([{ path, from: found, to: content }]);
      await disk.replace(farPathOf(disk, path), found, content).catch((error: unknown) => {
        failed.set(path, `cannot be written: ${messageOf(error).replace(/\.$/, '')}`);
        unwritten.add(to?.hash);
      });
      settle(!failed.has(path));
    }
    return failed;
  }

  private isReachable(path: string): boolean {
    return this.disk !== undefined && isWithin(this.disk.root, path) && toBytes(toText(path)) === path;
  }

  private at(path: string): FarEntry | undefined {
    return this.disk && this.isReachable(path) ? this.entries.get(farPathOf(this.disk, path)) : { kind: 'unreadable' };
  }
}
