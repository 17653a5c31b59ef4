// A diff in a few rows: its first changed lines, each cut so that its change is in view.
import { countOf, grouped } from '../../../base/amounts.js';
import { fit, previousBoundary } from '../../paint/graphemes.js';
import { clipRow, rowWidth, spread, type Row } from '../../paint/row.js';
import { onTint } from '../../paint/theme.js';
import { textOf } from './compare.js';
import { countsRow } from './counts.js';
import { changedRanges, lineRow } from './line.js';
import type { DiffFile, Entry, ParsedDiff } from './parse.js';
import { fileLabel, type Layout } from './rows.js';

const KEPT_BEFORE_CHANGE = 12;
/** A removed line and an added one. */
const PAIR = 2;

function briefRow({ diff, width, colours }: Layout, index: number, entry: Entry): Row {
  const kind = entry.kind === 'added' ? 'added' : 'removed';
  const text = textOf(diff, entry);
  const indent = text.length - text.trimStart().length;
  const [start, end] = changedRanges(diff, index)[0] ?? [indent, indent];
  const lead = start < indent ? 0 : indent;
  const isInView = end - lead <= fit(text.slice(lead), width - 3).length;
  const from = isInView ? lead : Math.max(lead, previousBoundary(text, Math.max(0, start - KEPT_BEFORE_CHANGE + 1)));
  const isCut = from > lead || entry.piece?.isFirst === false;
  const line = lineRow(diff, index, { colours: colours?.(index), from });
  const row = clipRow([[`${kind === 'added' ? '+' : '-'} ${isCut ? '…' : ''}`, `${kind}Sign`], ...line], width);
  return [...row, [' '.repeat(Math.max(0, width - rowWidth(row))), onTint(kind, 'plain')]];
}

/** From `start` to the end of its file. Removed lines leave room for those that take their place. */
function firstChanged({ entries }: ParsedDiff, start: number, count: number): [number, Entry][] {
  const chosen: [number, Entry][] = [];
  let isShown = false;
  for (let index = start, entry; chosen.length < count && (entry = entries[index]); index++) {
    const { kind, piece, run } = entry;
    if (kind === 'file' && index > start) break;
    if (piece?.isFirst ?? true) isShown = false;
    if ((kind !== 'added' && kind !== 'removed') || piece?.isFolded || isShown) continue;
    const reserved = run ? Math.min(run.end - run.middle, Math.max(1, index - run.start)) : 0;
    if (kind === 'removed' && count - chosen.length <= reserved) continue;
    chosen.push([index, entry]);
    isShown = true;
  }
  return chosen;
}

/** A last row counts what is left out. */
export function briefRows(layout: Layout, limit: number): Row[] {
  const { diff, width } = layout;
  const { files } = diff;
  const names = files.length > 1 ? files.length : 0;
  const heading = (file: DiffFile) => spread(fileLabel(file), countsRow(file), width);
  const more = (words: string): Row => [[`… ${words}`, 'muted']];
  let left = diff.added + diff.removed;
  const isWhole = names + left <= limit;
  if (!isWhole && names >= limit) {
    return [...files.slice(0, limit - 1).map(heading), more(countOf(names - limit + 1, 'more file'))];
  }
  // Every name comes before any line.
  let spare = limit - names - (isWhole ? 0 : 1);
  const share = isWhole || names === 0 ? spare : Math.max(1, Math.floor(spare / names / PAIR)) * PAIR;
  const rows = files.flatMap((file) => {
    const lines = isWhole || spare >= share ? firstChanged(diff, file.start, share) : [];
    spare -= lines.length;
    left -= lines.length;
    return [...(names ? [heading(file)] : []), ...lines.map(([index, entry]) => briefRow(layout, index, entry))];
  });
  return left > 0 ? [...rows, more(`${grouped(left)} more`)] : rows;
}
