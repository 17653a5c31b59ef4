import { splitVerb } from '../../protocol/commands/row.js';
import { badArguments } from '../../protocol/errors.js';
import { clipEnd } from '../../base/clip.js';
import { oneLine } from '../../base/sanitize.js';
import type { Session } from '../agent/session/session.js';
import { newId } from '../store/sessions/records.js';
import type { CommandHandler } from './command.js';

export const queue: CommandHandler = ({ session, arg }) => {
  const [verb, rest] = splitVerb(arg);
  const inputs = [...session.state.pending];
  const position = (word: string) => {
    if (!inputs[Number(word) - 1]) throw badArguments(`There is no queued message ${word}; /queue lists them.`);
    return Number(word) - 1;
  };
  const [first, after] = splitVerb(rest);

  if (arg === '' || (verb === 'list' && !rest)) return describe(session);
  if (verb === 'clear' && !rest) inputs.length = 0;
  else if (verb === 'rm' && /^\d+$/.test(rest)) inputs.splice(position(rest), 1);
  else if (verb === 'move' && /^\d+\s+\d+$/.test(rest))
    inputs.splice(position(after), 0, ...inputs.splice(position(first), 1));
  else if (verb === 'edit' && /^\d+\s/.test(rest))
    inputs.splice(
      position(first),
      1,
      ...inputs.slice(position(first), position(first) + 1).map((input) => ({ ...input, text: after })),
    );
  else if (['rm', 'move', 'edit'].includes(verb) && /^[\d\s]*$/.test(rest))
    throw badArguments('Use /queue rm N, /queue move A B or /queue edit N TEXT.');
  else
    return session.turns.submit(newId(), verb === 'add' && rest ? rest : arg).status === 'queued'
      ? describe(session)
      : 'Sent.';
  session.turns.requeue(inputs);
  return describe(session);
};

export const steer: CommandHandler = ({ session, arg }) => {
  if (!arg) return 'Usage: /steer TEXT. The model gets it after its next tool call.';
  const { status } = session.turns.submit(newId(), arg, { whenBusy: 'steer' });
  return status === 'queued' ? 'The model gets it after its next tool call.' : 'Sent.';
};

function describe({ state }: Session): string {
  return (
    state.pending.map(({ text }, index) => `${index + 1}. ${clipEnd(oneLine(text), 200)}`).join('\n') ||
    'Nothing is queued.'
  );
}
