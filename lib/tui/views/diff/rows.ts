// The rows of each entry of a diff, one under the other or side by side.
import { clipRow, rowWidth, type Row, type Span } from '../../paint/row.js';
import { onTint } from '../../paint/theme.js';
import { wrapRow } from '../../paint/wrap.js';
import { StyledText, type Found } from '../styled-text.js';
import { alignmentOf, textOf, type Pair } from './compare.js';
import { countsRow } from './counts.js';
import { lineRow } from './line.js';
import type { DiffFile, Entry, ParsedDiff, Run } from './parse.js';

const WIDTH_FOR_TWO_NUMBERS = 50;
/** Two columns need the first width if every line then fits, and otherwise the second. */
const WIDTH_FOR_TWO_COLUMNS = { least: 100, always: 150 };
const DIVIDER: Span = [' │ ', 'guide'];
const SIGNS = { added: '+ ', removed: '- ' };

export interface Layout {
  diff: ParsedDiff;
  width: number;
  /** Never side by side. */
  isUnified?: boolean | undefined;
  found?: Found | undefined;
  colours?: (index: number) => Row | undefined;
}

export function fileLabel({ name, change, notes }: DiffFile, found?: Found): Row {
  const label = new StyledText(name, -Infinity, 'strong');
  label.markMatches(found);
  return [
    ...label.row(),
    ...(change ? ([[` ${change}`, change === 'deleted' ? 'danger' : 'good']] as const) : []),
    ...notes.map((note): Span => [` · ${note}`, 'warning']),
  ];
}

/** A line from the label to the counts. */
export function ruled(label: Row, counts: Row, width: number): Row {
  const rule = width - rowWidth(label) - rowWidth(counts) - (counts.length > 0 ? 2 : 1);
  return rule < 0 ? label : [...label, [` ${'─'.repeat(rule)}${counts.length > 0 ? ' ' : ''}`, 'guide'], ...counts];
}

function fileRows({ width, found }: Layout, file: DiffFile): Row[] {
  const rows = wrapRow(fileLabel(file, found), width - 1);
  return rows.with(-1, ruled(rows.at(-1) ?? [], countsRow(file), width));
}

function fileOf({ files, sections }: ParsedDiff, { section }: Entry): DiffFile | undefined {
  return files[sections[section]?.file ?? -1];
}

/** A file that only gains or only loses lines would leave one column empty. */
function isSideBySide({ diff, width, isUnified }: Layout, entry: Entry): boolean {
  const file = fileOf(diff, entry);
  if (isUnified || !file?.added || !file.removed || width < WIDTH_FOR_TWO_COLUMNS.least) return false;
  if (entry.piece || (entry.kind !== 'same' && !entry.run)) return false;
  return width >= WIDTH_FOR_TWO_COLUMNS.always || 2 * (file.longestLine + diff.digits + 4) + DIVIDER[0].length <= width;
}

/** A changed line is filled up to the width, for its tint. */
function numberedRows(layout: Layout, index: number, numbers: number[], width: number): Row[] {
  const { diff, found, colours } = layout;
  const { kind, piece } = diff.entries[index] ?? {};
  const tint = kind === 'added' || kind === 'removed' ? kind : undefined;
  const isFirst = piece?.isFirst ?? true;
  const gutter = numbers.map((number) => `${String((isFirst && number) || '').padStart(diff.digits)} `).join('');
  const room = Math.max(2, width - gutter.length - 2);
  const line = lineRow(diff, index, { colours: colours?.(index), found });
  // One cell is left for a space at a break, which code must not lose.
  return (rowWidth(line) <= room ? [line] : wrapRow(line, room - 1)).map((row, n): Row => {
    const sign = n === 0 && isFirst ? (tint ? SIGNS[tint] : '  ') : '↪ ';
    const fill: Row = tint ? [[' '.repeat(Math.max(0, room - rowWidth(row))), onTint(tint, 'plain')]] : [];
    const lead: Span = [n === 0 ? gutter : ' '.repeat(gutter.length), 'guide'];
    return [lead, [sign, tint ? `${tint}Sign` : 'guide'], ...row, ...fill];
  });
}

function pairRows(layout: Layout, [removed, added]: Pair): Row[] {
  const half = (layout.width - DIVIDER[0].length) >> 1;
  function column(index: number | undefined, side: 'before' | 'after', width: number): Row[] {
    return index === undefined ? [] : numberedRows(layout, index, [layout.diff.entries[index]?.[side] ?? 0], width);
  }
  const [left, right] = [column(removed, 'before', half), column(added, 'after', half)];
  return Array.from({ length: Math.max(left.length, right.length) }, (_, n): Row => {
    const row = left[n] ?? [];
    return [...row, [' '.repeat(Math.max(0, half - rowWidth(row))), 'plain'], DIVIDER, ...(right[n] ?? [])];
  });
}

/** Side by side, a run has fewer rows than entries. They are spread evenly, so that no long stretch is empty. */
function entryOfRow({ start, end }: Run, row: number, rows: number): number {
  return start + Math.floor((row * (end - start)) / rows);
}

/** The entry among whose rows this one is drawn. */
export function drawnAt(layout: Layout, index: number): number {
  const entry = layout.diff.entries[index];
  if (!entry?.run || !isSideBySide(layout, entry)) return index;
  const alignment = alignmentOf(layout.diff, entry.run);
  return entryOfRow(entry.run, alignment.rowOf(index), alignment.length);
}

function sideBySideRows(layout: Layout, { run }: Entry, index: number): Row[] {
  if (!run) return pairRows(layout, [index, index]);
  const alignment = alignmentOf(layout.diff, run);
  const row = Math.ceil(((index - run.start) * alignment.length) / (run.end - run.start));
  const pair = row < alignment.length && entryOfRow(run, row, alignment.length) === index && alignment.at(row);
  return pair ? pairRows(layout, pair) : [];
}

export function wordsRow({ diff, found }: Layout, entry: Entry): Row {
  const style = entry.kind === 'note' ? 'warning' : entry.kind === 'hunk' ? 'muted' : 'plain';
  const words = new StyledText(textOf(diff, entry), entry.start, style);
  words.markMatches(found);
  return words.row();
}

export function entryRows(layout: Layout, index: number): Row[] {
  const { diff, width } = layout;
  const entry = diff.entries[index];
  if (!entry) return [];
  const { kind, before, after, piece } = entry;
  const hasTwoNumbers = width >= WIDTH_FOR_TWO_NUMBERS;
  switch (kind) {
    case 'file': {
      const file = fileOf(diff, entry);
      return file ? fileRows(layout, file) : [];
    }
    case 'hunk': {
      // Only a gap within a file is marked, unless git has named the place.
      const isFirst = diff.entries[index - 1]?.kind === 'file';
      if (piece?.isFolded || (isFirst && entry.start === entry.end)) return [];
      return [clipRow([[`${'⋯'.padStart(diff.digits)} `, 'guide'], ...wordsRow(layout, entry)], width)];
    }
    case 'note':
    case 'text':
      return wrapRow(wordsRow(layout, entry), width - 1);
    default:
      if (isSideBySide(layout, entry)) return sideBySideRows(layout, entry, index);
      return numberedRows(layout, index, hasTwoNumbers ? [before, after] : [after || before], width);
  }
}
