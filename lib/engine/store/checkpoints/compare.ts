// What happened between two states: renames first, then changes to files under their new names.
import { childOf, isAmong, moved, parentsOf } from './paths.js';
import { type Entry, type Identity, identityOf, isHeld, isSame, type Tree, type Version } from './tree.js';

/** An undefined side is a file that does not exist. */
export interface Change<Side = Version> {
  path: string;
  from?: Side;
  to?: Side;
}

/** A folder, or something of which only the name is kept. */
export interface Move extends Identity {
  from: string;
  to: string;
}

export interface Difference {
  moves: Move[];
  changes: Change<Entry>[];
  /** What changed out of sight. A file that only entered or left the cover was neither created nor deleted. */
  unseen: Change<Entry>[];
  /** The empty folders that have gone, as they were. */
  removed: [path: string, entry: Entry][];
}

type Entries = Map<string, Entry>;

export function compare(before: Tree, after: Tree): Difference {
  const [gone, come]: [Entries, Entries] = [new Map(), new Map()];
  const descend = (folder: string, old: Entry, now: Entry) => {
    const [olds, nows] = [before.list(old), after.list(now)];
    for (const name of new Set([...olds.keys(), ...nows.keys()])) {
      const [path, from, to] = [childOf(folder, name), olds.get(name), nows.get(name)];
      const isSameThing = from && from.kind === to?.kind && identityOf(from) === identityOf(to);
      if (isSameThing && from.kind === 'folder') {
        if (from.hash !== to.hash) descend(path, from, to);
      } else if (!isSameThing || differ(from, to)) {
        for (const [each, entry] of from ? before.walk(path, from) : []) gone.set(each, entry);
        for (const [each, entry] of to ? after.walk(path, to) : []) come.set(each, entry);
      }
    }
  };
  if (before.root.hash !== after.root.hash) descend(before.workspace, before.root, after.root);

  const { moves, relocate } = findMoves(gone, come);
  const old = new Map([...gone].map(([path, entry]) => [relocate(path), entry]));
  const blind = new Set([...old, ...come].flatMap(([path, entry]) => (isHeld(entry) ? [] : path)));
  const removed = [...gone].filter(
    ([path, entry]) => entry.kind === 'folder' && !come.has(relocate(path)) && before.list(entry).size === 0,
  );
  const difference: Difference = { moves, changes: [], unseen: [], removed };
  for (const path of new Set([...old.keys(), ...come.keys()])) {
    const [from, to] = [old.get(path), come.get(path)];
    if (blind.has(path)) {
      if (differ(from, to)) difference.unseen.push({ path, from, to });
    } else if (blind.size === 0 || !isAmong(path, blind)) {
      const change = { path, from: asFile(from), to: asFile(to) };
      if (!isSame(change.from, change.to)) difference.changes.push(change);
    }
  }
  return difference;
}

const asFile = (entry: Entry | undefined) => (entry?.kind === 'file' ? entry : undefined);

function differ(from: Entry | undefined, to: Entry | undefined): boolean {
  if (!from || !to) return true;
  return from.kind === 'file' && to.kind === 'file'
    ? !isSame(from, to)
    : from.size !== to.size || from.mtime !== to.mtime;
}

/** A folder that took another's place counts as moved only if it could not be put back file by file. */
function findMoves(gone: Entries, come: Entries) {
  const places = new Map(
    [...come].flatMap(([path, entry]) => (entry.kind === 'file' ? [] : [[identityOf(entry), path]])),
  );
  places.delete(undefined);
  const irreplaceable = new Set(
    [...gone].flatMap(([path, entry]) => (isHeld(entry) ? [] : [...parentsOf(path), path])),
  );
  const moves = new Map<string, Move>();
  const relocate = (path: string) => {
    const move = moves.get([...parentsOf(path), path].findLast((each) => moves.has(each)) ?? '');
    return move ? moved(path, move.from, move.to) : path;
  };
  for (const [from, entry] of gone) {
    const to = entry.kind === 'file' ? undefined : places.get(identityOf(entry));
    if (to === undefined || to === relocate(from)) continue;
    if (irreplaceable.has(from) || !(come.has(from) || gone.has(to)))
      moves.set(from, { from, to, inode: entry.inode, born: entry.born });
  }
  return { moves: [...moves.values()], relocate };
}
