// Writes panes into blessed's cell buffer. Its own content handling would obey tags and escapes, and misplaces emoji.
import type Box from 'neo-blessed/lib/widgets/box.js';
import type { Cell } from 'neo-blessed/lib/widgets/screen.js';
import { BLANK, plainCell, SECOND_HALF } from './cells.js';
import { cellsOf, isPlain, nextBoundary } from './graphemes.js';
import type { Border, Pane } from './pane.js';
import { clipRow, rowWidth, type Row } from './row.js';
import { STYLES, type Style } from './theme.js';

const CONTROL = /[\x00-\x1f\x7f-\x9f\u2028\u2029]/;
const NO_BORDER = { ileft: 0, itop: 0, iwidth: 0, iheight: 0 };

/** A terminal would add a mark that has no letter to the cell before, and leave it there when this one changes. */
function withBase(grapheme: string): string {
  return /^[\p{Mn}\p{Me}\p{Join_Control}]/u.test(grapheme) ? ` ${grapheme}` : grapheme;
}

/** Fills exactly `width` cells, as far as the line has them. */
function putRow(line: Cell[], left: number, width: number, row: Row): void {
  const right = Math.min(left + width, line.length);
  let column = left;
  spans: for (const span of row) {
    const text = span[0];
    const style = STYLES.indexOf(span[1]);
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = nextBoundary(text, start);
      const code = text.charCodeAt(start);
      if (end === start + 1 && column < right && isPlain(code)) {
        line[column++] = plainCell(style, code);
        continue;
      }
      const cells = cellsOf(text, start, end);
      if (column + cells > right) break spans;
      const grapheme = text.slice(start, end);
      // Views hand over clean text. Should one ever fail to, the terminal still gets no control character.
      const isBlank = CONTROL.test(grapheme);
      line[column++] = [style, isBlank ? ' ' : cells === 1 ? withBase(grapheme) : grapheme];
      for (let n = 1; n < cells; n++) line[column++] = [style, isBlank ? ' ' : SECOND_HALF];
    }
  }
  if (column < right) line.fill(BLANK, column, right);
}

function edge(corners: string, style: Style, width: number, start: Row = [], end: Row = []): Row {
  const padded = (label: Row, room: number): Row => {
    return label.length === 0 || room < 4 ? [] : [[' ', 'plain'], ...clipRow(label, room - 2), [' ', 'plain']];
  };
  const last = padded(end, width - 4);
  const first = padded(start, width - 4 - rowWidth(last));
  const rule = '─'.repeat(Math.max(0, width - 4 - rowWidth(first) - rowWidth(last)));
  return [[`${corners[0]}─`, style], ...first, [rule, style], ...last, [`─${corners[1]}`, style]];
}

function borderRow(border: Border, row: number, width: number, height: number): Row {
  if (row === 0) return edge('╭╮', border.style, width, border.topLeft, border.topRight);
  if (row === height - 1) return edge('╰╯', border.style, width, border.bottomLeft, border.bottomRight);
  return [['│', border.style]];
}

export function paintPane(lines: Cell[][], box: Box, { border, rows }: Pane): void {
  const { aleft, atop, width, height } = box;
  const { ileft, itop, iwidth, iheight } = border ? box : NO_BORDER;
  for (let row = 0; row < height; row++) {
    const line = lines[atop + row];
    if (!line) continue;
    if (border) putRow(line, aleft, width, borderRow(border, row, width, height));
    const hasSides = border && row > 0 && row < height - 1;
    if (hasSides) putRow(line, aleft + width - 1, 1, [['│', border.style]]);
    const isInside = row >= itop && row - itop < height - iheight;
    if (isInside) putRow(line, aleft + ileft, width - iwidth, rows[row - itop] ?? []);
  }
}

/** Replaces what every cell of the box holds. */
export function convertCells(lines: Cell[][], box: Box, convert: (grapheme: string) => string): void {
  for (const line of lines.slice(box.atop, box.atop + box.height)) {
    line.slice(box.aleft, box.aleft + box.width).forEach((cell, index) => {
      const converted = convert(cell[1]);
      if (converted !== cell[1]) line[box.aleft + index] = [cell[0], converted];
    });
  }
}
