// What the model writes: replies in Markdown, and its thinking, dimmed.
import { clipRow, type Row, type Span } from '../../paint/row.js';
import { linesOf, piecesOf } from '../../markdown/document.js';
import { pieceRows } from '../../markdown/rows.js';
import type { TextEntry } from '../../state/transcript.js';
import type { Parts } from '../../views/feed.js';
import { keyHint } from '../../views/pane.js';

const INDENT: Span = ['  ', 'guide'];
const THINKING: Span = ['∴ ', 'muted'];

function dimmed(row: Row): Row {
  return row.map(([text, style]) => [text, style === 'guide' ? style : 'thinking']);
}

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
