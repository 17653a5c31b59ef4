import { badArguments } from '../../../protocol/errors.js';
import { countOf } from '../../../base/amounts.js';
import { columns } from '../../../base/columns.js';
import { localTime } from '../../../base/time.js';
import { lastEntry } from '../../agent/conversation.js';
import { type Checkpoint, hasChanges } from '../../store/checkpoints/journal.js';
import { explainingFailure, pathFilter, requirePaths } from './arguments.js';
import { changesSince } from './diff.js';
import { asDiff, joinDiffs } from './render.js';
import { planRestore, restore, tellModel } from './restore.js';

export const rollback = explainingFailure('rollback', async (call) => {
  const { session, signal, args } = call;
  const store = await session.checkpoints.store(signal);
  const checkpoints = store.list().filter(hasChanges);
  if (args.verb === 'list') return list(checkpoints, session.id, session.permissions.takesCheckpoints);

  const { checkpoint: count, paths: names = [] } = args;
  const target = checkpoints[count - 1];
  if (!target) throw badArguments(`There is no checkpoint ${count}; /rollback lists those that are kept.`);
  const isWanted = pathFilter(store, names);
  if (args.verb === 'diff') {
    const files = await changesSince(store, target, isWanted, signal);
    if (files.length === 0) await requirePaths(session.workspace, names, 'rollback');
    return asDiff(joinDiffs(files));
  }

  const reversed = checkpoints.slice(0, count);
  const exactly = args.all ?? false;
  const plan = await planRestore(store, reversed, signal, { isWanted, reach: exactly ? 'all' : 'sure' });
  if (plan.rewrites.length + plan.moves.length + plan.untouched.size === 0)
    await requirePaths(session.workspace, names, 'rollback');
  const { branch } = session.log;
  const lastTurn = lastEntry(branch, 'user');
  const since = lastTurn && names.length === 0 ? branch.slice(branch.indexOf(lastTurn)) : [];
  const turn = since.some((entry) => reversed.some(({ id }) => id === entry.id)) ? lastTurn : undefined;

  const question =
    `Go back to before "${target.label}"${turn ? ', and take back the last turn' : ''}?` +
    (exactly ? ' Edits by hand go too.' : '');
  const { isDone, report } = await restore(call, store, plan, {
    label: ['/rollback', count, ...names, ...(exactly ? ['--all'] : [])].join(' '),
    title: 'Roll back',
    question,
    yes: args.yes ?? false,
    oldest: target,
  });
  if (!isDone) return report;
  if (turn) session.turns.rewind(turn);
  tellModel(call, store, plan);
  return turn ? `Took back the last turn. ${report}` : report;
});

function list(checkpoints: Checkpoint[], sessionId: string, isEnabled: boolean): string {
  if (checkpoints.length === 0) {
    return isEnabled
      ? 'No checkpoints yet. One is taken for each turn that changes files.'
      : 'Checkpoints are off; set checkpoints.enabled to true in config.yaml.';
  }
  const rows = checkpoints.map(({ at, label, session }, index) => [
    String(index + 1),
    localTime(at),
    `before "${label}"${session === sessionId ? '' : ' (another session)'}`,
  ]);
  const heading = `${countOf(checkpoints.length, 'checkpoint')}, newest first`;
  return `${heading}\n${columns(rows, '  ')}\n/rollback diff N shows what changed since one; /rollback N goes back to it.`;
}
