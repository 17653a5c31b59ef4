import { badArguments } from '../../../protocol/errors.js';
import type { Directive } from '../../../protocol/shapes.js';
import { countOf } from '../../../base/amounts.js';
import { clipEnd } from '../../../base/clip.js';
import { columns } from '../../../base/columns.js';
import { oneLine } from '../../../base/sanitize.js';
import { hasChanges } from '../../store/checkpoints/journal.js';
import type { EntryOf } from '../../store/sessions/records.js';
import { explainingFailure } from './arguments.js';
import { warnOfMovedHead } from './moved-head.js';
import { planRestore, restore } from './restore.js';

const MAX_QUOTE = 60;

const quote = ({ display, text }: EntryOf<'user'>) => clipEnd(oneLine(display ?? text), MAX_QUOTE);

function offer(newestFirst: string[]): Directive {
  const title = 'Go back to before';
  const options = newestFirst.map((label, index) => ({
    label,
    detail: countOf(index + 1, 'turn'),
    command: `/undo ${index + 1}`,
  }));
  const rows = options.map(({ command, label }) => [command, label]);
  return { type: 'exec', output: `${title}:\n${columns(rows, '  ')}`, picker: { title, options } };
}

export const undo = explainingFailure('undo', async (call) => {
  const { session, signal } = call;
  const { branch } = session.log;
  const turns = branch.filter((entry) => entry.type === 'user');
  if (turns.length === 0) return 'There is no turn to undo; /rollback lists checkpoints.';
  if (call.args.verb === 'list') return offer(turns.toReversed().map(quote));
  const { turns: count = 1, yes = false, all } = call.args;
  const first = turns.at(-count);
  if (!first) throw badArguments(`This conversation has only ${countOf(turns.length, 'turn')}.`);

  const ids = new Set(branch.slice(branch.indexOf(first)).flatMap(({ type, id }) => (type === 'checkpoint' ? id : [])));
  const store = await session.checkpoints.store(signal);
  const checkpoints = ids.size > 0 ? store.list().filter(({ id }) => ids.has(id)) : [];
  const plan = await planRestore(store, checkpoints, signal, { reach: all ? 'likely' : 'sure' });
  if (checkpoints.length < ids.size) {
    const lost = countOf(ids.size - checkpoints.length, 'turn');
    plan.warnings.push(`No checkpoint is kept for ${lost}, whose changes to files stay.`);
  }
  const oldest = checkpoints.findLast(hasChanges);
  if (oldest) plan.warnings.push(...(await warnOfMovedHead(store.workspace, oldest.at, signal)));

  const what = `${countOf(count, 'turn')}, from "${quote(first)}"`;
  const request = {
    label: `/undo ${count}`,
    title: 'Undo',
    question: `Take back ${what}?`,
    yes,
    oldest,
  };
  const { isDone, report } = await restore(call, store, plan, request);
  if (!isDone) return report;
  session.turns.rewind(first);
  return `Took back ${what}. ${report}`;
});
