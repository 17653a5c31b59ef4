import { countOf } from '../../../base/amounts.js';
import type { Entry } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { NOT_RUN } from '../turn/call-run.js';
import { callsOf, lastEntry } from '../conversation.js';
import type { Toolbox } from '../toolbox/toolbox.js';
import type { Inbox } from './inbox.js';

export const INTERRUPTED_NOTE = '[That turn was interrupted. Do not pick it up again unless asked to.]';
const MAY_HAVE_RUN =
  'Interrupted: the program stopped while this call ran. It may have had an effect; check before repeating it.';

/** Brings a reopened session to rest: reports damage, and ends a turn that was killed. Nothing is run again. */
export function recover(log: SessionLog, inbox: Inbox, tools: Toolbox): void {
  closeLostTurn(log, inbox, tools);
  if (log.damaged === 0) return;
  const text = `Skipped ${countOf(log.damaged, 'damaged record')} in this session's file; the rest is intact.`;
  if (!log.hasNotice(text)) log.append({ type: 'notice', level: 'warning', text });
}

function closeLostTurn(log: SessionLog, inbox: Inbox, tools: Toolbox): void {
  const start = lastEntry(log.branch, 'user');
  if (!start) return;
  const turn = log.branch.slice(log.branch.lastIndexOf(start));
  if (turn.some((entry) => entry.type === 'turn_end')) return;

  const reply = lastEntry(turn, 'assistant');
  const sinceReply = turn.slice(reply ? turn.indexOf(reply) : 0);
  for (const { call, itemId: id } of reply ? callsOf(reply) : []) {
    if (sinceReply.some((entry) => entry.type === 'tool_result' && entry.item.id === id)) continue;
    const hadStarted = sinceReply.some((entry) => entry.type === 'tool_start' && entry.item_id === id);
    const item = { role: 'tool', id, name: call.name, summary: tools.bind(call).summary, state: 'cancelled' } as const;
    log.append({ type: 'tool_result', call_id: call.id, text: hadStarted ? MAY_HAVE_RUN : NOT_RUN.cancelled, item });
  }

  const text = partialText(sinceReply);
  if (text.trim())
    log.append({ type: 'assistant', model: reply?.model ?? 'unknown', content: [{ type: 'text', text }] });
  log.append({ type: 'note', text: INTERRUPTED_NOTE });
  log.append({
    type: 'notice',
    level: 'warning',
    text: 'This turn was interrupted when the program stopped. Nothing was rerun.',
  });
  inbox.finish(start.admission_id, 'interrupted');
}

function partialText(entries: Entry[]): string {
  let text = '';
  for (const entry of entries) if (entry.type === 'partial') text = entry.restart ? entry.text : text + entry.text;
  return text;
}
