// Finds the files, hunks and lines of a unified diff in one pass. It keeps offsets, and looks into no line.
import { previousBoundary } from '../../paint/graphemes.js';
import { readFileHeader, type FileHeader } from './file-header.js';

const HUNK_HEADER = /@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?/y;
/** A longer line becomes several entries, so that none is costly to lay out. */
const LONGEST_ENTRY = 2000;
const KEPT_BESIDE_CHANGE = 60;
const KINDS = { ' ': 'same', '\n': 'same', '-': 'removed', '+': 'added' } as const;

export interface DiffFile extends FileHeader {
  added: number;
  removed: number;
  longestLine: number;
  /** Its heading, among the entries. */
  start: number;
  firstSection: number;
}

/** A hunk, or a file that has none. */
export interface Section {
  /** Its entries. The heading of a file belongs to its first section. */
  start: number;
  end: number;
  file: number;
  /** From 0 through the whole diff. */
  hunk?: number;
}

/** Removed lines, and from `middle` on the lines that take their place. */
export interface Run {
  start: number;
  middle: number;
  end: number;
  isLong?: boolean;
}

export interface Entry {
  kind: 'file' | 'hunk' | 'same' | 'removed' | 'added' | 'note' | 'text';
  /** Its text, without the sign. */
  start: number;
  end: number;
  /** -1 for text before the first file. */
  section: number;
  /** Line numbers; 0 for none. */
  before: number;
  after: number;
  run: Run | undefined;
  lacksNewline?: boolean;
  /** It is part of a very long line. What is folded is the same on both sides. */
  piece?: { isFirst: boolean; isFolded: boolean; changed?: Range };
}

export type Range = readonly [start: number, end: number];

export interface ParsedDiff {
  text: string;
  entries: Entry[];
  sections: Section[];
  files: DiffFile[];
  added: number;
  removed: number;
  /** Of the highest line number. */
  digits: number;
}

/** How much two ranges of the text have in common at their starts, and at their ends. */
export function commonEnds(text: string, [start, end]: Range, [otherStart, otherEnd]: Range): Range {
  const shorter = Math.min(end - start, otherEnd - otherStart);
  let [head, tail] = [0, 0];
  while (head < shorter && text.charCodeAt(start + head) === text.charCodeAt(otherStart + head)) head++;
  while (tail < shorter - head && text.charCodeAt(end - 1 - tail) === text.charCodeAt(otherEnd - 1 - tail)) tail++;
  return [head, tail];
}

const isLong = ({ start, end }: Entry) => end - start > LONGEST_ENTRY;

/** Folds all but the `shown` range, and cuts that up. */
function piecesOf(text: string, line: Entry, shown: Range = [line.start, line.end], changed?: Range): Entry[] {
  const cuts = [line.start];
  for (let at = shown[0]; at < shown[1]; at += LONGEST_ENTRY) if (at > line.start) cuts.push(at);
  if (shown[1] < line.end) cuts.push(shown[1]);
  const edges = cuts.map((at, index) => (index ? previousBoundary(text, at + 1) : at));
  return edges.map((start, index) => {
    const [end, cut] = [edges[index + 1] ?? line.end, cuts[index] ?? 0];
    const piece = { isFirst: index === 0, isFolded: cut < shown[0] || cut >= shown[1], changed };
    return { ...line, start, end, piece, lacksNewline: line.lacksNewline && end === line.end };
  });
}

function foldedAgainst(text: string, line: Entry, other: Entry | undefined): Entry[] {
  if (!other || !isLong(line) || !isLong(other)) return isLong(line) ? piecesOf(text, line) : [line];
  const [head, tail] = commonEnds(text, [line.start, line.end], [other.start, other.end]);
  const foldable = (common: number) => (common > 4 * KEPT_BESIDE_CHANGE ? common - KEPT_BESIDE_CHANGE : 0);
  const shown = [line.start + foldable(head), line.end - foldable(tail)] as const;
  return piecesOf(text, line, shown, [line.start + head, line.end - tail]);
}

class Parser {
  readonly diff: ParsedDiff;
  private hunks = 0;
  private highest = 0;
  private run: Run | undefined;
  /** The next line numbers of the hunk, and how many lines it has left. A diff that was clipped loses count. */
  private at = { before: 0, after: 0, beforeLeft: 0, afterLeft: 0, hasLostCount: false };

  constructor(private readonly text: string) {
    this.diff = { text, entries: [], sections: [], files: [], added: 0, removed: 0, digits: 0 };
    for (let start = 0; start < text.length;) start = this.read(start);
    this.endRun();
    this.endSection();
    this.diff.digits = String(this.highest).length;
  }

  /** A hunk's own counts say where it ends, so a changed line can never pass for a heading. */
  private read(start: number): number {
    const { text, at } = this;
    const lineEnd = text.indexOf('\n', start);
    const end = lineEnd === -1 ? text.length : lineEnd;
    const kind = KINDS[text[start] as keyof typeof KINDS] as Entry['kind'] | undefined;
    const isInHunk = at.beforeLeft + at.afterLeft > 0;
    const header = kind && isInHunk && !at.hasLostCount ? undefined : readFileHeader(text, start);
    if (header) return this.startFile(header);
    if (kind && isInHunk) this.addLine(kind, Math.min(start + 1, end), end);
    else if (!this.startHunk(start, end)) this.addWords(start, end);
    return end + 1;
  }

  private add(kind: Entry['kind'], start: number, end: number, before = 0, after = 0): void {
    const { entries, sections } = this.diff;
    const entry = { kind, start, end, section: sections.length - 1, before, after, run: this.run };
    if (!isLong(entry) || kind === 'file') return void entries.push(entry);
    if (this.run) {
      this.run.isLong = true;
      entries.push(entry);
    } else {
      const shown = kind === 'same' || kind === 'hunk' ? start + 4 * KEPT_BESIDE_CHANGE : end;
      for (const piece of piecesOf(this.text, entry, [start, shown])) entries.push(piece);
    }
  }

  private addLine(kind: Entry['kind'], start: number, end: number): void {
    const { at, diff } = this;
    const { length } = diff.entries;
    if (kind === 'same' || (kind === 'removed' && this.run?.middle !== length)) this.endRun();
    const [isBefore, isAfter] = [kind !== 'added', kind !== 'removed'];
    const index = diff.entries.length;
    if (kind !== 'same') this.run ??= { start: index, middle: index, end: index };
    const isCounted = !at.hasLostCount;
    this.add(kind, start, end, isBefore && isCounted ? at.before++ : 0, isAfter && isCounted ? at.after++ : 0);
    if (isCounted && isBefore) at.beforeLeft--;
    if (isCounted && isAfter) at.afterLeft--;
    if (this.run && isBefore) this.run.middle++;
    const file = diff.files[diff.files.length - 1];
    if (file) file.longestLine = Math.max(file.longestLine, end - start);
    if (kind !== 'added' && kind !== 'removed') return;
    diff[kind]++;
    if (file) file[kind]++;
  }

  private addWords(start: number, end: number): void {
    const { text, at } = this;
    const last = this.diff.entries.at(-1);
    if (text.startsWith('\\ No newline', start) && last && last.before + last.after > 0) {
      last.lacksNewline = true;
      return;
    }
    this.endRun();
    if (text.startsWith('\\ ', start)) return this.add('note', start + 2, end);
    at.hasLostCount = true;
    this.add('text', start, end);
  }

  private endRun(): void {
    const { run, text } = this;
    const { entries } = this.diff;
    this.run = undefined;
    if (run) run.end = entries.length;
    if (!run?.isLong) return;
    const lines = entries.splice(run.start);
    const half = run.middle - run.start;
    for (const [index, line] of lines.entries()) {
      const other = 2 * half === lines.length ? lines[(index + half) % lines.length] : undefined;
      for (const piece of foldedAgainst(text, { ...line, run: undefined }, other)) entries.push(piece);
    }
  }

  private endSection(): void {
    const last = this.diff.sections.at(-1);
    if (last) last.end = this.diff.entries.length;
  }

  private startSection(hunk?: number): void {
    const { sections, entries, files } = this.diff;
    this.endSection();
    sections.push({ start: entries.length, end: entries.length, file: files.length - 1, hunk });
  }

  private startFile(header: FileHeader): number {
    this.endRun();
    const { files, entries, sections } = this.diff;
    const firstSection = sections.length;
    files.push({ ...header, added: 0, removed: 0, longestLine: 0, start: entries.length, firstSection });
    this.startSection();
    this.add('file', ...header.nameAt);
    this.at = { before: 0, after: 0, beforeLeft: 0, afterLeft: 0, hasLostCount: false };
    return header.end;
  }

  private startHunk(start: number, end: number): boolean {
    HUNK_HEADER.lastIndex = start;
    const match = HUNK_HEADER.exec(this.text);
    if (!match) return false;
    const [before = 0, beforeLeft = 0, after = 0, afterLeft = 0] = match.slice(1).map((part) => Number(part ?? 1));
    this.endRun();
    const last = this.diff.sections.at(-1);
    if (last && last.hunk === undefined) last.hunk = this.hunks++;
    else this.startSection(this.hunks++);
    this.add('hunk', start + match[0].length, end);
    this.at = { before, after, beforeLeft, afterLeft, hasLostCount: false };
    this.highest = Math.max(this.highest, before + beforeLeft - 1, after + afterLeft - 1);
    return true;
  }
}

/** Text around the diff is kept. */
export function parseDiff(text: string): ParsedDiff {
  return new Parser(text).diff;
}
