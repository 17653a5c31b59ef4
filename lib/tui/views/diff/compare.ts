// Which removed line each added line replaces, and what differs between the two.
import { onDemand } from '../../markdown/on-demand.js';
import { commonEnds, type Entry, type ParsedDiff, type Range, type Run } from './parse.js';

/** A word, a stretch of spaces or of tabs, or any other character, as in a script that has no spaces. */
const TOKEN = /[\w\u00c0-\u052f]+| +|\t+|[^]/gu;
const ALIKE = 0.4;
// Beyond these a run is matched line by line, and a line by its common ends.
const MOST_COMPARISONS = 1600;
const MOST_COMPARED_TEXT = 12_000;
const MOST_WORD_EDITS = 60;

/** The entries of one row, side by side. */
export type Pair = readonly [removed: number | undefined, added: number | undefined];

const tokensOf = (line: string) => line.match(TOKEN) ?? [];

export function textOf({ text }: ParsedDiff, { start, end }: Entry): string {
  return text.slice(start, end);
}

function wordsIn(line: string): Set<string> {
  return new Set(tokensOf(line).filter((token) => token.trim() !== ''));
}

/** From 0 to 1, by the length of the words that both have. */
function likeness(one: Set<string>, other: Set<string>): number {
  let [shared, all] = [0, 0];
  for (const word of one) {
    all += word.length;
    if (other.has(word)) shared += 2 * word.length;
  }
  for (const word of other) all += word.length;
  return all === 0 ? 1 : shared / all;
}

/** Lines that are alike face each other, in order. Those between them fill up the rows. */
function align(diff: ParsedDiff, { start, middle, end }: Run): Pair[] {
  const words = diff.entries.slice(start, end).map((entry) => wordsIn(textOf(diff, entry)));
  const [rows, columns] = [middle - start, end - middle];
  const best = new Float64Array((rows + 1) * (columns + 1));
  const bestFrom = (row: number, column: number) => best[row * (columns + 1) + column] ?? 0;
  const gains = words.slice(0, rows).map((one) => words.slice(rows).map((other) => likeness(one, other)));
  function ifPaired(row: number, column: number): number {
    const gain = gains[row]?.[column] ?? 0;
    return gain < ALIKE ? -1 : gain + bestFrom(row + 1, column + 1);
  }
  for (let row = rows - 1; row >= 0; row--) {
    for (let column = columns - 1; column >= 0; column--) {
      const choices = [ifPaired(row, column), bestFrom(row + 1, column), bestFrom(row, column + 1)];
      best[row * (columns + 1) + column] = Math.max(...choices);
    }
  }
  const pairs: Pair[] = [];
  let [left, right] = [start, middle];
  function fillUpTo(removed: number, added: number): void {
    while (left < removed || right < added)
      pairs.push([left < removed ? left++ : undefined, right < added ? right++ : undefined]);
  }
  for (let row = 0, column = 0; row < rows && column < columns;) {
    if (ifPaired(row, column) === bestFrom(row, column)) {
      fillUpTo(start + row++, middle + column++);
      pairs.push([left++, right++]);
    } else if (bestFrom(row + 1, column) === bestFrom(row, column)) row++;
    else column++;
  }
  fillUpTo(middle, end);
  return pairs;
}

interface Alignment {
  length: number;
  at(row: number): Pair | undefined;
  rowOf(entry: number): number;
}

const alignments = new WeakMap<Run, Alignment>();

function lineByLine({ start, middle, end }: Run): Alignment {
  return {
    length: Math.max(middle - start, end - middle),
    at: (row) => [start + row < middle ? start + row : undefined, middle + row < end ? middle + row : undefined],
    rowOf: (entry) => entry - (entry < middle ? start : middle),
  };
}

export function alignmentOf(diff: ParsedDiff, run: Run): Alignment {
  let alignment = alignments.get(run);
  if (alignment) return alignment;
  const comparisons = (run.middle - run.start) * (run.end - run.middle);
  const size = (diff.entries[run.end - 1]?.end ?? 0) - (diff.entries[run.start]?.start ?? 0);
  if (comparisons <= 1 || comparisons > MOST_COMPARISONS || size > MOST_COMPARED_TEXT) alignment = lineByLine(run);
  else {
    const pairs = align(diff, run);
    const rowOf = (entry: number) => pairs.findIndex((pair) => pair.includes(entry));
    alignment = { length: pairs.length, at: (row) => pairs[row], rowOf };
  }
  alignments.set(run, alignment);
  return alignment;
}

export interface Difference {
  removed: Range[];
  added: Range[];
}

function byCommonEnds(before: string, after: string): Difference {
  const [head, tail] = commonEnds(before + after, [0, before.length], [before.length, before.length + after.length]);
  return { removed: [[head, before.length - tail]], added: [[head, after.length - tail]] };
}

/** One mark reads better than two with a space between them. */
function joinNear(line: string, ranges: Range[]): Range[] {
  const joined: Range[] = [];
  for (const [start, end] of ranges) {
    const last = joined.at(-1);
    if (last && /^ ?$/.test(line.slice(last[1], start))) joined[joined.length - 1] = [last[0], end];
    else joined.push([start, end]);
  }
  return joined;
}

/** Undefined for lines that have little in common, where marks would only be noise. */
export function differenceOf(before: string, after: string): Difference | undefined {
  const ends = byCommonEnds(before, after);
  const [[start, end] = [0, 0]] = ends.added;
  const isAlike = likeness(wordsIn(before), wordsIn(after)) >= ALIKE;
  if (!isAlike) return end - start < after.length / 2 && after.trim().length > 8 ? ends : undefined;
  const library = onDemand('diff', () => import('diff'));
  const changes = library?.diffArrays(tokensOf(before), tokensOf(after), { maxEditLength: MOST_WORD_EDITS });
  if (!changes) return ends;
  const [removed, added]: [Range[], Range[]] = [[], []];
  let [left, right] = [0, 0];
  for (const change of changes) {
    const { length } = change.value.join('');
    if (change.removed) removed.push([left, left + length]);
    if (change.added) added.push([right, right + length]);
    if (!change.added) left += length;
    if (!change.removed) right += length;
  }
  return { removed: joinNear(before, removed), added: joinNear(after, added) };
}

/** Words for a change that could otherwise not be seen. */
export function invisibleChange(before: string, after: string): string | undefined {
  const [hadReturn, hasReturn] = [before.endsWith('\r'), after.endsWith('\r')];
  const ending = hadReturn === hasReturn ? undefined : hadReturn ? 'CRLF → LF' : 'LF → CRLF';
  const [old, fresh] = [before.replace(/\r$/, ''), after.replace(/\r$/, '')];
  if (old === fresh || old.replace(/[ \t]/g, '') !== fresh.replace(/[ \t]/g, '')) return ending;
  const tabs = fresh.split('\t').length - old.split('\t').length;
  const spaces = fresh.split(' ').length - old.split(' ').length;
  let words = old.trimStart() === fresh.trimStart() ? 'indent only' : 'white space only';
  if (old.trimEnd() === fresh.trimEnd()) words = `trailing space ${fresh.length > old.length ? 'added' : 'removed'}`;
  if (tabs * spaces < 0) words = tabs < 0 ? 'tabs → spaces' : 'spaces → tabs';
  return ending ? `${words}, ${ending}` : words;
}
