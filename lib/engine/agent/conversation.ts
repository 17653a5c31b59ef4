// Two readings of a session's entries: the model's, and the user's.
import type { HeldBack, Item } from '../../protocol/shapes.js';
import type { TurnOutcome } from '../../protocol/values.js';
import type { Result } from '../../protocol/methods.js';
import { RequestError } from '../../protocol/errors.js';
import { withMarkers } from '../../protocol/describe.js';
import { isThought } from '../models/history.js';
import type { Message } from '../models/model.js';
import type { ToolCall } from '../store/sessions/blocks.js';
import { type Entry, type EntryOf, isRepeat } from '../store/sessions/records.js';
import type { Feed } from './feed.js';

export function toMessages(branch: Entry[]): Message[] {
  return activeEntries(branch).flatMap(messagesOf);
}

/** What the model still has: the last summary, what that compaction kept, and all since. */
export function activeEntries(branch: Entry[]): Entry[] {
  const position = branch.findLastIndex(({ type }) => type === 'compaction');
  const compaction = branch[position];
  if (compaction?.type !== 'compaction') return branch;
  const { kept_from } = compaction;
  const start = kept_from ? branch.findLastIndex(({ id }) => id === kept_from) : position;
  // With the record of the cut damaged, the history itself is the safer reading.
  if (start === -1) return activeEntries(branch.toSpliced(position, 1));
  const pinned = compaction.pinned ? branch.filter(({ id }) => id === compaction.pinned) : [];
  const kept = branch.slice(start, position).filter(({ type }) => type !== 'compaction');
  return [...pinned, compaction, ...kept.map(withoutThoughts), ...branch.slice(position + 1)];
}

/** A thought's signature covers all that came before it, which a summary has changed. */
function withoutThoughts(entry: Entry): Entry {
  return entry.type === 'assistant' ? { ...entry, content: entry.content.filter((block) => !isThought(block)) } : entry;
}

export function messagesOf(entry: Entry): Message[] {
  switch (entry.type) {
    case 'user':
      return [userMessage(entry)];
    case 'steer':
    case 'note':
    case 'compaction':
      return [{ role: 'user', text: entry.text }];
    case 'assistant':
      return [{ role: 'assistant', content: entry.content, voidsThoughts: entry.voids_thoughts }];
    case 'tool_result':
      if (entry.item.by_user || entry.item.parent_id) return [];
      return [
        {
          role: 'tool',
          callId: entry.call_id,
          text: entry.text,
          images: entry.images,
          loadedTools: entry.loaded_tools,
          isError: entry.item.state !== 'succeeded',
        },
      ];
    default:
      return [];
  }
}

function userMessage({ text, attachments }: EntryOf<'user'>): Message {
  if (!attachments) return { role: 'user', text };
  const additions = attachments.map((one) =>
    one.kind === 'file' ? `<file name=${JSON.stringify(one.name)}>\n${one.text}\n</file>` : `[image: ${one.name}]`,
  );
  return {
    role: 'user',
    text: [text, ...additions].join('\n\n'),
    images: attachments.filter((one) => one.kind === 'image'),
  };
}

export function toItems(branch: Entry[]): Item[] {
  // Results are stored as they finish; the map keeps each at the place where its call was made.
  const items = new Map<string, Item>();
  const put = (item: Item) => items.set(item.id, item);
  for (const entry of branch) {
    if (isRepeat(entry)) continue;
    if (entry.type === 'user')
      put({ role: 'user', id: entry.id, text: withMarkers(entry.display ?? entry.text, entry.attachments) });
    if (entry.type === 'steer') put({ role: 'user', id: entry.id, text: entry.text });
    if (entry.type === 'notice') put({ role: 'notice', id: entry.id, level: entry.level, text: entry.text });
    if (entry.type === 'tool_result') put(entry.item);
    if (entry.type === 'assistant') putReply(entry, put);
  }
  return [...items.values()];
}

function putReply(reply: EntryOf<'assistant'>, put: (item: Item) => void): void {
  let hasCalls = false;
  reply.content.forEach((block, index) => {
    hasCalls ||= block.type === 'tool_call';
    if ('text' in block && block.text)
      put({ role: block.type === 'text' ? 'assistant' : 'reasoning', id: `${reply.id}.${index}`, text: block.text });
  });
  if (!hasCalls) return;
  for (const { call, itemId } of callsOf(reply))
    put({ role: 'tool', id: itemId, name: call.name, summary: '', state: 'cancelled' });
}

export interface NumberedCall {
  call: ToolCall;
  /** Ours, because some providers repeat their ids. */
  itemId: string;
}

export function callsOf(reply: EntryOf<'assistant'>): NumberedCall[] {
  return reply.content
    .filter((block) => block.type === 'tool_call')
    .map((call, index) => ({ call, itemId: `${reply.id}.call${index}` }));
}

export function lastEntry<Type extends Entry['type']>(entries: Entry[], type: Type): EntryOf<Type> | undefined {
  return entries.findLast((entry): entry is EntryOf<Type> => entry.type === type);
}

export interface TurnEnd {
  outcome: TurnOutcome;
  /** The last thing that the model said. */
  text: string;
  /** Why it ended early, for the user. */
  reason?: string;
  /** Sending the same history again would fail the same way. */
  refused?: boolean;
  /** The model's key is missing or was refused. */
  lacksKey?: boolean;
  /** It has spent all that it may. */
  isAtCap?: boolean;
  /** What got no answer, in a session's turn and all its subagents. */
  heldBack?: HeldBack[];
}

/** A call in full. Of a subagent's finished calls, no more output is kept than its item holds. */
export function callDetail({ transcript, outputs }: Feed, entries: Entry[], id: string): Result<'tool.detail'> {
  const item = transcript.findLast((one) => one.id === id);
  if (item?.role !== 'tool') throw new RequestError('not_found', 'This session has no such call.', 'id');
  const calls = entries.flatMap((entry) =>
    entry.type === 'assistant' && id.startsWith(entry.id) ? callsOf(entry) : [],
  );
  const result = entries.findLast((entry) => entry.type === 'tool_result' && entry.item.id === id);
  const call = { input: calls.find(({ itemId }) => itemId === id)?.call.input, diff: item.diff };
  if (result?.type === 'tool_result' && result.text) return { ...call, output: result.text, colors: result.colors };
  const running = outputs.get(id);
  if (!running) return { ...call, output: item.output ?? '', output_cut: item.output_cut, colors: item.colors };
  const output = running.text();
  return { ...call, output, colors: running.colorsOf(output) };
}
