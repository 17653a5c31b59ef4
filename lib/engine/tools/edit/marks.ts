// We put marks into what the model reads, and it may copy them into what it writes. None may reach a file.
import { REPLACEMENT } from '../../../base/decode.js';
import { masksIn } from '../../../base/secrets/masks.js';
import type { SeenFiles } from '../../workspace/seen-files.js';

/** What a model means to put into a file. */
export interface Writing {
  path: string;
  /** Empty for a new file. */
  before: string;
  after: string;
  seenFiles?: Pick<SeenFiles, 'shown'>;
}

/** Returns the text to write, which it may have mended, or throws with the reason. */
type MarkCheck = (writing: Writing) => string;

/** Every kind of mark that a result can hold has its check here. Each gets the text that the one before returned. */
const CHECKS: MarkCheck[] = [refuseLineNumbers, refuseMasks, refuseNotes, refuseReplacementCharacters];

export function withoutMarks(writing: Writing): string {
  return CHECKS.reduce((after, check) => check({ ...writing, after }), writing.after);
}

/** Those that stand for a value of this very file have been turned back by now, by `EditPlan.unmask`. */
function refuseMasks({ before, after }: Writing): string {
  const mask = masksIn(after).find((found) => !before.includes(found));
  if (mask === undefined) return after;
  throw new Error(
    `${mask} is a mask for a secret, and turns back into it only where patch or write_file edit a file that holds it. ` +
      'Refer to the secret by its variable, leave its line as it is, or ask for it with show_secret.',
  );
}

const NOTES = new RegExp(
  [
    /\[… \d+ more characters\]/,
    /\[… \d+ (?:characters|bytes) omitted …\]/,
    /\[\.\.\. (?:omitted end of long line|\d+ more match(?:es)?)\]/,
    /\[Lines \d+-\d+(?: of \d+)?\. Continue with offset=\d+\.\]/,
    /first at line \d+; such bytes are read as \uFFFD/,
    /\[\d+ secrets? masked\. |\[withheld: a rule forbids/,
    /^\(empty file\)(?=\s*$)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

function refuseNotes({ before, after }: Writing): string {
  const note = after.match(NOTES)?.find((found) => !before.includes(found));
  if (note === undefined) return after;
  throw new Error(
    `"${note}" is a note in a result, not text of a file, and what it stands for would be lost. ` +
      'Use patch on just the text that you mean to change.',
  );
}

/** Within the file that has the invalid bytes, `encodeEdited` sees to this. */
function refuseReplacementCharacters({ before, after, seenFiles }: Writing): string {
  if (!after.includes(REPLACEMENT) || before.toWellFormed().includes(REPLACEMENT)) return after;
  for (const { text } of seenFiles?.shown() ?? []) {
    if (!text.includes(REPLACEMENT)) continue;
    throw new Error(
      `${REPLACEMENT} stood in a result for bytes that could not be read. Read their file in its own encoding, or copy it in the terminal.`,
    );
  }
  return after;
}

const NUMBERED = /^(\d+)\|(.*)$/s;
/** Of the numbered lines, this share must be known without its number. The model will have changed some. */
const ECHO_SHARE = 0.25;

/** Data can look the same. Line numbers are known by what follows them, or by matching their place in an old file. */
function refuseLineNumbers({ before, after, seenFiles }: Writing): string {
  if (!/^\d+\|/m.test(after)) return after;
  const old = new Set(before.split(/\r?\n/));
  const added = after.split(/\r?\n/).flatMap((line, index) => {
    const [, number, text = ''] = NUMBERED.exec(line) ?? [];
    return number && !old.has(line) ? [{ line, text, isInPlace: Number(number) === index + 1 }] : [];
  });
  const filled = added.filter(({ text }) => text.trim() !== '');
  if (filled.length === 0) return after;

  const unshown = new Set(filled.map(({ line }) => line));
  for (const { text, tool } of seenFiles?.shown() ?? [])
    if (tool === 'read_file') for (const line of text.split('\n')) unshown.delete(line);
  const echoes = filled.filter(({ line, text }) => old.has(text) || !unshown.has(line));
  const bars = new Set(added.map(({ text }) => text.split('|').length));
  const isTable = bars.size === 1 && !bars.has(1);
  const isNumberedAnew =
    before !== '' && !/^\d+\|/m.test(before) && !isTable && added.every(({ isInPlace }) => isInPlace);
  if (echoes.length < filled.length * ECHO_SHARE && !isNumberedAnew) return after;
  throw new Error(
    `Lines such as "${filled[0]?.line.slice(0, 60)}" begin with the line numbers of a read, which are not part of a file. ` +
      'Leave them out. If they really are its data, write it in the terminal.',
  );
}
