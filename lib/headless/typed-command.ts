// A slash command as the prompt of a one-shot run.
import { existsSync } from 'node:fs';
import { messageOf, UsageError } from '../base/errors.js';
import type { SessionLink } from '../client/session-link.js';
import { meaningOf, parseInvocation } from '../protocol/commands.js';
import type { Directive } from '../protocol/shapes.js';
import { runInWorker } from './worker-commands.js';

/** What these start goes on beside the conversation, and would end with the run before it had done anything. */
const OUTLASTING = [
  'bg, btw, review, refine, steer, queue, queue add',
  'goal, goal draft, goal resume, loop, loop resume, heartbeat, heartbeat resume',
  'kanban dispatch, cron run, curator run',
].flatMap((line) => line.split(', '));

/** Undefined where the first word is a folder, as in "/tmp is full". */
export async function runTypedCommand(link: SessionLink, line: string): Promise<Directive | undefined> {
  const { name, arg, command } = parseInvocation(line);
  if (command) {
    const { args } = meaningOf(command, arg);
    const { verb = '' } = (args ?? {}) as { verb?: string };
    if (args && OUTLASTING.includes(`${command.name} ${verb}`.trim()))
      throw new UsageError(`/${name} starts work that would end with this run; type it on the screen.`);
    return runInWorker(link, line);
  }
  // A server's prompts are commands too.
  await link.request('session.ready', {});
  const { canon } = await link.request('commands.catalog', {});
  if (`/${name}` in canon) return runInWorker(link, line);
  if (existsSync(line.split(/\s/, 1)[0] ?? '')) return undefined;
  return runInWorker(link, line).catch((error: unknown) => {
    throw new UsageError(`${messageOf(error)} To send it as text, start the prompt with a space.`);
  });
}
