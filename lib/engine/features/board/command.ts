import { head, tail } from '../../../base/clip.js';
import type { Dispatcher, Runner } from './dispatch.js';
import { dispatch } from './follow.js';
import { runKanban } from './verbs/run.js';
import type { CommandHandler } from '../../commands/command.js';
import type { Session } from '../../agent/session/session.js';
import { lastEntry } from '../../agent/conversation.js';

const PREFIX = '/kanban';
const MAX_OUTPUT = 3800;
const WHAT_NEXT = '\nApprovals come here. Cards go on if you leave; /kanban block ID stops one.';
const CUT = '[Cut short; "hermes-tui kanban" prints it all.]';

export const kanban: CommandHandler<'kanban', Runner> = async ({ session, args, caller }, runner) => {
  const { verb } = args;
  if (verb === 'dispatch') for (const card of session.work.list('card')) card.wake?.();
  const { output, board } = await runKanban(args, {
    home: session.services.config.home,
    cwd: session.log.header.cwd,
    prefix: PREFIX,
    warn: (message) => session.notify('warning', message),
    dispatch: async (chosen, order) =>
      (await dispatch(dispatcherOf(session, runner), chosen, order)) + (caller.attends ? WHAT_NEXT : ''),
  });
  const room = MAX_OUTPUT - CUT.length - 1;
  const cut = () => (verb === 'log' ? `${CUT}\n${tail(output, room)}` : `${head(output, room)}\n${CUT}`);
  // Half of a JSON value is of use to nobody.
  return { type: 'exec', output: output.length <= MAX_OUTPUT || 'json' in args ? output : cut(), board };
};

export function dispatcherOf(session: Session, runner: Runner): Dispatcher {
  const { services, permissions, prompts, work, notify, log } = session;
  const chosenModel = () => lastEntry(log.branch, 'model');
  return { services, permissions, prompts, work, notify, chosenModel, ...runner };
}
