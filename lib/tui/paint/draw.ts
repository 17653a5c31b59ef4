import type { Cell } from 'neo-blessed/lib/widgets/screen.js';
import { isPlain } from '../cells/graphemes.js';
import { SECOND_HALF } from './canvas.js';

const SHORT_GAP = 8;

export function moveTo(row: number, column: number): string {
  return `\x1b[${row + 1};${column + 1}H`;
}

function isShown(line: Cell[], shown: Cell[]): boolean {
  for (let column = 0; column < line.length; column++) {
    const cell = line[column];
    const old = shown[column];
    if (cell?.[0] !== old?.[0] || cell?.[1] !== old?.[1]) return false;
  }
  return true;
}

function drawRow(line: Cell[], shown: Cell[], row: number, styles: readonly string[]): string {
  if (isShown(line, shown)) return '';
  const differs = (cell: Cell, column: number) => cell[0] !== shown[column]?.[0] || cell[1] !== shown[column][1];
  const isStale = line.map(differs);
  let output = '';
  let current: number | undefined;
  /** Where the cursor is, once it is on this row. */
  let at: number | undefined;
  for (let column = 0; column < line.length; column++) {
    const isWide = line[column + 1]?.[1] === SECOND_HALF;
    if (!isStale[column] && !(isWide && isStale[column + 1])) {
      // Writing a short gap again is cheaper than jumping it.
      if (at !== column || !isStale.slice(column, column + SHORT_GAP).includes(true)) continue;
    }
    if (at !== column) output += moveTo(row, column);
    at = column + 1;
    // This runs for each cell, so it makes no new arrays.
    const style = line[column]?.[0] ?? 0;
    const grapheme = line[column]?.[1] ?? ' ';
    const old = (shown[column] ??= [style, grapheme]);
    old[0] = style;
    old[1] = grapheme;
    if (grapheme === SECOND_HALF) continue;
    if (style !== current) output += styles[(current = style)];
    if (grapheme.length === 1 && isPlain(grapheme.charCodeAt(0))) {
      output += grapheme;
      continue;
    }
    // Terminals disagree about the width of the rest. Blank its cells in case it comes out narrower,
    // then set the column and redraw what follows in case it comes out wider.
    const cells = isWide ? 2 : 1;
    output += `\x1b[${cells}X${grapheme}\x1b[${column + cells + 1}G`;
    isStale.fill(true, column);
  }
  return output;
}

/** What to write so that the terminal has `lines`. Brings `shown` up to date. */
export function drawChanges(lines: Cell[][], shown: Cell[][], styles: readonly string[]): string {
  return lines.map((line, row) => drawRow(line, (shown[row] ??= []), row, styles)).join('');
}
