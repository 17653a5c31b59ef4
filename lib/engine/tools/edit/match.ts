// Finds lines that a model quoted not quite exactly. Only how text looks is forgiven, never what it says.
import { clipEnd } from '../../../base/clip.js';

const SHOWN_LINES = 12;
const SHOWN_LINE_LENGTH = 200;
const LISTED_PLACES = 10;

/** One character for another, so offsets stay the same. A kept byte becomes the mark that was shown for it. */
export function plainPunctuation(text: string): string {
  return text
    .toWellFormed()
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/[\u00a0\u2002-\u200a\u202f]/g, ' ');
}

const loosest = (line: string) => plainPunctuation(line.normalize()).trim().replace(/\s+/g, ' ');
const FROM_STRICT_TO_LOOSE = [(line: string) => line, (line: string) => plainPunctuation(line).trimEnd(), loosest];

/** Every index from `from` on at which `wanted` starts, by the strictest comparison that finds any. */
export function findLines(lines: string[], wanted: string[], from = 0): number[] {
  for (const normalize of FROM_STRICT_TO_LOOSE) {
    const have = lines.map(normalize);
    const want = wanted.map(normalize);
    const starts: number[] = [];
    for (let start = from; start + want.length <= have.length; start++) {
      const isSame = want.every((line, index) => have[start + index] === line);
      if (isSame && indentMap(wanted, lines.slice(start, start + want.length))) starts.push(start);
    }
    if (starts.length > 0) return starts;
  }
  return [];
}

/** Returns a function that indents a new line as the file would, given how `quoted` differs from `found`. */
export function reindenter(quoted: string[], found: string[]): (line: string) => string {
  const known = [...(indentMap(quoted, found) ?? [])].sort(([a], [b]) => a.length - b.length);
  const [shallowest, deepest] = [known[0], known.at(-1)];
  if (!shallowest || !deepest || known.every(([from, to]) => from === to)) return (line) => line;

  const unit = deepest[1][0] ?? deepest[0][0] ?? ' ';
  const [quotedSpan, foundSpan] = [deepest[0].length - shallowest[0].length, deepest[1].length - shallowest[1].length];
  const changesUnit = deepest[0] !== '' && deepest[1] !== '' && deepest[0][0] !== unit;
  const scale = quotedSpan > 0 ? foundSpan / quotedSpan : changesUnit ? deepest[1].length / deepest[0].length : 1;
  return (line) => {
    if (!line.trim()) return line;
    const indent = indentOf(line);
    const [from, to] = known.findLast(([candidate]) => candidate.length <= indent.length) ?? shallowest;
    const extra = Math.round((indent.length - from.length) * scale);
    const adjusted = extra < 0 ? to.slice(0, extra) : to + (to[0] ?? deepest[1][0] ?? indent[0] ?? unit).repeat(extra);
    return adjusted + line.slice(indent.length);
  };
}

/** Undefined if the two are nested differently, which in some languages makes them different programs. */
function indentMap(quoted: string[], found: string[]): Map<string, string> | undefined {
  const map = new Map<string, string>();
  for (const [index, line] of quoted.entries()) {
    if (!line.trim()) continue;
    const [from, to] = [indentOf(line), indentOf(found[index] ?? '')];
    if (map.get(from) === to) continue;
    for (const [otherFrom, otherTo] of map) {
      if (Math.sign(from.length - otherFrom.length) !== Math.sign(to.length - otherTo.length)) return undefined;
    }
    map.set(from, to);
  }
  return map;
}

function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

export function listLines<Place>(places: Place[], indexOf: (place: Place) => number): string {
  const numbers = places.slice(0, LISTED_PLACES).map((place) => indexOf(place) + 1);
  return numbers.join(', ') + (places.length > LISTED_PLACES ? ', …' : '');
}

/** Advice for when `wanted` is nowhere: the lines that come closest, from where they start to differ. */
export function describeClosest(lines: string[], wanted: string[]): string {
  const start = closestStart(lines.map(loosest), wanted.map(loosest));
  if (start === undefined) return 'Nothing like it is there. Read the file again.';
  const differing = wanted.findIndex((line, index) => loosest(line) !== loosest(lines[start + index] ?? ''));
  const first = start + Math.max(0, differing - SHOWN_LINES / 2);
  const shown = lines.slice(first, Math.min(first + SHOWN_LINES, start + wanted.length + 1));
  const numbered = shown.map((line, index) => `${first + index + 1}|${clipEnd(line, SHOWN_LINE_LENGTH)}`);
  return `The closest lines are:\n${numbered.join('\n')}`;
}

const MOST_PROBES = 5;
const LEAST_LIKENESS = 0.4;

/** Compares only the few longest lines, so that the time stays linear in the file. */
function closestStart(have: string[], want: string[]): number | undefined {
  const wordsOf = (line: string) =>
    line
      .slice(0, SHOWN_LINE_LENGTH)
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const probes = want
    .map((line, offset) => ({ offset, words: new Set(wordsOf(line)) }))
    .sort((a, b) => b.words.size - a.words.size)
    .slice(0, MOST_PROBES);
  const scores = new Float32Array(have.length);
  for (const [index, line] of have.entries()) {
    const words = wordsOf(line);
    for (const probe of probes) {
      const shared = Math.min(probe.words.size, words.filter((word) => probe.words.has(word)).length);
      const start = index - probe.offset;
      if (shared > 0 && start >= 0)
        scores[start] = (scores[start] ?? 0) + (2 * shared) / (words.length + probe.words.size);
    }
  }
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  return best >= LEAST_LIKENESS ? scores.indexOf(best) : undefined;
}

/** The offset at which each line starts, and one more for the end. */
export function lineOffsets(lines: string[]): number[] {
  const offsets = [0];
  let offset = 0;
  for (const line of lines) offsets.push((offset += line.length + 1));
  return offsets;
}
