import type { Cell } from 'neo-blessed/lib/widgets/screen.js';

/** What the second cell of a wide grapheme holds. */
export const SECOND_HALF = '';

const plainCells: Cell[][] = [];

/** For a character that `isPlain`. There are few, so each cell is made once, and lines mostly compare by identity. */
export function plainCell(style: number, code: number): Cell {
  return ((plainCells[style] ??= [])[code] ??= [style, String.fromCharCode(code)]);
}

export const BLANK = plainCell(0, 0x20);
