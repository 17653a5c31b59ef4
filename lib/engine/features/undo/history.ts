// What some checkpoints did, told apart from what others did at the same time.
import { isWithin, shortPath } from '../../../base/paths.js';
import { toText } from '../../process/git.js';
import { type Change, compare, type Difference, type Move } from '../../store/checkpoints/compare.js';
import { type Checkpoint, type Edit, overlap, type Span, type Step } from '../../store/checkpoints/journal.js';
import { isAmong, moved, parentsOf } from '../../store/checkpoints/paths.js';
import { isOlderThan } from '../../store/checkpoints/scan.js';
import { CheckpointStore } from '../../store/checkpoints/store.js';
import { type Entry, identityOf, isHeld, isSame, type Tree } from '../../store/checkpoints/tree.js';
import { attributeObserved } from './observed.js';

/** An edit whose end is not on record was cut short, or is on its way. */
const LONGEST_EDIT_MS = 60_000;

/** `author`: somebody else may have done it. `origin`: it came from where no checkpoint looks, and may be the only copy. */
export type Doubt = 'author' | 'origin';

export interface FileEvent extends Change {
  /** A tool made it, and named the file itself. */
  kind?: 'edit';
  doubt?: Doubt;
  /** Where its content was before. */
  movedFrom?: string;
  /** Between its entries, if it is a list. */
  separator?: string;
  /** The file was written in place, so its other hard links changed too. */
  inode?: number;
  /** It goes back whatever has become of it. */
  isForced?: boolean;
}

export type Event = FileEvent | { move: Move; doubt?: Doubt };

export interface History {
  /** Newest first. */
  events: Event[];
  /** The names of what changed and is not covered. */
  missed: string[];
  /** The empty folders that were removed. */
  removed: Difference['removed'];
  /** Something ran without a checkpoint. */
  hasGap: boolean;
}

/** One span, with its two states. */
interface Observed extends Difference {
  before: Tree;
  after: Tree;
}

interface Placed {
  store: CheckpointStore;
  step: Step;
}

export class Historian {
  private readonly observed = new Map<Span, Promise<Observed>>();
  private readonly present = new Map<CheckpointStore, Promise<string>>();
  private readonly missed: string[] = [];
  private removed: Difference['removed'] = [];

  constructor(
    private readonly store: CheckpointStore,
    private readonly signal: AbortSignal,
  ) {}

  /** `checkpoints` is newest first. */
  async ofAuthors(checkpoints: Checkpoint[]): Promise<History> {
    const own = checkpoints.toReversed().flatMap(({ steps }) => steps);
    const others = own.some(({ kind }) => kind === 'span') ? await this.stepsBeside(checkpoints) : [];
    const edits = own.filter((step) => step.kind === 'edit');
    const timed: { at: number; step: Step; events: Event[] }[] = [];
    const { doubts, absorbed } = attributeObserved(this.store, checkpoints);
    for (const step of own) {
      this.signal.throwIfAborted();
      if (step.kind === 'edit')
        timed.push({
          at: (step.observed && step.end) || step.at,
          step,
          events: [{ ...step, doubt: doubts.get(step) }],
        });
      if (step.kind === 'move') timed.push({ at: step.at, step, events: [{ move: step }] });
      if (step.kind === 'gap') this.missed.push(...(step.names ?? []));
      if (step.kind === 'span')
        timed.push({ at: step.end ?? Infinity, step, events: await this.attribute(step, edits, others, absorbed) });
    }
    const events = timed
      .filter(({ step }) => !absorbed.has(step))
      .sort((a, b) => (a.at < b.at ? -1 : Number(a.at > b.at)))
      .reverse()
      .flatMap((each) => each.events);
    return {
      events,
      missed: this.missed,
      removed: this.removed,
      hasGap: own.some((step) => step.kind === 'gap' && !step.names),
    };
  }

  /** Everything since the oldest began, by anybody. */
  async ofAll(checkpoints: Checkpoint[]): Promise<History> {
    const { store } = this;
    const base = checkpoints.at(-1)?.steps.find((step) => step.kind === 'base');
    if (!base) {
      const history = await this.ofAuthors(checkpoints);
      return { ...history, events: history.events.map((event) => ({ ...event, isForced: true })) };
    }
    const before = store.tree(base.tree);
    const { changes, moves, unseen, removed } = compare(before, store.tree(await this.now(store)));
    this.miss(unseen);
    const isBeyondBase = ({ path, at }: Edit) => {
      const entry = isWithin(store.root, path) ? before.at(path) : undefined;
      return at <= base.at || !isWithin(store.root, path) || (entry !== undefined && !isHeld(entry));
    };
    const edits = checkpoints.flatMap(({ steps }) => steps.filter((step) => step.kind === 'edit')).filter(isBeyondBase);
    const forced = edits.sort((a, b) => b.at - a.at).map((edit) => ({ ...edit, isForced: true }));
    const events = [...changes, ...backwards(moves).map((move) => ({ move })), ...forced];
    return { events, missed: this.missed, removed, hasGap: false };
  }

  /** Edits of our own that a command went on to change become part of its change, and are added to `absorbed`. */
  private async attribute(span: Span, ownEdits: Edit[], others: Placed[], absorbed: Set<Step>): Promise<Event[]> {
    const { changes, moves, unseen, removed, before, after } = await this.observe(this.store, span);
    const isDuring = (step: Step) =>
      overlap(span, step.kind === 'span' ? step : { ...step, end: step.end ?? step.at + LONGEST_EDIT_MS });
    const beside = others.filter(({ step }) => isDuring(step));
    const theirEdits = beside.flatMap(({ step }) => (step.kind === 'edit' ? step : []));
    const edits = new Map<string, Edit[]>();
    for (const edit of [...ownEdits.filter(isDuring), ...theirEdits].sort((a, b) => a.at - b.at))
      edits.set(edit.path, [...(edits.get(edit.path) ?? []), edit]);

    const contested = new Set(theirEdits.map(({ path }) => path));
    // What others wrote, and is not there at the end, may have been moved to any of the changed paths.
    const written = theirEdits.filter((edit) => edit.to && edits.get(edit.path)?.at(-1)?.to).map(({ path }) => path);
    for (const { store, step } of beside) {
      const rival = step.kind === 'span' && isRival(step, span) ? await this.observe(store, step) : undefined;
      for (const { from, to } of rival?.moves ?? (step.kind === 'move' ? [step] : [])) contested.add(from).add(to);
      for (const { path, to } of rival?.changes ?? []) {
        contested.add(path);
        if (to && (step.end ?? Infinity) <= (span.end ?? Infinity)) written.push(path);
      }
    }
    const unexplained = changes.filter((change) => !explains(edits.get(change.path) ?? [], change));
    const isMuddled =
      written.some((path) => isWithin(this.store.root, path) && !after.at(path)) ||
      unexplained.some(({ path, from }) => from && isAmong(path, contested) && !after.at(path));
    const isOpenToAll = span.isLoose || !span.after || isMuddled;
    const isContested = (path: string) => isAmong(path, contested);
    const doubted = moves.filter(({ from, to }) => isOpenToAll || isContested(from) || isContested(to));
    for (const { to } of doubted) contested.add(to);

    const originOf = originFinder(changes, unseen, before, after, span);
    const events = unexplained.map((change): FileEvent => {
      const { path, from, to } = change;
      const isLater = (to?.ctime ?? 0) > (span.ranTo ?? Infinity) + 1;
      const { movedFrom, isArrival } = originOf(change);
      const doubt = isOpenToAll || isLater || isContested(path) ? 'author' : isArrival ? 'origin' : undefined;
      if (!doubt) for (const edit of edits.get(path) ?? []) if (edit.at >= span.ranFrom) absorbed.add(edit);
      const inode = from && to && identityOf(from) === identityOf(to) ? to.inode : undefined;
      return { ...change, movedFrom, doubt, inode };
    });
    if (!isOpenToAll) this.removed = this.removed.concat(removed);
    if (!span.isLoose) this.miss(unseen.filter(({ path }) => !edits.has(path)));
    const doubtOf = ({ inode }: Move) => (doubted.some((move) => move.inode === inode) ? 'author' : undefined);
    return [...events, ...backwards(moves).map((move) => ({ move, doubt: doubtOf(move) }) as const)];
  }

  /** Those of other checkpoints, also of sessions in a folder above or below. */
  private async stepsBeside(checkpoints: Checkpoint[]): Promise<Placed[]> {
    const { home, workspace, settings } = this.store;
    const ids = new Set(checkpoints.map(({ id }) => id));
    const placed: Placed[] = [];
    for (const other of this.store.neighbours().flatMap((neighbour) => neighbour.workspace() || [])) {
      if (!isWithin(other, workspace) && !isWithin(workspace, other)) continue;
      const store = other === workspace ? this.store : await CheckpointStore.open(home, other, settings);
      for (const { id, steps } of store.list())
        if (!ids.has(id)) for (const step of steps) placed.push({ store, step });
    }
    return placed;
  }

  private observe(store: CheckpointStore, span: Span): Promise<Observed> {
    const look = async () => {
      const [before, after] = [store.tree(span.before), store.tree(span.after ?? (await this.now(store)))];
      return { ...compare(before, after), before, after };
    };
    const observed = this.observed.get(span) ?? look();
    this.observed.set(span, observed);
    return observed;
  }

  private now(store: CheckpointStore): Promise<string> {
    const { signal } = this;
    const tree = this.present.get(store) ?? store.adding(signal, async () => (await store.snapshot(signal)).tree);
    this.present.set(store, tree);
    return tree;
  }

  private miss(unseen: Change<Entry>[]): void {
    for (const { path } of unseen) this.missed.push(toText(shortPath(path, this.store.root)));
  }
}

/** A server in the background is none, or it would put every command in doubt. */
function isRival(other: Span, span: Span): boolean {
  return (!other.isLoose || other.isCutShort === true) && other.after !== span.before && other.before !== span.after;
}

/** Whether these edits alone lead from the one side of the change to the other. */
function explains(edits: Edit[], { from, to }: Change): boolean {
  let version = from;
  for (const edit of edits) {
    if (isSame(edit.from, version)) version = edit.to;
    if (isSame(version, to)) return true;
  }
  return false;
}

/** In the order in which they can be taken back, each naming its folder as the ones before leave it. */
function backwards(moves: Move[]): Move[] {
  const ordered: Move[] = [];
  for (const move of moves.toSorted((a, b) => a.from.length - b.from.length)) {
    const isBelow = parentsOf(move.to).some((parent) => moves.some(({ to }) => to === parent));
    const to = isBelow ? ordered.reduce((path, done) => moved(path, done.to, done.from), move.to) : move.to;
    ordered.push({ ...move, to });
  }
  return ordered;
}

/** A file that is older than the command, and that the workspace did not have, was brought in from somewhere. */
function originFinder(changes: Change<Entry>[], unseen: Change<Entry>[], before: Tree, after: Tree, span: Span) {
  const sources = new Map<string | undefined, string>();
  for (const { path, from } of changes) if (from) sources.set(from.hash, path).set(identityOf(from), path);
  sources.delete(undefined);
  let held: Set<string | undefined> | undefined;
  const isHeldBefore = (entry: Entry) => {
    held ??= new Set([...before.walk()].flatMap(([, old]) => [old.hash, identityOf(old) ?? '']));
    return held.has(entry.hash);
  };
  const isOld = (stamp = 0) => stamp > 0 && isOlderThan(span, stamp);
  const isInOldFolder = (path: string) =>
    parentsOf(path).some((parent) => {
      const folder = isWithin(after.workspace, parent) && !before.at(parent) ? after.at(parent) : undefined;
      return folder && isOld(folder.born) && !held?.has(identityOf(folder));
    });
  const hasLostUnseen = unseen.some(({ to }) => !to);
  return ({ path, from, to }: Change<Entry>) => {
    if (!to) return {};
    const source = sources.get(identityOf(to)) ?? sources.get(to.hash);
    if (source !== undefined) return { movedFrom: source === path ? undefined : source };
    // Version 1 kept no times.
    if (!to.inode) return { isArrival: !from && hasLostUnseen };
    return { isArrival: (isOld(to.born) || isOld(to.mtime)) && (!isHeldBefore(to) || isInOldFolder(path)) };
  };
}
