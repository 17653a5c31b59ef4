import type { Entry } from '../../../store/sessions/records.js';
import { estimateMessages } from '../context-size.js';
import { activeEntries, messagesOf } from '../../conversation.js';

// However roomy the settings are, a compaction frees most of the conversation.
const MAX_KEPT_SHARE = 0.25;

/** How much of the end stays word for word. */
export type Keep = { exchanges: number } | { tokens: number; messages: number };

export interface Plan {
  /** What the summary replaces, an earlier summary included. */
  older: Entry[];
  kept: Entry[];
  /** The latest request, where it is among the older entries. It stays all the same. */
  pinned: Entry | undefined;
  /** What a summary could free: the older entries, less an earlier summary and the pinned request. */
  freeableTokens: number;
}

export const estimateEntries = (entries: Entry[]) => estimateMessages(entries.flatMap(messagesOf));

/** Cuts only before a request or a reply, so no call is parted from its result. Undefined if no reply would go. */
export function planCompaction(branch: Entry[], keep: Keep): Plan | undefined {
  const entries = activeEntries(branch).filter((entry) => messagesOf(entry).length > 0);
  const request = entries.findLastIndex(({ type }) => type === 'user');
  const isUnanswered = request > entries.findLastIndex(({ type }) => type === 'assistant');
  const wanted = 'exchanges' in keep ? startOfExchanges(entries, keep.exchanges) : startWithin(entries, keep);
  const cut = isUnanswered ? Math.min(wanted, request) : wanted;
  const older = entries.slice(0, cut);
  if (!older.some(({ type }) => type === 'assistant')) return undefined;
  const pinned = older[request];
  const freeable = older.filter((entry) => entry !== pinned && entry.type !== 'compaction');
  return { older, kept: entries.slice(cut), pinned, freeableTokens: estimateEntries(freeable) };
}

function startOfExchanges(entries: Entry[], count: number): number {
  if (count === 0) return entries.length;
  return entries.flatMap(({ type }, index) => (type === 'user' ? [index] : [])).at(-count) ?? 0;
}

/** It stays whatever its size, unless it is finished and is all that there is to summarise. */
function startOfLastReply(entries: Entry[]): number {
  const replies = entries.flatMap(({ type }, index) => (type === 'assistant' ? [index] : []));
  const mayGo = replies.length <= 1 && !entries.some(({ type }) => type === 'tool_result');
  return mayGo ? entries.length : (replies.at(-1) ?? 0);
}

function startWithin(entries: Entry[], limits: { tokens: number; messages: number }): number {
  let room = Math.min(limits.tokens, estimateEntries(entries) * MAX_KEPT_SHARE);
  let start = startOfLastReply(entries);
  for (const [index, entry] of [...entries.entries()].reverse().slice(0, limits.messages)) {
    room -= estimateEntries([entry]);
    if (room < 0 || entry.type === 'compaction') break;
    if (entry.type === 'user' || entry.type === 'assistant') start = Math.min(start, index);
  }
  return start;
}
