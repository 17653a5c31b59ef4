import type { CommandHandler } from '../../commands/command.js';
import { reviewQueue, type WriteQueue } from '../../commands/staged-writes.js';
import { diffOf } from '../../tools/edit/diff.js';
import { describeMemoryWrite, type Memory } from './memory.js';
import { SEPARATOR } from './file.js';

export const memory: CommandHandler<'memory', Memory> = ({ args, session }, own) =>
  reviewQueue(args, session.services.config, queueOf(own));

const queueOf = (own: Memory): WriteQueue<'memory'> => ({
  name: 'memory',
  staged: own.staged,
  otherwise: 'the agent saves at once',
  describe: ({ write }) => describeMemoryWrite(write),
  async plan({ write: { target, operations } }) {
    const file = own.writable(target);
    const { before, after } = await file.preview(operations);
    const textOf = (entries: string[]) => (entries.length > 0 ? `${entries.join(SEPARATOR)}\n` : '');
    const [old, now] = [textOf(before), textOf(after)];
    const diff = old === now ? 'It is already so.\n' : (await diffOf(file.path, old, now)).text;
    return { diff, apply: () => file.apply(operations) };
  },
});
