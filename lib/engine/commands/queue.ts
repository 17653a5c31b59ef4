import { badArguments } from '../../protocol/errors.js';
import { clipEnd } from '../../base/clip.js';
import { oneLine } from '../../base/sanitize.js';
import type { Session } from '../agent/session/session.js';
import { newId } from '../store/sessions/records.js';
import type { CommandHandler } from './command.js';

export const queue: CommandHandler<'queue'> = ({ session, args }) => {
  if (args.verb === 'list') return describe(session);
  if (args.verb === '' || args.verb === 'add')
    return session.turns.submit(newId(), args.text).status === 'queued' ? describe(session) : 'Sent.';

  const inputs = [...session.state.pending];
  const inputAt = (position: number) => {
    const input = inputs[position - 1];
    if (!input) throw badArguments(`There is no queued message ${position}; /queue lists them.`);
    return input;
  };
  const indexOf = (position: number) => inputs.indexOf(inputAt(position));
  if (args.verb === 'clear') inputs.length = 0;
  else if (args.verb === 'rm') inputs.splice(indexOf(args.position), 1);
  else if (args.verb === 'move') inputs.splice(indexOf(args.to), 0, ...inputs.splice(indexOf(args.from), 1));
  else inputs[args.position - 1] = { ...inputAt(args.position), text: args.text };
  session.turns.requeue(inputs);
  return describe(session);
};

export const steer: CommandHandler<'steer'> = ({ session, args: { text } }) => {
  const { status } = session.turns.submit(newId(), text, { whenBusy: 'steer' });
  return status === 'queued' ? 'The model gets it after its next tool call.' : 'Sent.';
};

function describe({ state }: Session): string {
  return (
    state.pending.map(({ text }, index) => `${index + 1}. ${clipEnd(oneLine(text), 200)}`).join('\n') ||
    'Nothing is queued.'
  );
}
