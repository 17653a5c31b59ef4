import type { Cell } from 'neo-blessed/lib/widgets/screen.js';
import { isPlain } from '../cells/graphemes.js';
import { SECOND_HALF } from './canvas.js';

export function moveTo(row: number, column: number): string {
  return `\x1b[${row + 1};${column + 1}H`;
}

function drawRow(line: Cell[], shown: Cell[], row: number, styles: readonly string[]): string {
  const differs = (cell: Cell, column: number) => cell[0] !== shown[column]?.[0] || cell[1] !== shown[column][1];
  let first = line.findIndex(differs);
  if (first === -1) return '';
  if (line[first]?.[1] === SECOND_HALF) first--;
  let last = line.findLastIndex(differs);
  let output = moveTo(row, first);
  let current: number | undefined;
  for (let column = first; column <= last; column++) {
    const [style, grapheme] = line[column] ?? [0, ' '];
    shown[column] = [style, grapheme];
    if (grapheme === SECOND_HALF) continue;
    if (style !== current) output += styles[(current = style)];
    if (grapheme.length === 1 && isPlain(grapheme.charCodeAt(0))) {
      output += grapheme;
      continue;
    }
    // Terminals disagree about the width of the rest. Blank its cells in case it comes out narrower,
    // then set the column and redraw what follows in case it comes out wider.
    const cells = line[column + 1]?.[1] === SECOND_HALF ? 2 : 1;
    output += `\x1b[${cells}X${grapheme}\x1b[${column + cells + 1}G`;
    last = line.length - 1;
  }
  return output;
}

/** What to write so that the terminal has `lines`. Brings `shown` up to date. */
export function drawChanges(lines: Cell[][], shown: Cell[][], styles: readonly string[]): string {
  return lines.map((line, row) => drawRow(line, (shown[row] ??= []), row, styles)).join('');
}
