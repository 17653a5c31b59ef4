// Tells which file each line of an output comes from, where the output says so: in a diff, a search, or `head a b`.
import type { Found } from './found.js';

/** The part of a line that is the file's own text. */
export interface Quote extends Found {
  path: string;
}

const DIFF =
  /^([|*\\/ ]{0,80})diff (?:--git "?a\/(.{1,500}?)"? "?b\/(.{1,500}?)"?|--(?:cc|combined) (.+)|-\S* .{0,500} (\S+))$/;
const SIDE = /^(?:---|\+\+\+) "?(?:[abciwo]\/)?([^\t"]+)/;
const HUNK = /^@@(@*) -\d+(?:,(\d+))? (?:-\S+ )*\+\d+(?:,(\d+))? @@+ ?/;
const BANNER = /^==> (.+) <==$/;
const NUMBER = /^\d+[:-]/;
/** `path:`, `path:12:`, `revision:path:` and, for lines of context, `path-12-`. */
const PREFIXES = [/^([^:]+):(?:\d+:){0,2}/, /^[^\s:]+:([^:]+):(?:\d+:){0,2}/, /^(?:[^\s:]+:)?([^:]+?)-\d+-/];
const LONGEST_PREFIX = 400;

/** `isSure` is false where a line only begins with what could be a path. */
type Wanted = (path: string, isSure?: boolean) => boolean;

/** Only the lines of the files that are wanted. */
export function quotesIn(text: string, wanted: Wanted): Quote[] {
  const quotes: Quote[] = [];
  const diff = new DiffReader((path) => wanted(path, true));
  let heading: string | undefined;
  let banner: string | undefined;
  for (const { 0: line, index } of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    const lead = line.slice(0, 3 * LONGEST_PREFIX).replace(/\r?\n$/, '');
    const add = (path: string | undefined, offset: number) => {
      const end = index + line.trimEnd().length;
      if (path !== undefined && index + offset < end) quotes.push({ path, start: index + offset, end });
    };
    const inDiff = diff.read(lead);
    const named = BANNER.exec(lead)?.[1];
    const number = heading && NUMBER.exec(lead)?.[0];
    if (inDiff !== undefined) add(diff.path, inDiff);
    else if (named) banner = wanted(named) ? named : undefined;
    else if (banner) add(banner, 0);
    else if (number) add(heading, number.length);
    else if (lead !== '--') {
      const start = lead.slice(0, LONGEST_PREFIX);
      heading = lead && lead === start && wanted(lead) ? lead : undefined;
      const match = PREFIXES.map((prefix) => prefix.exec(start)).find(
        (each) => each?.[1] && wanted(each[1], /[:-]\d+[:-]$|^[\da-f]{7,}:/.test(each[0])),
      );
      if (match) add(match[1], match[0].length);
    }
  }
  return quotes;
}

class DiffReader {
  /** The file at hand, if it is wanted under either of its names. */
  path: string | undefined;
  /** The width of `git log --graph`'s drawing. */
  private indent = 0;
  private oldLines = 0;
  private newLines = 0;
  private isInHeader = false;
  private signs = 1;

  constructor(private readonly wanted: (path: string) => boolean) {}

  /** Where the file's text starts in this line, if the line is of a hunk. */
  read(whole: string): number | undefined {
    const opening = whole.includes('diff -') ? DIFF.exec(whole) : null;
    if (opening && !(opening[1] === ' ' && this.isInHunk)) {
      this.path = opening.slice(2).find((path) => path && this.wanted(path));
      [this.indent, this.oldLines, this.newLines, this.isInHeader] = [opening[1]?.length ?? 0, 0, 0, true];
      return undefined;
    }
    const line = whole.slice(this.indent);
    const hunk = HUNK.exec(line);
    if (hunk) {
      this.signs = 1 + (hunk[1]?.length ?? 0);
      [this.oldLines, this.newLines, this.isInHeader] = [Number(hunk[2] ?? 1), Number(hunk[3] ?? 1), false];
      // Git repeats an earlier line of the file there.
      return this.indent + hunk[0].length;
    }
    if (line.startsWith('\\ ')) return undefined;
    if (this.isInHunk) return this.indent + this.count(line);
    // diff without -u counts no lines.
    if (this.isInHeader && /^[<>] /.test(line)) return this.indent + 2;
    const side = SIDE.exec(line)?.[1];
    if (side && line.startsWith('-') && !this.isInHeader) this.path = undefined;
    if (side && this.wanted(side)) this.path ??= side;
    if (!this.isInHeader) this.indent = 0;
    return undefined;
  }

  private get isInHunk(): boolean {
    return this.oldLines > 0 || this.newLines > 0;
  }

  /** Returns the width of the signs, which a diff by words lacks. */
  private count(line: string): number {
    const signs = /^[-+ ]*/.exec(line.slice(0, this.signs))?.[0] ?? '';
    if (!signs.includes('-')) this.newLines--;
    if (signs.startsWith('-') || !signs.includes('+')) this.oldLines--;
    return signs.length;
  }
}
