// What /undo and /rollback share: plan, show, keep the present state, then write.
import { countOf } from '../../../base/amounts.js';
import { nameSome, NOT_COVERED } from '../../agent/turn/checkpoints.js';
import { toText } from '../../process/git.js';
import { applyChanges, firstOutdated, planReversal, type Reversal } from '../../store/checkpoints/reversal.js';
import type { Change } from '../../store/checkpoints/shadow.js';
import { type Checkpoint, type CheckpointStore, mayHaveChanges } from '../../store/checkpoints/store.js';
import { WorkTree } from '../../store/checkpoints/work-tree.js';
import { newId } from '../../store/sessions/records.js';
import { type CommandCall, confirm } from '../../commands/command.js';
import { joinDiffs, nameOf, showChanges } from './render.js';

export interface Plan extends Reversal {
  warnings: string[];
}

export interface Scope {
  isWanted?: (path: string) => boolean;
  /** Go back to the very state before the oldest checkpoint, whoever changed it since. */
  exactly?: boolean;
}

/** `checkpoints` is newest first. */
export async function planRestore(
  store: CheckpointStore,
  checkpoints: Checkpoint[],
  signal: AbortSignal,
  { isWanted = () => true, exactly = false }: Scope = {},
): Promise<Plan> {
  const missed = checkpoints.flatMap((checkpoint) => checkpoint.missed);
  const spans = checkpoints.filter(mayHaveChanges);
  const oldest = spans.at(-1);
  let reversal: Reversal = { changes: [], untouched: new Map() };
  if (oldest) {
    reversal = await store.use(signal, async (shadow) => {
      const history: Change[][] = [];
      for (const { before, after } of exactly ? [{ before: oldest.before, after: undefined }] : spans) {
        const { changes, unknown } = await shadow.compare(before, after ?? (await store.snapshot(shadow)), isWanted);
        history.push(changes);
        for (const path of unknown) missed.push(toText(path));
      }
      return planReversal(shadow, treeOf(store), history.flat());
    });
  }
  const warnings = [];
  if (missed.length > 0) warnings.push(`Not covered (${NOT_COVERED}): ${nameSome([...new Set(missed)])}.`);
  if (!exactly && spans.some(({ after, late }) => late || !after)) {
    warnings.push('The end of a turn was not recorded in time, so edits made soon after it count as its own.');
  }
  return { ...reversal, warnings };
}

export interface Request {
  /** The command, as the list of checkpoints will show it. */
  label: string;
  title: string;
  question: string;
  yes: boolean;
}

/** `report` is for the user either way. */
export async function restore(
  call: CommandCall,
  store: CheckpointStore,
  { changes, untouched, warnings }: Plan,
  { label, title, question, yes }: Request,
): Promise<{ isDone: boolean; report: string }> {
  const { session, signal } = call;
  if (!yes) {
    const effect = changes.length > 0 ? `${countOf(changes.length, 'file')} will change.` : 'No file will change.';
    const lines = [`${question} ${effect}`, ...leftAlone(untouched), ...warnings];
    const diff = joinDiffs(await showChanges(changes, signal)) || undefined;
    const isConfirmed = await confirm(call, { title, question: lines.join('\n'), diff });
    if (!isConfirmed) return { isDone: false, report: 'Nothing was changed.' };
  }
  if (changes.length === 0) {
    return { isDone: true, report: ['No file was changed.', ...leftAlone(untouched), ...warnings].join('\n') };
  }

  const id = newId();
  const force = changes.map(({ path }) => path);
  await store.begin({ id, session: session.id, label }, signal, force);
  const outdated = await firstOutdated(treeOf(store), changes);
  const failed = outdated ? new Map<string, string>() : await applyChanges(treeOf(store), changes);
  // The files are written, so an interrupt comes too late. Left open, the checkpoint is closed by the next one.
  await store.finish(id, signal, { force }).catch(() => {});
  session.checkpoints.prune();
  if (outdated) {
    return { isDone: false, report: `${nameOf(outdated)} changed meanwhile, so nothing was done. Run it again.` };
  }
  const summary = `Restored ${countOf(changes.length - failed.size, 'file')}; /rollback 1 reverses that.`;
  return { isDone: true, report: [summary, ...leftAlone(untouched), ...leftAlone(failed), ...warnings].join('\n') };
}

const treeOf = (store: CheckpointStore) => new WorkTree(store.workspace, store.maxFileBytes);

function leftAlone(reasons: Map<string, string>): string[] {
  return [...new Set(reasons.values())].map((reason) => {
    const names = [...reasons].filter(([, given]) => given === reason).map(([path]) => nameOf(path));
    return `Left untouched (${reason}): ${names.join(', ')}.`;
  });
}
