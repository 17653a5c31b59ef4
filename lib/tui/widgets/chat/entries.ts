import type { ToolItem } from '../../../protocol/shapes.js';
import { cachedByWidth, type Block, type Row, type Span } from '../../paint/row.js';
import { rowStarts, rowText, wrap } from '../../paint/wrap.js';
import type { Entry, TextEntry } from '../../state/transcript.js';
import type { Style } from '../../paint/theme.js';
import { callTrace, shellRows, verboseTrace } from '../../views/call.js';
import { layOutDiff } from '../../views/diff.js';
import type { Parts } from '../../views/feed.js';
import { hanging } from '../../views/pane.js';
import { replyParts } from './reply.js';

const GUTTER = 2;
const INDENT: Span = ['  ', 'guide'];

const LOOKS: Record<
  Exclude<TextEntry['role'], 'output' | 'diff' | 'assistant' | 'reasoning'>,
  { mark: Span; style: Style }
> = {
  user: { mark: ['› ', 'heading'], style: 'strong' },
  info: { mark: ['· ', 'muted'], style: 'muted' },
  warning: { mark: ['! ', 'attention'], style: 'warning' },
  error: { mark: ['✗ ', 'danger'], style: 'bad' },
};

const startsOf = cachedByWidth(({ text }: TextEntry, width) => rowStarts(text, width));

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

export function whole(rows: Block): Parts {
  return { count: 1, rows: () => rows };
}

function callParts(call: ToolItem, width: number, isVerbose: boolean): Parts {
  const rows = () => (call.by_user ? shellRows : isVerbose ? verboseTrace : callTrace)(call, width);
  return { count: 1, rows };
}

/** How every entry of the transcript becomes rows of the chat. Nothing is laid out until rows are asked for. */
export function entryParts(entry: Entry, width: number, isVerbose: boolean): Parts {
  if (entry.role === 'tool') return callParts(entry, width, isVerbose);
  const { role } = entry;
  if (role === 'assistant' || role === 'reasoning') return replyParts(entry, width);
  const rows = (): Block => {
    if (role === 'diff') return diffRows(entry, width);
    if (role === 'output') return outputRows(entry, width);
    return textRows(entry, width, LOOKS[role].mark, LOOKS[role].style);
  };
  return { count: 1, rows, source: () => entry.text };
}
