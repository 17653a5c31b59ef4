import { grouped } from '../../../base/amounts.js';
import { librariesLoaded } from '../../markdown/on-demand.js';
import { fit, previousBoundary } from '../../paint/graphemes.js';
import { clipRow, rowWidth, type Row } from '../../paint/row.js';
import { onTint } from '../../paint/theme.js';
import type { Feed } from '../feed.js';
import type { Found } from '../styled-text.js';
import { textOf } from './compare.js';
import { changedRanges, lineRow, syntaxColours } from './line.js';
import { parseDiff, type ParsedDiff } from './parse.js';
import { countsRow, entryRows, type Layout } from './rows.js';

// More than any screen shows at once.
const MAX_REMEMBERED = 600;
const KEPT_BEFORE_CHANGE = 12;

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

  /** The raw text of a block, for searching. */
  textAt(index: number): string {
    const entry = this.parsed.entries[index];
    return entry ? textOf(this.parsed, entry) : '';
  }

  /** At most `limit` rows: the first changed lines, each cut so that its change is in view. */
  brief(width: number, limit: number): Row[] {
    const { entries, added, removed } = this.parsed;
    const count = added + removed > limit ? limit - 1 : added + removed;
    const rows: Row[] = [];
    let isShown = false;
    for (let index = 0, entry; rows.length < count && (entry = entries[index]); index++) {
      const { kind, piece } = entry;
      if (piece?.isFirst ?? true) isShown = false;
      if ((kind !== 'added' && kind !== 'removed') || piece?.isFolded || isShown) continue;
      rows.push(this.briefRow(index, kind, width));
      isShown = true;
    }
    const rest = added + removed - rows.length;
    return rest > 0 ? [...rows, [[`… ${grouped(rest)} more`, 'muted']]] : rows;
  }

  private briefRow(index: number, kind: 'added' | 'removed', width: number): Row {
    const text = this.textAt(index);
    const indent = text.length - text.trimStart().length;
    const [start, end] = changedRanges(this.parsed, index)[0] ?? [indent, indent];
    const lead = start < indent ? 0 : indent;
    const isInView = end - lead <= fit(text.slice(lead), width - 3).length;
    const from = isInView ? lead : Math.max(lead, previousBoundary(text, Math.max(0, start - KEPT_BEFORE_CHANGE + 1)));
    const isCut = from > lead || this.parsed.entries[index]?.piece?.isFirst === false;
    const line = lineRow(this.parsed, index, { colours: this.colours(index), from });
    const row = clipRow([[`${kind === 'added' ? '+' : '-'} ${isCut ? '…' : ''}`, `${kind}Sign`], ...line], width);
    return [...row, [' '.repeat(Math.max(0, width - rowWidth(row))), onTint(kind, 'plain')]];
  }

  private get colours(): NonNullable<Layout['colours']> {
    const libraries = librariesLoaded();
    const colours = (this.coloured?.libraries === libraries && this.coloured.colours) || syntaxColours(this.parsed);
    this.coloured = { libraries, colours };
    return colours;
  }
}
