// What /undo, /redo and /rollback share: plan, show, then write, keeping what is replaced.
import { basename } from 'node:path';
import { countOf } from '../../../base/amounts.js';
import { nameSome } from '../../agent/turn/checkpoints.js';
import { type CommandCall, confirm } from '../../commands/command.js';
import { PROTECTED_FOLDERS } from '../../policy/protected-paths.js';
import { type Checkpoint, hasChanges, type Header } from '../../store/checkpoints/journal.js';
import { Recorder } from '../../store/checkpoints/recorder.js';
import type { CheckpointStore } from '../../store/checkpoints/store.js';
import { newId } from '../../store/sessions/records.js';
import { applyReversal, firstOutdated } from './apply.js';
import { FarTree, isFar } from './far-tree.js';
import { Historian } from './history.js';
import { nameOf, type ShownFile, showChanges } from './render.js';
import { planReversal, type Reason, type Reversal } from './reversal.js';
import { WorkTree } from './work-tree.js';

/** A file tool keeps what it replaces, however large. */
const MAX_RESTORED_BYTES = 512 * 1024 * 1024;
const MAX_LISTED = 50;
/** How far a folder's time of birth may lie behind the clock. */
const CLOCK_STEP_MS = 20;

const REASONS: Record<Reason, string> = {
  author: 'somebody else may have made the change',
  origin: 'brought in from elsewhere, so it may be the only copy',
  conflict: 'later edits conflict',
  unreadable: 'too large or unreadable now',
  'no room': 'a link, file or folder is in the way',
  'only copy': 'it is the only copy, and cannot be moved back',
  'folder stays': 'its old place is taken',
};

export interface Plan extends Reversal {
  /** What it was made from. */
  tree: FarTree;
  warnings: string[];
  /** Empty ones to make again. */
  folders: string[];
  /** A folder made before this stays, even if it is emptied. */
  since: number;
}

export interface Scope {
  isWanted?: (path: string) => boolean;
  /** `sure`: what the checkpoints did. `likely`: also what is in doubt. `all`: whatever anybody did since. */
  reach?: 'sure' | 'likely' | 'all';
}

const treeOf = (store: CheckpointStore, since?: number) => new WorkTree(store.root, MAX_RESTORED_BYTES, since);

/** `checkpoints` is newest first. */
export async function planRestore(
  store: CheckpointStore,
  checkpoints: Checkpoint[],
  signal: AbortSignal,
  { isWanted = () => true, reach = 'sure' }: Scope = {},
): Promise<Plan> {
  const historian = new Historian(store, signal);
  const { events, missed, removed, hasGap } = await (reach === 'all'
    ? historian.ofAll(checkpoints)
    : historian.ofAuthors(checkpoints));
  const paths = events.flatMap((event) => ('path' in event && isWanted(event.path) ? event.path : []));
  const looked = await FarTree.load(store, paths, MAX_RESTORED_BYTES, signal);
  const reversal = await planReversal(store.objects, looked, events, { isWanted, isAll: reach !== 'sure' }, signal);
  const warnings = [];
  if (missed.length > 0)
    warnings.push(`Not covered (built, installed, git's own or too large): ${nameSome([...new Set(missed)])}.`);
  if (hasGap) warnings.push('A command ran without a checkpoint, and its changes stay.');
  const since = (checkpoints.at(-1)?.at ?? 0) - CLOCK_STEP_MS;
  const tree = treeOf(store);
  // An empty folder of a protected name is the sandbox's own.
  const folders = removed.flatMap(([path, { born = 0 }]) =>
    born < since && isWanted(path) && !PROTECTED_FOLDERS.includes(basename(path)) && !tree.find(path) ? path : [],
  );
  return { ...reversal, tree: looked, warnings, folders: [...new Set(folders)], since };
}

/** With `isInverse`, as the changes that the plan would take back. */
export async function showPlan(
  store: CheckpointStore,
  plan: Plan,
  signal: AbortSignal,
  isInverse = false,
): Promise<ShownFile[]> {
  const { tree } = plan;
  const changes = plan.rewrites.map(({ path, target, from, to }) => ({
    name: nameOf(isInverse || !to ? path : target, store.root),
    load: () => {
      const found = from && tree.read(path);
      const now = found === 'unreadable' ? undefined : found;
      const then = to && { mode: to.mode, bytes: plan.merged.get(to.hash) ?? store.objects.get(to.hash) };
      return isInverse ? { from: then, to: now } : { from: now, to: then };
    },
  }));
  const moves = plan.moves.map((move) => {
    const [from, to] = (isInverse ? [move.to, move.from] : [move.from, move.to]).map((path) =>
      nameOf(path, store.root),
    );
    return { name: `${from} => ${to}`, text: `\\ Moved: ${from} to ${to}\n`, size: 'moved' };
  });
  return [...moves, ...(await showChanges(changes, signal))];
}

/** Returns the paths that could not be written, with the reason. */
export async function carryOut(
  store: CheckpointStore,
  plan: Plan,
  header: Omit<Header, 'id' | 'at'>,
  signal: AbortSignal,
) {
  // Once begun, it is not interrupted.
  const recorder = await Recorder.begin(store, { id: newId(), ...header }, new AbortController().signal);
  try {
    signal.throwIfAborted();
    const near = { ...plan, rewrites: plan.rewrites.filter(({ path }) => !isFar(path)) };
    return new Map([
      ...(await applyReversal(near, () => treeOf(store, plan.since), store.objects, recorder)),
      ...(await plan.tree.apply(plan, store.objects, recorder)),
    ]);
  } finally {
    await recorder.end();
  }
}

export interface Request {
  /** The command, as the list of checkpoints will show it. */
  label: string;
  title: string;
  question: string;
  yes: boolean;
  /** The oldest checkpoint that it takes back. */
  oldest: Checkpoint | undefined;
  isRedo?: boolean;
}

/** `report` is for the user either way. */
export async function restore(
  call: CommandCall,
  store: CheckpointStore,
  plan: Plan,
  { label, title, question, yes, oldest, isRedo }: Request,
): Promise<{ isDone: boolean; report: string }> {
  const { session, signal } = call;
  const { rewrites, moves, untouched, warnings } = plan;
  const name = (path: string) => nameOf(path, store.root);
  const left = leftAlone([...untouched].map(([path, reason]) => [name(path), REASONS[reason]]));
  const hasDoubts = [...untouched.values()].some((reason) => reason === 'author' || reason === 'origin');
  if (!yes) {
    const effect = rewrites.length > 0 ? `${countOf(rewrites.length, 'file')} will change.` : 'No file will change.';
    const moving = moves.length > 0 ? ` ${nameSome(moves.map(({ from }) => name(from)))} will be moved back.` : '';
    const making = plan.folders.length > 0 ? ` ${countOf(plan.folders.length, 'empty folder')} will come back.` : '';
    const lines = [`${question} ${effect}${moving}${making}`, ...left, ...warnings];
    if (hasDoubts) lines.push('With --all, what is in doubt goes back too.');
    const diff = (await showPlan(store, plan, signal)).map(({ text }) => text).join('') || undefined;
    const isConfirmed = await confirm(call, { title, question: lines.join('\n'), diff });
    if (!isConfirmed) return { isDone: false, report: 'Nothing was changed.' };
  }
  const outdated = firstOutdated(
    await FarTree.load(
      store,
      rewrites.map(({ path }) => path),
      MAX_RESTORED_BYTES,
      signal,
    ),
    plan,
  );
  if (outdated)
    return { isDone: false, report: `${name(outdated)} changed meanwhile, so nothing was done. Run it again.` };

  const lines = ['No file was changed.'];
  if (rewrites.length + moves.length > 0) {
    const kind = isRedo ? { redoes: oldest?.id } : { isUndo: true };
    const failed = await carryOut(store, plan, { session: session.id, label, ...kind }, signal);
    const count = rewrites.filter(({ path, target, to }) => !failed.has(to ? target : path)).length;
    const movedBack = moves
      .filter(({ from }) => !failed.has(from))
      .map(({ from, to }) => `${name(from)} back to ${name(to)}`);
    const done = [
      ...(count > 0 || movedBack.length === 0 ? [`Restored ${countOf(count, 'file')}`] : []),
      ...(movedBack.length > 0 ? [`${count > 0 ? 'moved' : 'Moved'} ${nameSome(movedBack)}`] : []),
    ];
    lines[0] = `${done.join(' and ')}; ${isRedo ? '/rollback 1' : '/redo'} reverses that.`;
    lines.push(...leftAlone([...failed].map(([path, reason]) => [name(path), reason])));
    session.checkpoints.prune();
  }
  const made = plan.folders.filter((path) => treeOf(store).makeFolder(path));
  if (made.length > 0) lines.push(`Empty folders are back: ${nameSome(made.map(name))}.`);
  lines.push(...left, ...warnings);
  const position =
    store
      .list()
      .filter(hasChanges)
      .findIndex(({ id }) => id === oldest?.id) + 1;
  if (hasDoubts && position > 0) lines.push(`/rollback ${position} PATH --all puts a file back as it was before.`);
  return { isDone: true, report: lines.join('\n') };
}

/** Turns that stay in the conversation may tell of work that is now gone, or back. */
export function tellModel({ session }: CommandCall, store: CheckpointStore, { rewrites, moves }: Plan): void {
  const names = [...moves.map(({ to }) => to), ...rewrites.map(({ target }) => target)].map((path) =>
    nameOf(path, store.root),
  );
  if (names.length === 0 || !session.log.branch.some(({ type }) => type === 'user')) return;
  session.log.append({
    type: 'note',
    text: `[The user rolled back ${nameSome(names)}. Read files again before editing.]`,
  });
}

function leftAlone(reasons: [name: string, reason: string][]): string[] {
  return [...new Set(reasons.map(([, reason]) => reason))].map((reason) => {
    const names = reasons.filter(([, given]) => given === reason).map(([name]) => name);
    return `Left untouched (${reason}): ${nameSome(names, MAX_LISTED)}.`;
  });
}
