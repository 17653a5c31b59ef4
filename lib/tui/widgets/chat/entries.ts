import type { ToolItem } from '../../../protocol/shapes.js';
import { linesOf, piecesOf } from '../../markdown/document.js';
import { pieceRows } from '../../markdown/rows.js';
import { cachedByWidth, clipRow, type Block, type Row, type Span } from '../../paint/row.js';
import type { Style } from '../../paint/theme.js';
import { rowStarts, rowText, wrap } from '../../paint/wrap.js';
import type { Entry, TextEntry } from '../../state/transcript.js';
import { callTrace, shellRows, verboseTrace } from '../../views/call.js';
import { layOutDiff } from '../../views/diff.js';
import type { Parts } from '../../views/feed.js';
import { hanging, keyHint } from '../../views/text.js';

const GUTTER = 2;
const INDENT: Span = ['  ', 'guide'];
const THINKING: Span = ['∴ ', 'muted'];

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

function dimmed(row: Row): Row {
  return row.map(([text, style]) => [text, style === 'guide' ? style : 'thinking']);
}

/** What the model writes: replies in Markdown, and its thinking, dimmed. */
export function replyParts(entry: TextEntry, width: number): Parts {
  const pieces = piecesOf(entry);
  return {
    count: pieces.length,
    rows(part) {
      const piece = pieces.at(part);
      const rows = piece ? pieceRows(entry, piece, Math.max(1, width - INDENT[0].length)) : [];
      function at(index: number): Row {
        const row = rows[index] ?? [];
        if (entry.role !== 'reasoning') return [INDENT, ...row];
        return [part === 0 && index === 0 ? THINKING : INDENT, ...dimmed(row)];
      }
      return { length: rows.length, at };
    },
    source(part) {
      const piece = pieces.at(part);
      return piece ? linesOf(entry, piece).join('\n') : '';
    },
  };
}

export function foldedThinking(width: number): Row {
  return clipRow([THINKING, ['Thinking · ', 'thinking'], ...keyHint('fold-thinking', 'unfolds', 'muted')], width);
}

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
