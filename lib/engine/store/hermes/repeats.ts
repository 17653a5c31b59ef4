// To compact, Hermes Agent stores a conversation anew: its first messages, a summary, and its last messages.
import { isRecord, jsonIn } from '../../../base/json.js';
import type { Message } from './messages.js';

const SUMMARY = /^\[(CONTEXT COMPACTION|CONTEXT SUMMARY\]|PRIOR CONTEXT)/;
const SUMMARY_MARK_BYTES = 20;
const EMPTY = new Uint8Array();

/** Nothing marks them, so they are told by their place: the same words said again later are no repeat. */
export function repeatsIn(messages: Message[], liveFrom: number): Set<Message> {
  const repeats = new Set<Message>();
  function areSame(one: number, other: number, length: number): boolean {
    for (let step = 0; step < length; step++) if (!isSame(messages[one + step], messages[other + step])) return false;
    return true;
  }
  let start = 0;
  for (const [summary, message] of messages.entries()) {
    if (!isSummary(message)) continue;
    let head = Math.floor((summary - start) / 2);
    while (!areSame(start, summary - head, head)) head--;
    const end = summary - head;
    if (end > liveFrom) break;
    let tail = end - start - head;
    while (!areSame(end - tail, summary + 1, tail)) tail--;
    // The summary may have been put into the first of the last messages.
    const isMerged = isSame(messages[end - tail - 1], message);
    const kept = [...messages.slice(end, summary), ...messages.slice(summary + (isMerged ? 0 : 1), summary + 1 + tail)];
    for (const repeat of kept) repeats.add(repeat);
    start = end;
  }
  return repeats;
}

function isSummary({ role, content }: Message): boolean {
  return role !== 'tool' && SUMMARY.test(Buffer.from(content?.subarray(0, SUMMARY_MARK_BYTES) ?? EMPTY).toString());
}

/** The arguments and results of calls may have been cut short. */
function isSame(one: Message | undefined, other: Message | undefined): boolean {
  if (!one || one.role !== other?.role) return false;
  const ids = callIdsOf(one);
  return ids === callIdsOf(other) && (ids !== '' || Buffer.compare(one.content ?? EMPTY, other.content ?? EMPTY) === 0);
}

function callIdsOf({ tool_calls, tool_call_id }: Message): string {
  const calls = tool_calls ? [jsonIn(tool_calls)].flat().filter(isRecord) : [];
  return tool_call_id || calls.flatMap(({ id }) => (typeof id === 'string' ? id : [])).join();
}
