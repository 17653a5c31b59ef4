import { sanitize } from '../../../base/sanitize.js';
import type { ToolItem } from '../../../protocol/shapes.js';
import { linesOf, piecesOf } from '../../markdown/document.js';
import { pieceRows } from '../../markdown/rows.js';
import { mapped } from '../../paint/list.js';
import { cachedByWidth, clipRow, wordsOf, type Row, type Span } from '../../paint/row.js';
import type { Style } from '../../paint/theme.js';
import { wrapWords } from '../../paint/wrap.js';
import type { Entry, TextEntry } from '../../state/transcript.js';
import { endingRow } from '../../views/call.js';
import { openDiff } from '../../views/diff/index.js';
import { joinParts, textParts, whole, type Parts } from '../../views/feed.js';
import { outputLines } from '../../views/output.js';
import { hanging, keyHint } from '../../views/text.js';
import { callRows, type CallLook } from './calls.js';

const GUTTER = 2;
const CLAMPED_ROWS = 10;
const INDENT: Span = ['  ', 'guide'];
const THINKING: Span = ['∴ ', 'muted'];

const LOOKS: Partial<Record<TextEntry['role'], { mark: Span; style: Style }>> = {
  user: { mark: ['› ', 'heading'], style: 'strong' },
  info: { mark: ['· ', 'muted'], style: 'muted' },
  warning: { mark: ['! ', 'attention'], style: 'warning' },
  error: { mark: ['✗ ', 'danger'], style: 'bad' },
};

function markedParts(text: string, width: number, mark: Span, style: Style): Parts {
  return textParts(text, (part, index) => {
    const rows = part.split('\n').flatMap((line) => wrapWords([[line, style]], width - GUTTER));
    return mapped(rows, (words, row) => [index + row === 0 ? mark : INDENT, ...words]);
  });
}

function withoutEmptyLines(text: string): string {
  return text.trimEnd().replace(/^\n+/, '');
}

/** In a line of two columns, as help has, the second wraps under itself, or under the first where room is short. */
function outputLine(line: string, width: number): Row[] {
  const [, term = '', meaning = ''] = /^( *\S.{0,40}? {2,})(\S.*)$/.exec(line) ?? [];
  if (!term) return hanging(line, width).map((row) => [INDENT, ...row]);
  const isBeside = term.length <= width / 2;
  const indent = ' '.repeat(isBeside ? term.length : term.search(/\S/) + 2);
  const rows = wrapWords([[meaning, 'plain']], width - indent.length).map((words, row): Row => [
    INDENT,
    isBeside && row === 0 ? [term, 'accent'] : [indent, 'plain'],
    ...words,
  ]);
  return isBeside ? rows : [[INDENT, [term, 'accent']], ...rows];
}

function diffParts(entry: TextEntry, width: number): Parts {
  const diff = openDiff(entry, entry.text);
  return {
    count: Math.max(1, diff.parsed.entries.length),
    rows: (part) => mapped(diff.feed(width - GUTTER, { isUnified: true }).at(part), (row) => [INDENT, ...row]),
    source: (part) => diff.textAt(part),
  };
}

function dimmed(row: Row): Row {
  return row.map(([text, style]) => [text, style === 'guide' || style === 'unbroken' ? style : 'thinking']);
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

export function clampedThinking(entry: TextEntry, width: number): Parts {
  const parts = replyParts(entry, width);
  const rows: Row[] = [];
  for (let part = 0; part < parts.count; part++) {
    const block = parts.rows(part);
    for (let index = 0; index < block.length; index++) {
      if (rows.length === CLAMPED_ROWS)
        return whole([...rows, clipRow([INDENT, ['… /reasoning full shows the rest', 'muted']], width)]);
      rows.push(block.at(index) ?? []);
    }
  }
  return parts;
}

export function foldedThinking(width: number): Row {
  return clipRow([THINKING, ['Thinking · ', 'thinking'], ...keyHint('fold-thinking', 'unfolds', 'muted')], width);
}

/** A command of the user's own, with all of its output. */
const shellParts = cachedByWidth((call: ToolItem, width): Parts => {
  const command = markedParts(sanitize(call.summary), width, ['$ ', 'attention'], 'strong');
  const lines = outputLines(call, 'plain');
  const shown = joinParts(command, {
    count: lines.length,
    rows: (line) => mapped(wrapWords(lines.at(line) ?? [], width - GUTTER), (row) => [INDENT, ...row]),
    source: (line) => wordsOf(lines.at(line) ?? []),
  });
  return call.state === 'succeeded' && lines.length > 0 ? shown : joinParts(shown, whole([endingRow(call)]));
});

const plainParts = cachedByWidth(({ role, text }: TextEntry, width): Parts => {
  const look = LOOKS[role];
  if (look) return markedParts(withoutEmptyLines(text), width, look.mark, look.style);
  return textParts(text.trimEnd(), (part) => part.split('\n').flatMap((line) => outputLine(line, width - GUTTER)));
});

/** How every entry of the transcript becomes rows of the chat. Nothing is laid out until rows are asked for. */
export function entryParts(entry: Entry, width: number, look: CallLook): Parts {
  if (entry.role === 'tool') {
    if (entry.by_user) return shellParts(entry, width);
    return { count: 1, rows: () => callRows(entry, width, look) };
  }
  const { role } = entry;
  if (role === 'assistant' || role === 'reasoning') return replyParts(entry, width);
  if (role === 'diff') return diffParts(entry, width);
  return plainParts(entry, width);
}
