import type { Message, ModelRequest } from '../../models/model.js';
import type { Entry } from '../../store/sessions/records.js';
import { messagesOf } from '../conversation.js';

const BYTES_PER_TOKEN = 4;
// About what a provider charges for a picture once it has scaled it down.
const TOKENS_PER_IMAGE = 1600;

export type Preamble = Pick<ModelRequest, 'system' | 'tools' | 'lateTools'>;

interface Size {
  tokens: number;
  hasPreamble: boolean;
}

/** An entry's ancestors never change, so neither does the size of the conversation up to it. */
const sizeAt = new WeakMap<Entry, Size>();

export function estimateText(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function estimatePreamble({ system, tools }: Preamble): number {
  return estimateText(system) + estimateText(JSON.stringify(tools));
}

export function estimateMessages(messages: Message[]): number {
  let tokens = 0;
  for (const message of messages) {
    if ('images' in message) tokens += (message.images?.length ?? 0) * TOKENS_PER_IMAGE;
    if (message.role !== 'assistant') tokens += estimateText(message.text);
    else
      for (const block of message.content) tokens += estimateText('text' in block ? block.text : JSON.stringify(block));
  }
  return tokens;
}

/** The size of the next request: the provider's last count where there is one, and an estimate for the rest. */
export function contextTokens(branch: Entry[], preambleTokens: number): number {
  const known = branch.findLastIndex((entry) => sizeAt.has(entry) || countedAt(entry) > 0);
  const start = branch[known];
  const size = {
    ...((start && sizeAt.get(start)) ?? { tokens: start ? countedAt(start) : 0, hasPreamble: known >= 0 }),
  };
  size.tokens += estimateMessages(branch.slice(known + 1).flatMap(messagesOf));
  const last = branch.at(-1);
  if (last) sizeAt.set(last, size);
  return size.tokens + (size.hasPreamble ? 0 : preambleTokens);
}

function countedAt(entry: Entry): number {
  if (entry.type === 'compaction') return entry.tokens;
  if (entry.type !== 'assistant' || !entry.usage) return 0;
  const { input, cache_read, cache_write, output } = entry.usage;
  const sent = input + cache_read + cache_write;
  return sent > 0 ? sent + output : 0;
}
