import { spliceKeepingEndings, toLf } from './line-endings.js';
import type { Splice } from '../../../base/splice.js';
import { describeClosest, findLines, lineOffsets, listLines, reindenter } from './match.js';
import type { Hunk } from './v4a-parse.js';

/** Hunks apply in order, each after the one before. */
export function applyHunks(original: string, hunks: Hunk[]): string {
  // With every line ended alike, the last needs no special care.
  const lacksFinalNewline = original !== '' && !original.endsWith('\n');
  const ended = lacksFinalNewline ? original + (original.match(/\r?\n/g)?.at(-1) ?? '\n') : original;
  const lines = toLf(ended).split('\n').slice(0, -1);
  const offsets = lineOffsets(lines);

  const splices: Splice[] = [];
  let next = 0;
  for (const [index, hunk] of hunks.entries()) {
    const quoted = hunk.lines.filter(({ sign }) => sign !== '+').map(({ text }) => text);
    const first = locate(lines, quoted, hunk, next, `hunk ${index + 1}`);
    const reindent = reindenter(quoted, lines.slice(first, first + quoted.length));
    let text = '';
    next = first;
    for (const line of hunk.lines) {
      if (line.sign === '+') text += `${reindent(line.text)}\n`;
      else if (line.sign === ' ') text += `${lines[next++]}\n`;
      else next++;
    }
    splices.push({ start: offsets[first] ?? 0, end: offsets[next] ?? 0, text });
  }
  const result = spliceKeepingEndings(ended, splices);
  return lacksFinalNewline ? result.replace(/\r?\n$/, '') : result;
}

function locate(lines: string[], quoted: string[], { anchors, isAtEnd }: Hunk, after: number, name: string): number {
  let anchorLine: number | undefined;
  for (const anchor of anchors) {
    const from = anchorLine === undefined ? 0 : anchorLine + 1;
    anchorLine = findAnchor(lines, anchor, Math.max(from, after)) ?? findAnchor(lines, anchor, from) ?? anchorLine;
  }

  if (quoted.length === 0) {
    if (isAtEnd || anchors.length === 0) return lines.length;
    if (anchorLine === undefined) throw new Error(`the @@ line of ${name} was not found. Add context lines.`);
    return Math.max(after, anchorLine + 1);
  }

  const from = Math.max(after, isAtEnd ? lines.length - quoted.length : (anchorLine ?? 0));
  const anchored = findLines(lines, quoted, from);
  if (anchorLine !== undefined && anchored[0] !== undefined) return anchored[0];
  const starts = anchored.length > 0 ? anchored : findLines(lines, quoted, after);
  if (starts[0] === undefined) {
    const isEarlier = findLines(lines, quoted).length > 0;
    const advice = isEarlier
      ? 'Hunks must follow the order of the file and not overlap.'
      : describeClosest(lines, quoted);
    throw new Error(`${name} was not found. ${advice}`);
  }
  if (starts.length > 1) {
    const places = listLines(starts, (start) => start);
    throw new Error(`${name} matches ${starts.length} places (lines ${places}). Add context lines or an @@ line.`);
  }
  return starts[0];
}

function findAnchor(lines: string[], anchor: string, from: number): number | undefined {
  const whole = lines.findIndex((line, index) => index >= from && line.trim() === anchor);
  const found = whole >= 0 ? whole : lines.findIndex((line, index) => index >= from && line.includes(anchor));
  return found < 0 ? undefined : found;
}
