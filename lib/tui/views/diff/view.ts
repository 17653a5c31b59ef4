import { librariesLoaded } from '../../markdown/on-demand.js';
import type { Block, Row } from '../../paint/row.js';
import type { LineLook } from '../../state/widgets.js';
import type { Feed } from '../feed.js';
import type { Found } from '../styled-text.js';
import { briefRows } from './brief.js';
import { textOf } from './compare.js';
import { countsRow } from './counts.js';
import { syntaxColours } from './line.js';
import { parseDiff, type ParsedDiff } from './parse.js';
import { entryRows, type Layout } from './rows.js';

// More than any screen shows at once.
const MAX_REMEMBERED = 600;

export interface DiffOptions {
  found?: Found | undefined;
  /** Never side by side. */
  isUnified?: boolean | undefined;
  /** Without syntax colours, which take a while the first time. */
  isPlain?: boolean | undefined;
}

/** A unified diff, ready to be shown. Nothing is laid out until its rows are asked for. */
export class DiffView {
  readonly parsed: ParsedDiff;
  private coloured: { libraries: number; colours: Layout['colours'] } | undefined;
  private laidOut: { key: string; feed: Feed & { layout: Layout } } | undefined;

  constructor(text: string) {
    this.parsed = parseDiff(text);
  }

  /** As in `+12 -3`. */
  get counts(): Row {
    return countsRow(this.parsed);
  }

  /** A block for each line or heading. Its number is the same at every width, and some blocks have no rows. */
  feed(width: number, { found, isUnified, isPlain }: DiffOptions = {}): Feed & { layout: Layout } {
    const key = [width, found?.pattern, found?.hit, isUnified, isPlain, librariesLoaded()].join();
    if (this.laidOut?.key === key) return this.laidOut.feed;
    const layout = { diff: this.parsed, width, found, isUnified, colours: isPlain ? undefined : this.colours };
    const remembered = new Map<number, Row[]>();
    function at(index: number): Row[] {
      if (remembered.size >= MAX_REMEMBERED) remembered.clear();
      const rows = remembered.get(index) ?? entryRows(layout, index);
      remembered.set(index, rows);
      return rows;
    }
    this.laidOut = { key, feed: { length: this.parsed.entries.length, at, layout } };
    return this.laidOut.feed;
  }

  /** For the pager, which searches and cuts line by line, and so needs each in its own block. */
  lineRows(index: number, width: number, { pattern, isCurrent, isCut }: LineLook): Block {
    const feed = this.feed(width, { isUnified: isCut || pattern !== undefined });
    if (!pattern?.test(this.textAt(index))) return feed.at(index);
    const hit = isCurrent ? (this.parsed.entries[index]?.start ?? 0) + this.textAt(index).search(pattern) : undefined;
    return entryRows({ ...feed.layout, found: { pattern: new RegExp(pattern, `${pattern.flags}g`), hit } }, index);
  }

  /** The raw text of a block, for searching. */
  textAt(index: number): string {
    const entry = this.parsed.entries[index];
    return entry ? textOf(this.parsed, entry) : '';
  }

  /** At most `limit` rows. */
  brief(width: number, limit: number): Row[] {
    return briefRows({ diff: this.parsed, width, colours: this.colours }, limit);
  }

  private get colours(): NonNullable<Layout['colours']> {
    const libraries = librariesLoaded();
    const colours = (this.coloured?.libraries === libraries && this.coloured.colours) || syntaxColours(this.parsed);
    this.coloured = { libraries, colours };
    return colours;
  }
}
