/** Where a secret stands in a text. */
export interface Found {
  start: number;
  end: number;
}

/** In order, with those that overlap joined. */
export function merged(found: Found[]): Found[] {
  const joined: Found[] = [];
  for (const { start, end } of found.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

/** A mask never spans lines, so that line numbers stay true. */
export function lineByLine(text: string, start: number, end: number): Found[] {
  return [...text.slice(start, end).matchAll(/\S(?:.*\S)?/g)].map(({ 0: piece, index }) => ({
    start: start + index,
    end: start + index + piece.length,
  }));
}
