import { sanitize } from '../../base/sanitize.js';
import type { Keystroke } from '../input/decoder.js';
import { actionFor, type Action } from '../input/keymap.js';
import { fit, nextBoundary, previousBoundary, widthOf } from '../paint/graphemes.js';
import { rowStarts, rowText } from '../paint/wrap.js';

export interface Draft {
  text: string;
  /** An offset into `text`. */
  caret: number;
  /** What was last cut or cleared. */
  cut: string;
  /** The cuts before that, the latest first. */
  olderCuts?: readonly string[];
}

/** More characters than the composer can show. */
const MAX_REACH = 4096;
const MAX_OLDER_CUTS = 9;
const MAX_LINE = 200;

export const EMPTY_DRAFT: Draft = { text: '', caret: 0, cut: '' };

export function insert(draft: Draft, typed: string): Draft {
  const { text, caret } = draft;
  const safe = sanitize(typed);
  return { ...draft, text: text.slice(0, caret) + safe + text.slice(caret), caret: caret + safe.length };
}

/** Puts messages back, before whatever is being typed. */
export function prepend(draft: Draft, messages: readonly string[]): Draft {
  if (messages.length === 0) return draft;
  const front = sanitize(messages.join('\n')) + (draft.text ? '\n' : '');
  return { ...draft, text: front + draft.text, caret: front.length + draft.caret };
}

export function withText(draft: Draft, text: string): Draft {
  return { ...draft, text, caret: text.length };
}

export function clear(draft: Draft): Draft {
  return withCut({ ...draft, text: '', caret: 0 }, draft.text);
}

/** What follows a leading `!`. Undefined when the draft is not for the shell. */
export function shellCommandOf({ text }: Draft): string | undefined {
  return text.startsWith('!') ? text.slice(1).trim() : undefined;
}

function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
}

function lineEnd(text: string, at: number): number {
  const end = text.indexOf('\n', at);
  return end === -1 ? text.length : end;
}

function wordStart({ text, caret }: Draft): number {
  let at = caret;
  while (/\s/.test(text.charAt(at - 1))) at--;
  while (/\S/.test(text.charAt(at - 1))) at--;
  return at;
}

function wordEnd({ text, caret }: Draft): number {
  let at = caret;
  while (/\s/.test(text.charAt(at))) at++;
  while (/\S/.test(text.charAt(at))) at++;
  return at;
}

export interface DraftRows {
  rows: { start: number; text: string }[];
  caretRow: number;
  caretColumn: number;
}

/** Wraps only the lines within `reach` of the caret, so a huge paste costs no more than a short draft. */
export function rowsNearCaret({ text, caret }: Draft, width: number, reach: number): DraftRows {
  let from = lineStart(text, caret);
  let to = lineEnd(text, caret);
  for (let n = 0; n < reach; n++) {
    if (from > 0) from = lineStart(text, from - 1);
    if (to < text.length) to = lineEnd(text, to + 1);
  }
  // Within a huge line, wrapping starts at a round offset, so that rows stay put while the caret moves.
  from = Math.max(from, caret - (caret % MAX_REACH) - MAX_REACH);
  to = Math.min(to, caret + MAX_REACH);
  const near = text.slice(from, to);
  const starts = rowStarts(near, width);
  const rows = starts.map((start, row) => ({ start: from + start, text: rowText(near, starts, row) }));
  const caretRow = rows.findLastIndex(({ start }) => start <= caret);
  return { rows, caretRow, caretColumn: widthOf(text.slice(rows[caretRow]?.start, caret)) };
}

function rowAway(draft: Draft, width: number, direction: -1 | 1): number {
  const { rows, caretRow, caretColumn } = rowsNearCaret(draft, width, 1);
  const target = rows[caretRow + direction];
  if (!target) return direction < 0 ? 0 : draft.text.length;
  const at = target.start + fit(target.text, caretColumn).length;
  // The end of a wrapped row is the start of the next.
  return at === rows[caretRow + direction + 1]?.start ? previousBoundary(draft.text, at) : at;
}

function moveTo(draft: Draft, caret: number): Draft {
  return { ...draft, caret };
}

function deleteTo(draft: Draft, other: number): Draft {
  const [from, to] = [Math.min(draft.caret, other), Math.max(draft.caret, other)];
  return { ...draft, text: draft.text.slice(0, from) + draft.text.slice(to), caret: from };
}

function cutTo(draft: Draft, other: number): Draft {
  return withCut(deleteTo(draft, other), draft.text.substring(draft.caret, other));
}

function withCut(draft: Draft, cut: string): Draft {
  if (!cut || !draft.cut) return { ...draft, cut: cut || draft.cut };
  return { ...draft, cut, olderCuts: [draft.cut, ...(draft.olderCuts ?? [])].slice(0, MAX_OLDER_CUTS) };
}

function yankOlder(draft: Draft): Draft {
  const [cut, ...rest] = draft.olderCuts ?? [];
  if (!cut || !draft.text.endsWith(draft.cut, draft.caret)) return draft;
  return insert({ ...deleteTo(draft, draft.caret - draft.cut.length), cut, olderCuts: [...rest, draft.cut] }, cut);
}

/** At the end of a line, the two characters before the caret. */
function transpose(draft: Draft): Draft {
  const { text, caret } = draft;
  const middle = caret === lineEnd(text, caret) ? previousBoundary(text, caret) : caret;
  if (middle <= lineStart(text, caret)) return draft;
  const [from, to] = [previousBoundary(text, middle), nextBoundary(text, middle)];
  return insert(deleteTo(moveTo(draft, from), to), text.slice(middle, to) + text.slice(from, middle));
}

function changeWord(draft: Draft, change: (word: string) => string): Draft {
  const end = wordEnd(draft);
  return insert(deleteTo(draft, end), change(draft.text.slice(draft.caret, end)));
}

export type Edit = Exclude<
  Action<'composer'>,
  'submit' | 'undo' | 'redo' | 'search-history' | 'open-editor' | 'edit-queued'
>;

const EDITS: Record<Edit, (draft: Draft, width: number) => Draft> = {
  newline: (draft) => insert(draft, '\n'),
  left: (draft) => moveTo(draft, previousBoundary(draft.text, draft.caret)),
  right: (draft) => moveTo(draft, nextBoundary(draft.text, draft.caret)),
  'word-left': (draft) => moveTo(draft, wordStart(draft)),
  'word-right': (draft) => moveTo(draft, wordEnd(draft)),
  up: (draft, width) => moveTo(draft, rowAway(draft, width, -1)),
  down: (draft, width) => moveTo(draft, rowAway(draft, width, 1)),
  'line-start': (draft) => moveTo(draft, lineStart(draft.text, draft.caret)),
  'line-end': (draft) => moveTo(draft, lineEnd(draft.text, draft.caret)),
  'delete-left': (draft) => deleteTo(draft, previousBoundary(draft.text, draft.caret)),
  'delete-right': (draft) => deleteTo(draft, nextBoundary(draft.text, draft.caret)),
  'cut-word-left': (draft) => cutTo(draft, wordStart(draft)),
  'cut-word-right': (draft) => cutTo(draft, wordEnd(draft)),
  'cut-line-start': (draft) => cutTo(draft, lineStart(draft.text, draft.caret)),
  'cut-line-end': (draft) => cutTo(draft, Math.max(draft.caret + 1, lineEnd(draft.text, draft.caret))),
  yank: (draft) => insert(draft, draft.cut),
  'yank-older': yankOlder,
  'draft-start': (draft) => moveTo(draft, 0),
  'draft-end': (draft) => moveTo(draft, draft.text.length),
  transpose,
  'upper-case': (draft) => changeWord(draft, (word) => word.toUpperCase()),
  'lower-case': (draft) => changeWord(draft, (word) => word.toLowerCase()),
  capitalise: (draft) => changeWord(draft, (word) => word.toLowerCase().replace(/\p{L}/u, (one) => one.toUpperCase())),
};

export function isEdit(action: string | undefined): action is Edit {
  return action !== undefined && action in EDITS;
}

/** `width` is that of the composer's rows. */
export function edit(draft: Draft, action: Edit, width: number): Draft {
  return EDITS[action](draft, width);
}

/** Undefined for a key that edits nothing. */
export function editField(draft: Draft, stroke: Keystroke, width: number): Draft | undefined {
  if (stroke.type !== 'key') return insert(draft, stroke.text);
  const action = actionFor('anywhere', stroke.name) === 'quit' ? 'delete-right' : actionFor('composer', stroke.name);
  return isEdit(action) ? edit(draft, action, width) : undefined;
}

/** For a field of one short line. */
export function editLine(draft: Draft, stroke: Keystroke): Draft | undefined {
  const edited = editField(draft, stroke, MAX_LINE);
  const text = edited?.text.slice(0, MAX_LINE).replace(/\s/g, ' ') ?? '';
  return edited && { ...edited, text, caret: Math.min(edited.caret, text.length) };
}
