import { cellsOf, nextBoundary } from './graphemes.js';
import type { Row, Span } from './row.js';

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

/** Wraps one line of several styles. */
export function wrapRow(line: Row, width: number): Row[] {
  let [index, offset] = [0, 0];
  return wrap(line.map(([text]) => text).join(''), width).map(({ length }) => {
    const row: Span[] = [];
    for (let wanted = length, span; wanted > 0 && (span = line[index]);) {
      const part = span[0].slice(offset, offset + wanted);
      if (part) row.push([part, span[1]]);
      wanted -= part.length;
      offset += part.length;
      if (offset === span[0].length) [index, offset] = [index + 1, 0];
    }
    return row;
  });
}

const UNBROKEN: Span = ['', 'unbroken'];

/** Like `wrapRow`, but a word that is too long for a row, such as an address, is copied whole. */
export function wrapWords(line: Row, width: number): Row[] {
  return wrapRow(line, width).map((row, index, { length }) => {
    return index < length - 1 && !row.at(-1)?.[0].endsWith(' ') ? [...row, UNBROKEN] : row;
  });
}
