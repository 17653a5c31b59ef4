import { badArguments } from '../../../protocol/errors.js';
import { clipEnd } from '../../../base/clip.js';
import { columns } from '../../../base/columns.js';
import { oneLine } from '../../../base/sanitize.js';
import { BackgroundTasks } from './background.js';
import type { CommandHandler } from '../../commands/command.js';

const MAX_LISTED = 20;
const REVIEWED_MESSAGES = 10;
const REVIEWED_LENGTH = 12_000;
const REVIEW =
  'Review the work discussed below, as a colleague who did not write it. Read the changed files and run the tests ' +
  'rather than trust what was said. Change nothing. Report real faults, gravest first, each with path:line and a fix.';

export const bg: CommandHandler = async ({ session, arg }) => {
  if (!arg) return 'Usage: /bg PROMPT. It runs beside this conversation, and its result appears here.';
  await session.extension(BackgroundTasks).start({ goal: arg, mayDelegate: false }, ({ outcome, text, reason }) => {
    const heading = `Background task ${outcome === 'completed' ? 'finished' : outcome}: ${clipEnd(oneLine(arg), 80)}`;
    session.notify(outcome === 'completed' ? 'info' : 'warning', [heading, text, reason].filter(Boolean).join('\n'));
  });
  return 'Started in the background. /agents shows it, and /stop ends it.';
};

export const review: CommandHandler = async ({ session, arg }) => {
  const said = session.feed.transcript.flatMap((item) =>
    item.role === 'user' || item.role === 'assistant' ? [`${item.role}: ${clipEnd(item.text, REVIEWED_LENGTH)}`] : [],
  );
  if (said.length === 0) return 'There is nothing to review yet. Usage: /review [instructions]';
  const context = [REVIEW, arg && `The user adds: ${arg}`, ...said.slice(-REVIEWED_MESSAGES)]
    .filter(Boolean)
    .join('\n\n');
  await session
    .extension(BackgroundTasks)
    .start({ goal: 'Review the recent work', context, mayDelegate: false, task: 'review' }, (end) => {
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

export const agents: CommandHandler = ({ session, arg }) => {
  if (!/^(status)?$/i.test(arg)) throw badArguments('/agents only reports; /stop ends what is running.');
  const subagents = session.feed.transcript.flatMap((item) =>
    item.role === 'tool' && item.name === 'subagent' ? [[item.state, 'subagent', item.summary]] : [],
  );
  const processes = session.terminals.processes.map(({ state, id, command }) => [state, `process ${id}`, command]);
  const rows = [...subagents.slice(-MAX_LISTED), ...processes].map((row) =>
    row.map((cell) => clipEnd(oneLine(cell), 90)),
  );
  return columns(rows) || 'No subagent or background process has run in this session.';
};
