// Makes of any stored conversation one that a model API accepts. What it does to a message depends only on that
// message, its results and what precedes them, so a growing history keeps its prefix: caches and signatures need that.
import type { Message } from './model.js';
import type { Image, ReplyBlock } from '../store/sessions/blocks.js';

const NO_RESULT = 'Interrupted: this call has no result. It may have run in full, in part or not at all.';
const NO_OUTPUT = '(no output)';
const NO_OPENING = '(The start of this conversation is missing.)';
const NO_PROMPT = 'Continue.';

export interface ToolResult {
  callId: string;
  text: string;
  images?: Image[];
  isError: boolean;
  loadedTools?: string[];
}

type UserEntry = { role: 'user'; results: ToolResult[]; texts: string[]; images?: Image[] };
type AssistantEntry = { role: 'assistant'; content: ReplyBlock[] };
/** Entries alternate, from the user's. A user entry's results answer, in order, all calls of the entry before. */
export type Entry = UserEntry | AssistantEntry;

export type Thought = Extract<ReplyBlock, { type: 'thinking' | 'redacted_thinking' }>;

export interface HistoryOptions {
  keepsThought(thought: Thought): boolean;
  /** The last reply was paused, so the history may end with it. */
  isPaused: boolean;
  longestId?: number;
}

export function isThought(block: ReplyBlock): block is Thought {
  return block.type === 'thinking' || block.type === 'redacted_thinking';
}

/** What the provider checks a thought by. */
function sealOf(thought: Thought): string {
  return thought.type === 'thinking' ? thought.signature : thought.data;
}

export function validHistory(messages: Message[], options: HistoryOptions): Entry[] {
  const entries: Entry[] = [];
  const mendId = idMender(options.longestId);
  let awaited: { storedId: string; result: ToolResult }[] = [];

  function addText(text: string, images: Image[] = []): void {
    const last = entries.at(-1);
    const entry: UserEntry = last?.role === 'user' ? last : { role: 'user', results: [], texts: [] };
    if (entry !== last) entries.push(entry);
    entry.texts.push(text);
    if (images.length > 0) (entry.images ??= []).push(...images);
  }

  function addResult({ callId, text, images, isError, loadedTools }: ToolResult): void {
    const call = awaited.find(({ storedId }) => storedId === callId);
    if (!call) return;
    awaited = awaited.filter((other) => other !== call);
    Object.assign(call.result, { text: isBlank(text) ? NO_OUTPUT : text, isError });
    if (images?.length) call.result.images = images;
    if (loadedTools) call.result.loadedTools = loadedTools;
  }

  function addReply(blocks: ReplyBlock[]): void {
    if (blocks.length === 0) return;
    if (entries.length === 0) addText(NO_OPENING);
    awaited = [];
    const content = blocks.map((block) => {
      if (block.type !== 'tool_call') return block;
      const id = mendId(block.id);
      awaited.push({ storedId: block.id, result: { callId: id, text: NO_RESULT, isError: true } });
      return { ...block, id, name: identifier(block.name) };
    });
    const last = entries.at(-1);
    if (last?.role === 'assistant') last.content.push(...content);
    else entries.push({ role: 'assistant', content });
    if (awaited.length > 0) entries.push({ role: 'user', results: awaited.map(({ result }) => result), texts: [] });
  }

  for (const message of wellFormed(messages)) {
    if (message.role === 'assistant') addReply(sendable(message.content, options));
    else if (message.role === 'tool') addResult(message);
    else if (!isBlank(message.text)) addText(message.text, message.images);
  }

  const last = entries.at(-1);
  if (last?.role === 'assistant' && options.isPaused) trimEnd(last);
  else if (last?.role !== 'user') addText(NO_PROMPT);
  return entries;
}

/** The value, or a copy in which no string holds half a surrogate pair, which is not valid JSON to the APIs. */
export function wellFormed<Value>(value: Value): Value {
  if (isWellFormed(value)) return value;
  if (typeof value === 'string') return value.toWellFormed() as Value;
  if (Array.isArray(value)) return value.map(wellFormed) as Value;
  const fields = Object.entries(value as object).map(([key, field]) => [key.toWellFormed(), wellFormed(field)]);
  return Object.fromEntries(fields) as Value;
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (Array.isArray(value)) return value.every(isWellFormed);
  if (typeof value !== 'object' || value === null) return true;
  for (const key in value) if (!key.isWellFormed() || !isWellFormed(value[key as keyof object])) return false;
  return true;
}

/** Leaves out blank text, unsigned thoughts, and thoughts that led to nothing. */
function sendable(content: ReplyBlock[], options: HistoryOptions): ReplyBlock[] {
  const blocks = content.filter((block) => {
    if (isThought(block)) return !isBlank(sealOf(block)) && options.keepsThought(block);
    return block.type !== 'text' || !isBlank(block.text);
  });
  return blocks.slice(0, blocks.findLastIndex((block) => !isThought(block)) + 1);
}

function trimEnd({ content }: AssistantEntry): void {
  const block = content.at(-1);
  if (block?.type === 'text') content[content.length - 1] = { ...block, text: block.text.trimEnd() };
}

function idMender(longest: number | undefined): (id: string) => string {
  const taken = new Set<string>();
  return (id) => {
    let mended = identifier(id).slice(0, longest);
    while (taken.has(mended)) mended += `_${taken.size}`;
    taken.add(mended);
    return mended;
  };
}

function identifier(text: string): string {
  return text.replace(/[^\w-]/g, '_').slice(0, 128) || '_';
}

// To the server, these control characters are white space too.
function isBlank(text: string): boolean {
  return !/[^\s\x1c-\x1f\x85]/.test(text);
}
