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

/** The text with `mark` in place of each. */
export function replaced(text: string, found: Found[], mark: string): string {
  let result = '';
  let done = 0;
  for (const { start, end } of merged(found)) {
    result += text.slice(done, start) + mark;
    done = end;
  }
  return result + text.slice(done);
}

/** A mask never spans lines, so that line numbers stay true. */
export function lineByLine(text: string, start: number, end: number): Found[] {
  return [...text.slice(start, end).matchAll(/\S(?:.*\S)?/g)].map(({ 0: piece, index }) => ({
    start: start + index,
    end: start + index + piece.length,
  }));
}
