// Lays out a unified diff: a heading for each file, and the old and new number of each line.
import { reveal } from '../../base/sanitize.js';
import type { Row, Span } from '../paint/row.js';
import { wrap, wrapRow } from '../paint/wrap.js';
import type { Style } from '../paint/theme.js';

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
// It says nothing that the two lines after it do not.
const GIT_PREAMBLE = /^diff --git .*\n(?:(?:index|new file mode|deleted file mode) .*\n)*(?=--- )/gm;
const NO_FILE = '/dev/null';

export interface DiffLayout {
  /** `hunk` counts from 0 through the whole diff. */
  lines: { row: Row; hunk?: number }[];
  /** Where each hunk starts in `lines`. */
  hunkStarts: number[];
  files: string[];
}

/** For a line of a unified diff, from its first hunk on. */
export function diffStyle(line: string): Style {
  if (line.startsWith('+')) return 'good';
  if (line.startsWith('-')) return 'bad';
  return line.startsWith('@@') || line.startsWith('\\') ? 'muted' : 'plain';
}

export function isFileHeader(line: string): boolean {
  return /^(--- a?|\+\+\+ b?)\//.test(line);
}

function fileName(header: string): string {
  return header.slice(4).replace(/^[ab]\/|\t$/g, '');
}

function fileHeading(before: string, after: string): Row {
  if (after === NO_FILE)
    return [
      [before, 'strong'],
      [' deleted', 'danger'],
    ];
  if (before === NO_FILE)
    return [
      [after, 'strong'],
      [' new file', 'good'],
    ];
  return [[before === after ? after : `${before} → ${after}`, 'strong']];
}

function rangesOf(line: string) {
  const match = HUNK_HEADER.exec(line);
  if (!match) return undefined;
  const [, old, oldLeft = '1', fresh, freshLeft = '1'] = match;
  return { old: Number(old), oldLeft: Number(oldLeft), fresh: Number(fresh), freshLeft: Number(freshLeft) };
}

function digitsNeeded(source: readonly string[]): number {
  const highest = source.reduce((most, line) => {
    const at = rangesOf(line);
    return at ? Math.max(most, at.old + at.oldLeft - 1, at.fresh + at.freshLeft - 1) : most;
  }, 0);
  return String(highest).length;
}

function numberedRows(line: string, numbers: string, width: number): Row[] {
  const style = diffStyle(line);
  return wrap(line.slice(1), Math.max(1, width - numbers.length - 2)).map((text, row): Row => {
    const gutter: Span = [row === 0 ? numbers : ' '.repeat(numbers.length), 'muted'];
    return [gutter, row === 0 ? [`${line[0]} `, style] : ['↪ ', 'muted'], [text, style]];
  });
}

/**
 * A hunk's own counts say where it ends, so a changed line can never pass for a heading. Text around the diff is kept.
 * With `headsHunks` every hunk starts with a row of its own; otherwise only a gap within a file is marked.
 */
export function layOutDiff(diff: string, width: number, headsHunks = false): DiffLayout {
  const source = reveal(diff.replace(/\n$/, '')).replace(GIT_PREAMBLE, '').split('\n');
  const digits = digitsNeeded(source);
  const cell = (value: number | '') => `${String(value).padStart(digits)} `;
  const { lines, hunkStarts, files }: DiffLayout = { lines: [], hunkStarts: [], files: [] };
  const add = (rows: readonly Row[], hunk?: number) => rows.forEach((row) => lines.push({ row, hunk }));
  let at: ReturnType<typeof rangesOf>;

  for (let index = 0; index < source.length; index++) {
    const [line = '', next = ''] = source.slice(index, index + 2);
    const ranges = rangesOf(line);
    if (ranges) {
      hunkStarts.push(lines.length);
      if (at || headsHunks) add([[[`${cell('')}${cell('')}⋯`, 'muted']]], hunkStarts.length - 1);
      at = ranges;
    } else if (at && at.oldLeft + at.freshLeft > 0 && /^[-+ ]/.test(line)) {
      const [isOld, isFresh] = [line[0] !== '+', line[0] !== '-'];
      const numbers = cell(isOld ? at.old++ : '') + cell(isFresh ? at.fresh++ : '');
      at.oldLeft -= Number(isOld);
      at.freshLeft -= Number(isFresh);
      add(numberedRows(line, numbers, width), hunkStarts.length - 1);
    } else if (line.startsWith('--- ') && next.startsWith('+++ ')) {
      const [before, after] = [fileName(line), fileName(next)];
      if (at && lines.at(-1)?.row.length) add([[]]);
      add(wrapRow(fileHeading(before, after), width));
      files.push(before, after);
      at = undefined;
      index++;
    } else {
      add(wrapRow([[line, line.startsWith('\\') ? 'muted' : 'plain']], width));
    }
  }
  return { lines, hunkStarts, files };
}
