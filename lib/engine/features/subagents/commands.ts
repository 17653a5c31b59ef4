import { RequestError } from '../../../protocol/errors.js';
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import { messageOf } from '../../../base/errors.js';
import type { CommandHandler } from '../../commands/command.js';
import type { Session } from '../../agent/session/session.js';
import type { Assignment } from '../../agent/toolbox/tool.js';
import type { TurnEnd } from '../../agent/conversation.js';

const REVIEWED_MESSAGES = 10;
const REVIEWED_LENGTH = 12_000;
const REVIEW =
  'Review the work discussed below, as a colleague who did not write it. Read the changed files and run the tests ' +
  'rather than trust what was said. Change nothing. Report real faults, gravest first, each with path:line and a fix.';

export const bg: CommandHandler<'bg'> = ({ session, args: { prompt } }) => {
  startTask(session, { goal: prompt, mayDelegate: false }, ({ outcome, text, reason }) => {
    const heading = `Background task ${outcome === 'completed' ? 'finished' : outcome}: ${clipEnd(oneLine(prompt), 80)}`;
    session.notify(outcome === 'completed' ? 'info' : 'warning', [heading, text, reason].filter(Boolean).join('\n'));
    session.turns.tellModel(
      `[The user had a subagent do this beside your conversation. ${heading}\n${clipEnd(text || (reason ?? ''), REVIEWED_LENGTH)}]`,
    );
  });
  return 'Started in the background. /agents shows it, and /stop ends it.';
};

export const review: CommandHandler<'review'> = ({ session, args: { instructions } }) => {
  const said = session.feed.transcript.flatMap((item) =>
    item.role === 'user' || item.role === 'assistant' ? [`${item.role}: ${clipEnd(item.text, REVIEWED_LENGTH)}`] : [],
  );
  if (said.length === 0) return 'There is nothing to review yet. Usage: /review [instructions]';
  const context = [REVIEW, instructions && `The user adds: ${instructions}`, ...said.slice(-REVIEWED_MESSAGES)]
    .filter(Boolean)
    .join('\n\n');
  startTask(session, { goal: 'Review the recent work', context, mayDelegate: false, task: 'review' }, (end) => {
    if (end.outcome !== 'completed')
      return session.notify(
        'warning',
        `The review ${end.outcome === 'failed' ? 'failed' : 'was stopped'}. ${end.reason ?? ''}`,
      );
    session.notify('info', `Review\n${end.text}`);
    session.turns.tellModel(`[A reviewer whom the user called in reports:\n${end.text}]`);
  });
  return 'The review runs in the background; its findings will join this conversation.';
};

/** An interrupt leaves it running; /stop does not. */
function startTask(session: Session, assignment: Assignment, onEnd: (end: TurnEnd) => void): void {
  const { work } = session;
  const limit = session.services.config.settings['delegation.max_concurrent_children'];
  if (work.list('task').length >= limit)
    throw new RequestError('session_busy', `${limit} background tasks are running; wait, or /stop them.`);
  const subagent = session.agent.queueSubagent({ ...assignment, isBackground: true }, {});
  work
    .run({ kind: 'task', title: assignment.goal, subagent }, async (signal) => onEnd(await subagent.run(signal)))
    .catch((error: unknown) => session.notify('error', messageOf(error)));
}
