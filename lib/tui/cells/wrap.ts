import { cellsOf, nextBoundary } from './graphemes.js';

/**
 * Where each row of wrapped text starts, from the row at `from`. Every character is in exactly one row.
 * Rows break after a space where there is one, and that space may hang one cell past `width`.
 */
export function rowStarts(text: string, width: number, from = 0): number[] {
  const starts = [from];
  let start = from;
  let afterSpace = from;
  let used = 0;
  let inIndent = true;
  for (let index = from; index < text.length;) {
    const character = text[index];
    const end = character === '\n' ? index + 1 : nextBoundary(text, index);
    if (character !== '\n') {
      const isSpace = character === ' ' && end === index + 1;
      used += cellsOf(text, index, end);
      inIndent &&= isSpace;
      if (used <= width + (isSpace ? 1 : 0) || index === start) {
        if (isSpace && !inIndent) afterSpace = end;
        index = end;
        continue;
      }
    }
    if (character === '\n') index = end;
    else if (afterSpace > start) index = afterSpace;
    starts.push(index);
    start = afterSpace = index;
    used = 0;
    inIndent = true;
  }
  return starts;
}

/** The text of one row, without its line feed. */
export function rowText(text: string, starts: readonly number[], row: number): string {
  const slice = text.slice(starts[row], starts[row + 1]);
  return slice.endsWith('\n') ? slice.slice(0, -1) : slice;
}

export function wrap(text: string, width: number): string[] {
  const starts = rowStarts(text, width);
  return starts.map((_, row) => rowText(text, starts, row));
}
