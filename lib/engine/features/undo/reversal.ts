// Works out how to take events back. Files are merged three ways, so that what was edited since survives.
import { basename, dirname } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { isWithin } from '../../../base/paths.js';
import { toBytes } from '../../process/git.js';
import type { Change, Move } from '../../store/checkpoints/compare.js';
import { hashOf, type Objects } from '../../store/checkpoints/objects.js';
import { childOf, isAmong, moved } from '../../store/checkpoints/paths.js';
import { isSame, LINK, type Version } from '../../store/checkpoints/tree.js';
import { mergeTexts } from '../../tools/edit/merge.js';
import type { Doubt, Event, FileEvent } from './history.js';
import { folded, type WorkTree } from './work-tree.js';

const EMPTY = hashOf(Buffer.alloc(0));

export type Reason = Doubt | 'conflict' | 'unreadable' | 'no room' | 'only copy' | 'folder stays';

/** From what is on disk now, at `path`, to what will be, at `target`. They differ in a folder that moves back. */
export interface Rewrite extends Change {
  target: string;
  /** While it is still this file, it goes back in place, as it was changed. */
  inode?: number;
}

export interface Reversal {
  rewrites: Rewrite[];
  /** In order, each from where it is to where it was. */
  moves: Move[];
  untouched: Map<string, Reason>;
  /** The results of merges, by hash. All other contents are in the store. */
  merged: Map<string, Buffer>;
}

interface Planned extends Rewrite {
  /** Where the content that it gives up came from. That must be back before this may go. */
  sources: string[];
}

export interface Choice {
  isWanted: (path: string) => boolean;
  /** What is in doubt goes back too. */
  isAll: boolean;
}

/** Nothing is written. `events` is newest first. */
export async function planReversal(
  objects: Objects,
  tree: WorkTree,
  events: Event[],
  choice: Choice,
  signal: AbortSignal,
) {
  const planner = new Planner(objects, tree, choice);
  for (const event of events) {
    await breathe(undefined, { signal });
    if ('move' in event) planner.moveBack(event.move, event.doubt);
    else await planner.reverse(event.kind === 'edit' ? planner.asListed(event) : event);
  }
  return planner.finish();
}

/** Its paths are those of the moment that it has gone back to. */
class Planner {
  private readonly planned = new Map<string, Planned>();
  /** Deletions that make way for a folder to move back. */
  private readonly cleared: Planned[] = [];
  private readonly moves: Move[] = [];
  private readonly untouched = new Map<string, Reason>();
  /** Nothing more is done at or below these. */
  private readonly stuck = new Set<string>();
  /** Contents that do not get back to their place, and those places. */
  private readonly stranded = new Set<string>();
  private readonly merged = new Map<string, Buffer>([[EMPTY, Buffer.alloc(0)]]);

  constructor(
    private readonly objects: Objects,
    private readonly tree: WorkTree,
    private readonly choice: Choice,
  ) {}

  asListed(edit: FileEvent): FileEvent {
    const isAsOnDisk = !this.planned.has(edit.path) && this.placeOf(edit.path) === edit.path;
    return isAsOnDisk ? { ...edit, path: this.tree.asListed(edit.path) } : edit;
  }

  async reverse(event: FileEvent): Promise<void> {
    const { path, from, to, doubt, movedFrom, inode } = event;
    if (!this.choice.isWanted(path)) return;
    if (isAmong(path, this.stuck)) return this.strand(event);
    const earlier = this.planned.get(path);
    const place = this.placeOf(path);
    const found = earlier || place === undefined ? undefined : this.tree.read(place);
    if (found === 'unreadable') return this.leave(event, 'unreadable');
    const current = earlier ? earlier.to : found && { mode: found.mode, hash: hashOf(found.bytes) };
    if (isSame(current, from)) return;
    if (doubt && !this.choice.isAll) {
      this.untouched.set(path, doubt);
      return this.strand(event);
    }
    let result = from;
    // A disk or an access list may give a new file other permissions than were asked for.
    const isAsMade = !from && current?.hash === to?.hash && (current?.mode === LINK) === (to?.mode === LINK);
    if (!event.isForced && !isAsMade && !isSame(current, to)) {
      result = current && (await this.merge(event, current, found?.bytes));
      if (!result) return this.leave(event, 'conflict');
    }
    const sources = [...(earlier?.sources ?? []), ...(movedFrom ? [movedFrom] : [])];
    this.planned.set(path, {
      path: place ?? path,
      from: current,
      ...earlier,
      target: path,
      to: result,
      sources,
      inode,
    });
  }

  moveBack(move: Move, doubt: Doubt | undefined): void {
    const { from, to, inode } = move;
    if (!this.choice.isWanted(from) && !this.choice.isWanted(to)) return;
    const [source, target] = [this.placeOf(to), this.placeOf(from)];
    const inTheWay = [...this.planned.values()].filter((each) => isWithin(from, each.target));
    const leaving = new Set([...this.deletions(), source ?? to]);
    const isThere = source !== undefined && this.tree.has(source, inode);
    // A folder that a later command deleted is put together again from its files.
    const isRebuilt =
      !(source && this.tree.find(source)) && [...this.planned.keys()].some((path) => isWithin(to, path));
    const hasRoom = inTheWay.every((each) => !each.to) && (!target || this.tree.hasRoomFor(target, leaving, false));
    if ((doubt && !this.choice.isAll) || !(isThere || isRebuilt) || !hasRoom) {
      if (isThere) this.untouched.set(to, doubt ?? 'folder stays');
      if (isThere && !doubt) this.stuck.add(from);
      return;
    }
    for (const each of inTheWay) this.planned.delete(each.target);
    this.cleared.push(...inTheWay);
    for (const each of [...this.planned.values()].filter((other) => isWithin(to, other.target))) {
      this.planned.delete(each.target);
      each.target = moved(each.target, to, from);
      this.planned.set(each.target, each);
    }
    for (const paths of [this.stuck, this.stranded])
      for (const path of Array.from(paths)) paths.add(moved(path, to, from));
    if (isThere) this.moves.push({ from: to, to: from, inode });
    else
      for (const each of this.planned.values()) if (!each.from && isWithin(from, each.target)) each.path = each.target;
  }

  finish(): Reversal {
    const { planned, stranded } = this;
    for (let size = -1; size !== planned.size;) {
      size = planned.size;
      const leaving = this.deletions();
      for (const each of planned.values()) {
        const { target, from, to, sources } = each;
        const place = this.placeOf(target);
        if (isSame(from, to)) continue;
        const isOnlyCopy = from && (stranded.has(from.hash) || sources.some((source) => stranded.has(source)));
        const hasRoom = !to || !place || this.tree.hasRoomFor(place, leaving, true);
        if (isOnlyCopy || !hasRoom) this.leave({ path: target, from: to }, isOnlyCopy ? 'only copy' : 'no room');
      }
    }
    this.renameInCase();
    const rewrites = [...this.cleared, ...planned.values()].filter(({ from, to }) => !isSame(from, to));
    const { moves, untouched, merged } = this;
    return { rewrites: rewrites.sort((a, b) => (a.target < b.target ? -1 : 1)), moves, untouched, merged };
  }

  /** On a disk that ignores case, the file to delete and the one to make are the same file. */
  private renameInCase(): void {
    const all = [...this.planned.values()];
    const keyOf = ({ target }: Planned) => childOf(dirname(target), folded(basename(target)));
    const leaving = new Map(all.filter(({ from, to }) => from && !to).map((each) => [keyOf(each), each]));
    for (const each of all.filter(({ from, to }) => !from && to)) {
      const old = leaving.get(keyOf(each));
      if (!old) continue;
      leaving.delete(keyOf(each));
      this.planned.delete(old.target);
      this.moves.push({ from: old.target, to: each.target });
      Object.assign(each, { path: old.path, from: old.from });
    }
  }

  /** The whole file stays as it is on disk. */
  private leave(change: Change, reason: Reason): void {
    const given = this.planned.get(change.path)?.to;
    if (given) this.stranded.add(given.hash);
    this.planned.delete(change.path);
    this.stuck.add(change.path);
    this.untouched.set(change.path, reason);
    this.strand(change);
  }

  private strand({ path, from }: Change): void {
    if (from) this.stranded.add(path).add(from.hash);
  }

  private deletions(): Set<string> {
    return new Set(
      [...this.cleared, ...this.planned.values()].flatMap(({ path, from, to }) => (from && !to ? path : [])),
    );
  }

  /** Where on disk a path is now. Undefined if it is in the place that a folder leaves. */
  private placeOf(path: string): string | undefined {
    let place = path;
    for (const { from, to } of this.moves.toReversed()) {
      if (isWithin(to, place)) place = moved(place, to, from);
      else if (isWithin(from, place)) return undefined;
    }
    return place;
  }

  private async merge(event: FileEvent, current: Version, onDisk: Buffer | undefined): Promise<Version | undefined> {
    const { to, separator } = event;
    const from = event.from ?? (separator && to ? { mode: to.mode, hash: EMPTY } : undefined);
    if (!from || !to || [from, to, current].some(({ mode }) => mode === LINK)) return undefined;
    const mode = current.mode === to.mode ? from.mode : current.mode;
    if (current.hash === to.hash || current.hash === from.hash) return { mode, hash: from.hash };
    const bytesOf = ({ hash }: Version) => this.merged.get(hash) ?? this.objects.get(hash);
    let bytes = onDisk ?? bytesOf(current);
    if (from.hash !== to.hash) {
      const sides = [bytesOf(to), bytesOf(from), bytes];
      if (sides.some((side) => side.includes(0))) return undefined;
      const [base = '', wanted = '', now = ''] = sides.map((side) => side.toString('latin1'));
      const text = separator ? mergeLists(base, wanted, now, toBytes(separator)) : await mergeTexts(base, wanted, now);
      if (text === undefined) return undefined;
      bytes = Buffer.from(text, 'latin1');
    }
    const hash = hashOf(bytes);
    this.merged.set(hash, bytes);
    return { mode, hash };
  }
}

/** Entries that were added go, and those that were removed come back. Neither can conflict. */
function mergeLists(base: string, wanted: string, now: string, separator: string): string {
  const entriesOf = (text: string) =>
    text
      .replaceAll('\r\n', '\n')
      .split(separator)
      .flatMap((entry) => entry.replace(/^[\t\n ]+|[\t\n ]+$/g, '') || []);
  const [made, old] = [entriesOf(base), entriesOf(wanted)];
  const entries = entriesOf(now).filter((entry) => old.includes(entry) || !made.includes(entry));
  for (const [position, entry] of old.entries())
    if (!made.includes(entry) && !entries.includes(entry)) entries.splice(position, 0, entry);
  return entries.join(separator);
}
