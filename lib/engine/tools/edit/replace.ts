import { spliceKeepingEndings, toLf } from './line-endings.js';
import { changeBetween, type Splice } from '../../../base/splice.js';
import { describeClosest, findLines, lineOffsets, listLines, plainPunctuation, reindenter } from './match.js';

export interface Replacement {
  text: string;
  count: number;
  isExact: boolean;
}

/** Throws, with advice for another try, unless `oldText` is in exactly one place or `replaceAll` is set. */
export function replaceText(original: string, oldText: string, newText: string, replaceAll: boolean): Replacement {
  // Carriage returns that the model quotes rightly are part of what it means to change.
  const isLiteral = oldText.includes('\r') && original.includes(oldText);
  const text = isLiteral ? original : toLf(original);
  const wanted = isLiteral ? oldText : toLf(oldText);
  const replacement = wanted === oldText ? newText : toLf(newText);

  const exact = occurrences(text, wanted).map((start) => ({ start, end: start + wanted.length, text: replacement }));
  const matches = exact.length > 0 ? exact : looseMatches(text, wanted, toLf(replacement));
  if (matches.length === 0) throw new Error(describeMiss(text, wanted, replacement));
  if (matches.length > 1 && !replaceAll) {
    const offsets = lineOffsets(text.split('\n'));
    const lines = listLines(matches, ({ start }) => offsets.findLastIndex((offset) => offset <= start));
    throw new Error(
      `old_string matches ${matches.length} places (lines ${lines}). ` +
        'Add surrounding lines to single one out, or set replace_all.',
    );
  }

  const splices = withoutOverlaps(matches);
  return {
    text: isLiteral ? original.split(oldText).join(newText) : spliceKeepingEndings(original, splices),
    count: splices.length,
    isExact: exact.length > 0,
  };
}

/** Overlapping ones too: they make a match just as ambiguous. */
function occurrences(text: string, wanted: string): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) starts.push(at);
  return starts;
}

function withoutOverlaps(matches: Splice[]): Splice[] {
  const kept: Splice[] = [];
  for (const match of matches) if (match.start >= (kept.at(-1)?.end ?? 0)) kept.push(match);
  return kept;
}

function looseMatches(text: string, wanted: string, replacement: string): Splice[] {
  if (!wanted.trim()) return [];
  const byPunctuation = occurrences(plainPunctuation(text), plainPunctuation(wanted));
  if (byPunctuation.length > 0) return byPunctuation.map((start) => changedPart(start, wanted, replacement));

  const takesNewline = wanted.endsWith('\n');
  const lines = text.split('\n');
  const offsets = lineOffsets(lines);
  const quoted = (takesNewline ? wanted.slice(0, -1) : wanted).split('\n');
  return findLines(lines, quoted).map((first) => {
    const found = lines.slice(first, first + quoted.length);
    const start = offsets[first] ?? 0;
    const end = start + found.join('\n').length + Number(takesNewline);
    const fitted = fitLines(quoted, found, replacement.split('\n')).join('\n');
    return end > text.length
      ? { start, end: text.length, text: fitted.replace(/\n$/, '') }
      : { start, end, text: fitted };
  });
}

/** Narrows a replacement to what differs, so that the file's own quotes and dashes around it stay. */
function changedPart(start: number, wanted: string, replacement: string): Splice {
  const change = changeBetween(wanted, replacement);
  return { start: start + change.start, end: start + change.end, text: change.text };
}

/** Lines that the model only repeated stay as the file has them; the others take the file's indentation. */
function fitLines(quoted: string[], found: string[], replacement: string[]): string[] {
  const reindent = reindenter(quoted, found);
  let next = 0;
  return replacement.map((line, index) => {
    const isLeftOver = line === '' && index === replacement.length - 1;
    const same = isLeftOver || (!line.trim() && quoted[next] !== line) ? -1 : quoted.indexOf(line, next);
    if (same < 0) return reindent(line);
    next = same + 1;
    return found[same] ?? line;
  });
}

function describeMiss(text: string, wanted: string, replacement: string): string {
  const quoted = wanted.replace(/\n$/, '').split('\n');
  if (quoted.every((line) => /^\s*\d+\|/.test(line))) return 'old_string was not found. Leave out the line numbers.';
  const isDone = replacement.trim().length >= 20 && text.includes(replacement);
  const hint = isDone ? ', but new_string is there, so this edit may be done already' : '';
  return `old_string was not found${hint}. ${describeClosest(text.split('\n'), quoted)}`;
}
