// The body of a private key, line by line, however its lines are quoted: numbered, in a diff, in a search or in JSON.
import type { Found } from './found.js';

const ARMOUR = /-----(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const LONGEST_KEY = 20_000;
const MOST_HEADER_LINES = 5;
const SHORTEST_FULL_LINE = 16;

/** A line's one word, after a file's name, a line number, a diff's sign or a quote. */
const BODY =
  /^((?:\S{0,200}[:|]|\S{0,200}-\d{1,9}-|\d{1,9}-| *\d{1,9}\t)?[-+<>#*\s"'`]{0,40})(?![-+])([\w+/=-]+)[\s"'`,+\\;)]{0,40}$/;
const HEADER = /(?:Proc-Type|DEK-Info|Version|Comment): |^[\W\d]*$|[:|-]$/;

export function findPrivateKeys(text: string): Found[] {
  if (!text.includes('PRIVATE KEY')) return [];
  const marks = [...text.matchAll(ARMOUR)];
  return marks.flatMap(({ 0: mark, 1: side, index }, at) => {
    const [before, after] = [marks[at - 1], marks[at + 1]];
    if (side === 'BEGIN') {
      const start = index + mark.length;
      return bodyIn(linesOf(text, start, Math.min(after?.index ?? text.length, start + LONGEST_KEY)));
    }
    // The beginning may have been cut off.
    const start = Math.max(before ? before.index + before[0].length : 0, index - LONGEST_KEY);
    return bodyIn(linesOf(text, start, index).reverse(), true);
  });
}

interface Line {
  start: number;
  text: string;
}

function linesOf(text: string, start: number, end: number): Line[] {
  // Blanked, so that each offset stays. A shell joins a key's lines with spaces where it is not quoted.
  const plain = text
    .slice(start, end)
    .replace(/\\{1,8}[rn]|(?<=^|[\w+/=]{32}) (?=[\w+/])/g, (gap) => '\n'.repeat(gap.length));
  return [...plain.matchAll(/.+/g)].map((line) => ({ start: start + line.index, text: line[0] }));
}

function bodyIn(lines: Line[], isBackwards = false): Found[] {
  const found: Found[] = [];
  for (const [index, line] of lines.entries()) {
    const [, prefix = '', word = ''] = BODY.exec(line.text) ?? [];
    // Between the strings of a key that code joins.
    if (/^[\s+,]{0,40}["'`][\s"'`+,]{0,40}$/.test(line.text)) continue;
    const start = line.start + prefix.length;
    const isShort = word.length < SHORTEST_FULL_LINE;
    if (word && (!isShort || found.length > 0 || isBackwards)) found.push({ start, end: start + word.length });
    else if (found.length > 0 || index >= MOST_HEADER_LINES || !HEADER.test(line.text)) break;
    // Only the last line is short.
    if (isShort && found.length > (isBackwards ? 1 : 0)) {
      if (isBackwards) found.pop();
      break;
    }
  }
  return found.some(({ start, end }) => end - start >= SHORTEST_FULL_LINE) ? found : [];
}
