// Answering approvals by command, for clients that have no dialog.
import type { ApprovalRequest } from '../../protocol/shapes.js';
import { clipEnd } from '../../base/clip.js';
import { reveal } from '../../base/sanitize.js';
import type { Session } from '../agent/session/session.js';
import type { CommandHandler } from './command.js';

const MAX_REASON_LENGTH = 280;
const NOTHING_WAITS = 'No approval is waiting.';

export const approve: CommandHandler<'approve'> = ({ session, args: { all, scope: wanted = 'once' } }) => {
  const lines = waiting(session, Boolean(all)).map((request) => {
    const choice = request.choices.includes(wanted) ? wanted : 'once';
    session.prompts.answer(request.prompt_id, { kind: 'choice', choice });
    const scope =
      choice === 'once'
        ? 'once'
        : `${choice === 'always' ? 'always' : 'for this session'}, as ${request.rules.join(', ')}`;
    return `Allowed ${scope}: ${reveal(request.command)}`;
  });
  return lines.join('\n') || NOTHING_WAITS;
};

export const deny: CommandHandler<'deny'> = ({ session, args: { all, reason = '' } }) => {
  const lines = waiting(session, Boolean(all)).map(({ prompt_id, command }) => {
    session.prompts.answer(prompt_id, { kind: 'choice', choice: 'deny', reason: clipEnd(reason, MAX_REASON_LENGTH) });
    return `Denied: ${reveal(command)}`;
  });
  return lines.join('\n') || NOTHING_WAITS;
};

function waiting({ prompts }: Session, all: boolean): ApprovalRequest[] {
  return prompts.open.filter((prompt) => prompt.kind === 'approval').slice(0, all ? undefined : 1);
}
