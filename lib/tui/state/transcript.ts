import { sanitize } from '../../base/sanitize.js';
import type { Item, NoticeItem, TextItem, ToolItem } from '../../protocol/shapes.js';

/** Text that is safe to draw. It only ever grows at its end. */
export interface TextEntry {
  role: TextItem['role'] | NoticeItem['level'] | 'output' | 'diff';
  /** Absent from what the screen itself wrote. */
  id?: string;
  text: string;
  /** The end of `text`. Reading a string that was just added to copies all of it, so views read this where they can. */
  recent: string;
  /** The start of an escape sequence that the next delta may finish. */
  unfinished: string;
  /** Shared by every version of the entry, so that its wrapped rows can be kept. */
  identity: object;
}

export type Entry = TextEntry | ToolItem;

export interface Transcript {
  entries: readonly Entry[];
  /** The calls among the entries, each followed by those of its subagents, which only the tool log shows. */
  calls: readonly ToolItem[];
  /** The calls that are running. */
  live: readonly ToolItem[];
}

export const EMPTY_TRANSCRIPT: Transcript = { entries: [], calls: [], live: [] };

const LAST_SEQUENCE = /[\x1b\x90\x98\x9b\x9d-\x9f][^\x1b\x90\x98\x9b\x9d-\x9f]*$/;
// What kind of sequence is open shows in its start; the rest would be dropped anyway.
const MAX_UNFINISHED = 64;
const RECENT = 65_536;

function extend(entry: TextEntry, delta: string): TextEntry {
  const raw = entry.unfinished + delta;
  const last = LAST_SEQUENCE.exec(raw)?.[0] ?? '';
  // A sequence is open if it would swallow one more letter.
  const isOpen = last !== '' && sanitize(`${last}m`) === sanitize(last);
  const added = sanitize(raw);
  const recent = (entry.recent.length > 2 * RECENT ? entry.recent.slice(-RECENT) : entry.recent) + added;
  return { ...entry, text: entry.text + added, recent, unfinished: isOpen ? last.slice(0, MAX_UNFINISHED) : '' };
}

export function sliceOf({ text, recent }: TextEntry, start: number, end: number): string {
  const skipped = text.length - recent.length;
  return start >= skipped ? recent.slice(start - skipped, end - skipped) : text.slice(start, end);
}

export function textEntry(role: TextEntry['role'], text: string, id?: string): TextEntry {
  const entry = { role, id, text, recent: text, unfinished: '', identity: {} };
  // Nearly all of a stored conversation is clean already.
  return sanitize(text) === text ? entry : extend({ ...entry, text: '', recent: '' }, text);
}

function entryOf(item: Item): Entry {
  if (item.role === 'tool') return item;
  return textEntry(item.role === 'notice' ? item.level : item.role, item.text, item.id);
}

function isRunning({ state }: ToolItem): boolean {
  return state === 'running';
}

function isTopLevel(entry: Entry): boolean {
  return entry.role !== 'tool' || entry.parent_id === undefined;
}

/** Subagents' calls arrive mixed. Adds the call after its parent's last descendant, or replaces its earlier state. */
function putCall(calls: readonly ToolItem[], call: ToolItem): ToolItem[] {
  const known = calls.findLastIndex(({ id }) => id === call.id);
  if (known !== -1) return calls.with(known, call);
  const parent = call.parent_id ? calls.findLastIndex(({ id }) => id === call.parent_id) : -1;
  if (parent === -1) return [...calls, call];
  const family = new Set([call.parent_id]);
  let end = parent + 1;
  for (let next; (next = calls[end]) && family.has(next.parent_id); end++) family.add(next.id);
  return calls.toSpliced(end, 0, call);
}

function nested(calls: readonly ToolItem[]): ToolItem[] {
  const children = new Map<string | undefined, ToolItem[]>([[undefined, []]]);
  for (const { id } of calls) children.set(id, []);
  for (const call of calls) (children.get(call.parent_id) ?? children.get(undefined))?.push(call);
  const under = (id?: string): ToolItem[] => (children.get(id) ?? []).flatMap((call) => [call, ...under(call.id)]);
  return under();
}

function transcriptOf(entries: readonly Entry[]): Transcript {
  const calls = entries.filter((entry) => entry.role === 'tool');
  return { entries: entries.filter(isTopLevel), calls: nested(calls), live: calls.filter(isRunning) };
}

function put<T extends Entry>(list: readonly T[], entry: T): T[] {
  const index = list.findLastIndex(({ id, role }) => id === entry.id && role === entry.role);
  return index === -1 ? [...list, entry] : list.with(index, entry);
}

export function fromItems(items: readonly Item[]): Transcript {
  return transcriptOf(items.map(entryOf));
}

/** Adds the item, or replaces its earlier state. */
export function putItem({ entries, calls, live }: Transcript, item: Item): Transcript {
  if (item.role !== 'tool') return { entries: put(entries, entryOf(item)), calls, live };
  return {
    entries: isTopLevel(item) ? put(entries, item) : entries,
    calls: putCall(calls, item),
    live: put(live, item).filter(isRunning),
  };
}

export function appendDelta(transcript: Transcript, role: TextItem['role'], id: string, delta: string): Transcript {
  const known = transcript.entries.findLast((entry): entry is TextEntry => entry.id === id && entry.role === role);
  return { ...transcript, entries: put(transcript.entries, known ? extend(known, delta) : textEntry(role, delta, id)) };
}

/** Adds words of the screen's own, which no session stores. */
export function addNote(transcript: Transcript, role: TextEntry['role'], text: string): Transcript {
  return { ...transcript, entries: [...transcript.entries, textEntry(role, text)] };
}

export function discard({ entries, calls }: Transcript, ids: readonly string[]): Transcript {
  const all = [...entries, ...calls.filter((call) => !isTopLevel(call))];
  return transcriptOf(all.filter(({ id }) => id === undefined || !ids.includes(id)));
}

export function hasMessages({ entries }: Transcript): boolean {
  return entries.some(({ role, id }) => role === 'user' && id !== undefined);
}
