import { RequestError } from '../../../protocol/errors.js';
import type { Result } from '../../../protocol/methods.js';
import { callsOf } from '../conversation.js';
import type { Session } from '../session/session.js';

/** A call in full. Of a subagent's calls, and of one that still runs, no more output is kept than its item holds. */
export function callDetail({ feed, log }: Session, id: string): Result<'tool.detail'> {
  const item = feed.transcript.findLast((one) => one.id === id);
  if (item?.role !== 'tool') throw new RequestError('not_found', 'This session has no such call.', 'id');
  const calls = log.entries.flatMap((entry) =>
    entry.type === 'assistant' && id.startsWith(entry.id) ? callsOf(entry) : [],
  );
  const result = log.entries.findLast((entry) => entry.type === 'tool_result' && entry.item.id === id);
  return {
    input: calls.find(({ itemId }) => itemId === id)?.call.input,
    output: (result?.type === 'tool_result' && result.text) || (item.output ?? ''),
    diff: item.diff,
  };
}
