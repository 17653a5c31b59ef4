import { cachedByWidth, type Block, type Row, type Span } from '../cells/row.js';
import { rowStarts, rowText, wrap } from '../cells/wrap.js';
import type { Entry, TextEntry } from '../state/transcript.js';
import type { Style } from '../theme.js';
import { callTrace, shellRows } from './call.js';
import { layOutDiff } from './diff.js';
import { hanging } from './pane.js';

const GUTTER = 2;
const INDENT: Span = ['  ', 'plain'];

const LOOKS: Record<Exclude<TextEntry['role'], 'output' | 'diff'>, { mark: Span; style: Style }> = {
  user: { mark: ['› ', 'heading'], style: 'strong' },
  assistant: { mark: INDENT, style: 'plain' },
  reasoning: { mark: ['∴ ', 'muted'], style: 'thinking' },
  info: { mark: ['· ', 'muted'], style: 'muted' },
  warning: { mark: ['! ', 'attention'], style: 'warning' },
  error: { mark: ['✗ ', 'danger'], style: 'bad' },
};

const wrapped = new WeakMap<object, { width: number; length: number; starts: number[] }>();

/** Text only grows at its end, so only its last row is ever wrapped again. */
function startsOf({ identity, text }: TextEntry, width: number): number[] {
  let known = wrapped.get(identity);
  if (known?.width !== width || known.length > text.length) {
    known = { width, length: 0, starts: [0] };
    wrapped.set(identity, known);
  }
  if (known.length < text.length) {
    for (const start of rowStarts(text, width, known.starts.pop())) known.starts.push(start);
    known.length = text.length;
  }
  return known.starts;
}

function textRows(entry: TextEntry, width: number, mark: Span, style: Style): Block {
  const starts = startsOf(entry, width - GUTTER);
  const textAt = (row: number) => rowText(entry.text, starts, row);
  let [first, end] = [0, starts.length];
  while (end > first && textAt(end - 1) === '') end--;
  while (first < end && textAt(first) === '') first++;
  return { length: end - first, at: (row) => [row === 0 ? mark : INDENT, [textAt(first + row), style]] };
}

/** In a line of two columns, as help has, the second wraps under itself, or under the first where room is short. */
function outputLine(line: string, width: number): Row[] {
  const [, term = '', meaning = ''] = /^( *\S.{0,40}? {2,})(\S.*)$/.exec(line) ?? [];
  if (!term) return hanging(line, width).map((row) => [INDENT, ...row]);
  const isBeside = term.length <= width / 2;
  const indent = ' '.repeat(isBeside ? term.length : term.search(/\S/) + 2);
  const rows = wrap(meaning, width - indent.length).map((text, row): Row => [
    INDENT,
    isBeside && row === 0 ? [term, 'accent'] : [indent, 'plain'],
    [text, 'plain'],
  ]);
  return isBeside ? rows : [[INDENT, [term, 'accent']], ...rows];
}

const outputRows = cachedByWidth(({ text }: TextEntry, width) => {
  const lines = text.trimEnd().split('\n');
  return lines.flatMap((line) => outputLine(line, width - GUTTER));
});

const diffRows = cachedByWidth(({ text }: TextEntry, width) => {
  return layOutDiff(text, width - GUTTER).lines.map(({ row }): Row => [INDENT, ...row]);
});

/** How every entry of the transcript becomes rows of the chat. */
export function entryRows(entry: Entry, width: number): Block {
  if (entry.role === 'tool') return (entry.by_user ? shellRows : callTrace)(entry, width);
  if (entry.role === 'diff') return diffRows(entry, width);
  if (entry.role === 'output') return outputRows(entry, width);
  const { mark, style } = LOOKS[entry.role];
  return textRows(entry, width, mark, style);
}
