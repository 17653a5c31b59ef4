import type { Cell } from 'neo-blessed/lib/widgets/screen.js';
import { isPlain } from './graphemes.js';
import { SECOND_HALF } from './cells.js';

const SHORT_GAP = 8;

export function moveTo(row: number, column: number): string {
  return `\x1b[${row + 1};${column + 1}H`;
}

function looksAlike(one: Cell | undefined, other: Cell | undefined): boolean {
  return one?.[0] === other?.[0] && one?.[1] === other?.[1];
}

/** The first column from `start` on that the terminal does not have, or the length of the line. */
function nextChange(line: Cell[], shown: Cell[], start: number): number {
  const { length } = line;
  let column = start;
  while (column < length && (line[column] === shown[column] || looksAlike(line[column], shown[column]))) column++;
  // A wide grapheme is written whole.
  return column > start && line[column]?.[1] === SECOND_HALF ? column - 1 : column;
}

function drawRow(line: Cell[], shown: Cell[], row: number, styles: readonly string[]): string {
  let output = '';
  let current: number | undefined;
  let change = nextChange(line, shown, 0);
  let redrawsRest = false;
  for (let column = -Infinity; change < line.length;) {
    // Writing a short gap again is cheaper than jumping it.
    if (change - column >= SHORT_GAP) output += moveTo(row, (column = change));
    const cell = line[column];
    if (!cell) break;
    const style = cell[0];
    const grapheme = cell[1];
    const start = column++;
    if (style !== current) output += styles[(current = style)];
    if (grapheme.length === 1 && isPlain(grapheme.charCodeAt(0))) {
      while (line[column] === cell && (redrawsRest || shown[column] !== cell)) column++;
      output += column - start === 1 ? grapheme : grapheme.repeat(column - start);
    } else if (grapheme !== SECOND_HALF) {
      // Terminals disagree about the width of the rest. Blank its cells in case it comes out narrower,
      // then set the column and redraw what follows in case it comes out wider.
      if (line[column]?.[1] === SECOND_HALF) column++;
      output += `\x1b[${column - start}X${grapheme}\x1b[${column + 1}G`;
      redrawsRest = true;
    }
    if (column > change) change = redrawsRest ? column : nextChange(line, shown, column);
  }
  return output;
}

/** What to write so that the terminal has `lines`. Brings `shown` up to date. */
export function drawChanges(lines: Cell[][], shown: Cell[][], styles: readonly string[]): string {
  let output = '';
  lines.forEach((line, row) => {
    const changes = drawRow(line, shown[row] ?? [], row, styles);
    if (changes) shown[row] = line.slice();
    output += changes;
  });
  return output;
}
