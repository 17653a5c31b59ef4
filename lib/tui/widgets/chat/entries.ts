import { sanitize } from '../../../base/sanitize.js';
import type { ToolItem } from '../../../protocol/shapes.js';
import { linesOf, piecesOf } from '../../markdown/document.js';
import { pieceRows } from '../../markdown/rows.js';
import { mapped } from '../../paint/list.js';
import { cachedByWidth, clipRow, type Row, type Span } from '../../paint/row.js';
import type { Style } from '../../paint/theme.js';
import { wrap } from '../../paint/wrap.js';
import type { Entry, TextEntry } from '../../state/transcript.js';
import { callTrace, endingRow, verboseTrace } from '../../views/call.js';
import { layOutDiff } from '../../views/diff.js';
import { joinParts, textParts, whole, type Parts } from '../../views/feed.js';
import { hanging, keyHint } from '../../views/text.js';

const GUTTER = 2;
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
    return mapped(wrap(part, width - GUTTER), (words, row) => [index + row === 0 ? mark : INDENT, [words, style]]);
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
  const rows = wrap(meaning, width - indent.length).map((text, row): Row => [
    INDENT,
    isBeside && row === 0 ? [term, 'accent'] : [indent, 'plain'],
    [text, 'plain'],
  ]);
  return isBeside ? rows : [[INDENT, [term, 'accent']], ...rows];
}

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

/** A command of the user's own, with all of its output. */
const shellParts = cachedByWidth((call: ToolItem, width): Parts => {
  const command = markedParts(sanitize(call.summary), width, ['$ ', 'attention'], 'strong');
  const text = sanitize(call.output ?? '').trimEnd();
  const shown = text ? joinParts(command, markedParts(text, width, INDENT, 'plain')) : command;
  return call.state === 'succeeded' && text ? shown : joinParts(shown, whole([endingRow(call)]));
});

const plainParts = cachedByWidth(({ role, text }: TextEntry, width): Parts => {
  const look = LOOKS[role];
  if (look) return markedParts(withoutEmptyLines(text), width, look.mark, look.style);
  return textParts(text.trimEnd(), (part) => part.split('\n').flatMap((line) => outputLine(line, width - GUTTER)));
});

/** How every entry of the transcript becomes rows of the chat. Nothing is laid out until rows are asked for. */
export function entryParts(entry: Entry, width: number, isVerbose: boolean): Parts {
  if (entry.role === 'tool') {
    if (entry.by_user) return shellParts(entry, width);
    return { count: 1, rows: () => (isVerbose ? verboseTrace : callTrace)(entry, width) };
  }
  const { role } = entry;
  if (role === 'assistant' || role === 'reasoning') return replyParts(entry, width);
  if (role === 'diff') return { count: 1, rows: () => diffRows(entry, width), source: () => entry.text };
  return plainParts(entry, width);
}
