import { badArguments } from '../../../protocol/errors.js';
import { countOf } from '../../../base/amounts.js';
import { columns } from '../../../base/columns.js';
import { localTime } from '../../../base/time.js';
import { nameSome } from '../../agent/turn/checkpoints.js';
import { lastEntry } from '../../agent/conversation.js';
import { type Checkpoint, mayHaveChanges } from '../../store/checkpoints/store.js';
import { takeYes } from '../../commands/command.js';
import { explainingFailure, parseCount, pathFilter, requirePaths, splitWords } from './arguments.js';
import { changesSince } from './diff.js';
import { asDiff, joinDiffs, nameOf } from './render.js';
import { planRestore, restore } from './restore.js';

const USAGE = '/rollback N [path] [--all], or /rollback diff N';

export const rollback = explainingFailure('rollback', async (call) => {
  const { session, signal } = call;
  const { rest, yes } = takeYes(call.arg);
  const words = splitWords(rest);
  const store = await session.checkpoints.store(signal);
  const checkpoints = store.list().filter(mayHaveChanges);
  if (words.length === 0) return list(checkpoints, session.id, session.services.config.settings['checkpoints.enabled']);

  const isDiff = words[0]?.toLowerCase() === 'diff';
  const [number = '', ...names] = words.slice(isDiff ? 1 : 0).filter((word) => word !== '--all');
  const flag = names.find((name) => name.startsWith('--'));
  if (flag) throw badArguments(`There is no option ${flag}. Use ${USAGE}.`);
  const count = parseCount(number, USAGE);
  const target = checkpoints[count - 1];
  if (!target) throw badArguments(`There is no checkpoint ${count}; /rollback lists those that are kept.`);
  const isWanted = pathFilter(store.workspace, names);
  if (isDiff) {
    const files = await changesSince(store, target, isWanted, signal);
    if (files.length === 0) requirePaths(store.workspace, names, USAGE);
    return asDiff(joinDiffs(files));
  }

  const reversed = checkpoints.slice(0, count);
  const exactly = words.includes('--all');
  const plan = await planRestore(store, reversed, signal, { isWanted, exactly });
  if (plan.changes.length + plan.untouched.size === 0) requirePaths(store.workspace, names, USAGE);
  const { branch } = session.log;
  const lastTurn = lastEntry(branch, 'user');
  const since = lastTurn && names.length === 0 ? branch.slice(branch.indexOf(lastTurn)) : [];
  const turn = since.some((entry) => reversed.some(({ id }) => id === entry.id)) ? lastTurn : undefined;

  const question =
    `Go back to before "${target.label}"${turn ? ', and take back the last turn' : ''}?` +
    (exactly ? ' Edits by hand go too.' : '');
  const { isDone, report } = await restore(call, store, plan, {
    label: `/rollback ${rest}`,
    title: 'Roll back',
    question,
    yes,
  });
  if (!isDone) return report;
  if (turn) session.turns.rewind(turn);
  // Turns that stay in the conversation may tell of work that is now gone.
  if (plan.changes.length > 0 && lastEntry(session.log.branch, 'user')) {
    const files = nameSome(plan.changes.map(({ path }) => nameOf(path)));
    session.log.append({ type: 'note', text: `[The user rolled back ${files}. Read files again before editing.]` });
  }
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
