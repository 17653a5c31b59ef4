// Models read and write LF. Files keep whatever they have.
import type { Splice } from '../../../base/splice.js';

/** As Excel and older programs on the Mac write. Beside a line feed, a lone carriage return ends no line. */
export function endsLinesWithCr(text: string): boolean {
  return !text.includes('\n') && text.includes('\r');
}

/** Each line with its ending. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function toLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/**
 * Gives the LF lines of `replacement` the endings of the text that they replace: a line that stays keeps its own, and
 * a new one takes that of the line in whose place it stands. `fallback` serves if `original` has no line ending.
 */
export function keepLineEndings(original: string, replacement: string, fallback: string): string {
  const endings = original.match(/\r?\n/g) ?? [];
  if (new Set(endings).size <= 1) return replacement.replace(/\r?\n/g, orExplicit(endings[0] ?? fallback));

  const old = toLf(original).split('\n');
  const now = replacement.split('\n');
  let suffix = 0;
  while (suffix < Math.min(old.length, now.length) && old.at(-1 - suffix) === now.at(-1 - suffix)) suffix++;
  let next = 0;
  return now
    .map((line, index) => {
      if (index === now.length - 1) return line;
      const fromEnd = now.length - index;
      const same = fromEnd <= suffix ? old.length - fromEnd : findNearby(old, line, next);
      if (same !== undefined) next = same + 1;
      const place = same ?? (old.length === now.length ? index : next);
      return line + (line.endsWith('\r') ? '\n' : (endings[place] ?? endings.at(-1)));
    })
    .join('');
}

const LOOK_AHEAD = 200;

function findNearby(lines: string[], line: string, from: number): number | undefined {
  const found = lines.slice(from, from + LOOK_AHEAD).indexOf(line);
  return found < 0 ? undefined : from + found;
}

/** A CRLF that the model spelt out is meant. */
function orExplicit(ending: string): (given: string) => string {
  return (given) => (given === '\r\n' ? given : ending);
}

/** Applies splices, whose ascending offsets refer to `toLf(original)`, and leaves every other character as it is. */
export function spliceKeepingEndings(original: string, splices: Splice[]): string {
  let carriageReturns = 0;
  let nextCrlf = original.indexOf('\r\n');
  const toOriginal = (offset: number) => {
    while (nextCrlf >= 0 && nextCrlf < offset + carriageReturns) {
      carriageReturns++;
      nextCrlf = original.indexOf('\r\n', nextCrlf + 2);
    }
    return offset + carriageReturns;
  };

  const lastNewline = original.lastIndexOf('\n');
  let newline = -1;
  let result = '';
  let done = 0;
  for (const splice of splices) {
    const start = toOriginal(splice.start);
    const end = toOriginal(splice.end);
    if (newline < end) newline = end > lastNewline ? lastNewline : original.indexOf('\n', end);
    const surrounding = original[newline - 1] === '\r' ? '\r\n' : '\n';
    result += original.slice(done, start) + keepLineEndings(original.slice(start, end), splice.text, surrounding);
    done = end;
  }
  return result + original.slice(done);
}
