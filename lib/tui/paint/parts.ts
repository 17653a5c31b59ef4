// Cuts long text into parts that can each be laid out alone. Finding one reads only the text around it.
import { previousBoundary } from './graphemes.js';
import type { List } from './list.js';

export const PART_LENGTH = 2000;

/** At the first line break from `from` on; in a line as long as a part, after a word or at least between characters. */
function cutAt(text: string, from: number): number {
  if (from === 0) return 0;
  const window = text.slice(from, from + PART_LENGTH);
  const lineEnd = window.indexOf('\n') + 1;
  if (!lineEnd && from + PART_LENGTH >= text.length) return text.length;
  const cut = lineEnd || window.indexOf(' ') + 1;
  // The first step back may start from the middle of a code point, and so misjudge what that is joined to.
  return cut ? from + cut : previousBoundary(text, previousBoundary(text, from + (PART_LENGTH >> 1)));
}

/** Each without the line feed that ends it. */
export function partsOf(text: string): List<string> {
  const most = Math.max(1, Math.ceil(text.length / PART_LENGTH));
  const length = most > 1 && cutAt(text, (most - 1) * PART_LENGTH) === text.length ? most - 1 : most;
  return {
    length,
    at(index) {
      if (index >= length) return undefined;
      return text.slice(cutAt(text, index * PART_LENGTH), cutAt(text, (index + 1) * PART_LENGTH)).replace(/\n$/, '');
    },
  };
}
