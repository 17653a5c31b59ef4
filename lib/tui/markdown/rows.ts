// How a piece looks. Only pieces in view get here.
import { clipRow, type Row, type Span } from '../paint/row.js';
import { wrapRow } from '../paint/wrap.js';
import type { TextEntry } from '../state/transcript.js';
import type { Piece } from './blocks.js';
import { linesOf } from './document.js';
import { librariesLoaded } from './on-demand.js';
import { codeLines, inlineLines, wrapLines } from './spans.js';
import { tableRows } from './table.js';

// More than any screen shows at once.
const MAX_REMEMBERED = 400;
const HEADING_STYLES = ['heading', 'heading', 'strong'] as const;

function codeRows(lines: readonly string[], { language, head, goesOn }: Piece, width: number): Row[] {
  const body = codeLines(lines, language).flatMap((line) => {
    // One cell is left for a space at the break, which code must not lose.
    return wrapRow(line, width - 3).map((row, index): Row => [[index === 0 ? '│ ' : '┆ ', 'guide'], ...row]);
  });
  const top: Row[] = head ? [] : [[[`╭─ ${language ?? ''}`, 'guide']]];
  const bottom: Row[] = goesOn ? [] : [[['╰─', 'guide']]];
  return [...top, ...body, ...bottom];
}

function bodyRows(entry: TextEntry, piece: Piece, width: number): Row[] {
  const lines = linesOf(entry, piece);
  switch (piece.kind) {
    case 'text':
      return wrapLines(inlineLines(lines.join('\n'), 'plain'), width);
    case 'verbatim':
      return wrapLines(codeLines(lines), width);
    case 'heading': {
      const style = HEADING_STYLES[(piece.level ?? 1) - 1] ?? 'strongEmphasis';
      const rows = wrapLines(inlineLines(lines.join('\n').replace(/ #+$/, ''), style), width);
      return piece.level === 1 ? [...rows, [['━'.repeat(width), 'guide']]] : rows;
    }
    case 'rule':
      return [[['─'.repeat(width), 'guide']]];
    case 'code':
      return codeRows(lines, piece, width);
    case 'table':
      return tableRows(lines, piece.head && linesOf(entry, piece.head), width);
  }
}

function layOutPiece(entry: TextEntry, piece: Piece, width: number): Row[] {
  // Deep nesting gives way to the text.
  const cut = Math.max(0, piece.hang.length - (width >> 1));
  const [lead, hang] = [piece.lead.slice(cut), piece.hang.slice(cut)];
  const hanging: Span = [hang, 'guide'];
  const leading: Span = lead === hang ? hanging : [lead, 'muted'];
  const rows = bodyRows(entry, piece, Math.max(1, width - hang.length)).map((row, index) => {
    return clipRow([index === 0 ? leading : hanging, ...row], width);
  });
  return piece.gap === undefined ? rows : [clipRow([[piece.gap.slice(cut).trimEnd(), 'guide']], width), ...rows];
}

const remembered = new Map<Piece, { width: number; libraries: number; rows: Row[] }>();

export function pieceRows(entry: TextEntry, piece: Piece, width: number): Row[] {
  const libraries = librariesLoaded();
  const known = remembered.get(piece);
  if (known?.width === width && known.libraries === libraries) return known.rows;
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  const rows = layOutPiece(entry, piece, width);
  remembered.set(piece, { width, libraries, rows });
  return rows;
}
