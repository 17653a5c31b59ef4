import type { Style } from './theme.js';
import { fit, widthOf } from './graphemes.js';
import type { List } from './list.js';

export type Span = readonly [text: string, style: Style];
export type Row = readonly Span[];

export type Block = List<Row>;

export function joinBlocks(first: Block, second: Block): Block {
  const { length } = first;
  return { length: length + second.length, at: (n) => (n < length ? first.at(n) : second.at(n - length)) };
}

export function rowWidth(row: Row): number {
  return row.reduce((sum, [text]) => sum + widthOf(text), 0);
}

/** Measures no further than it has to, however long the row. */
function fitsIn(row: Row, width: number): boolean {
  let room = width;
  for (const [text] of row) {
    const part = fit(text, room);
    if (part.length < text.length) return false;
    room -= part.width;
  }
  return true;
}

/** Cuts to `width` cells, ending in an ellipsis if anything went. */
export function clipRow(row: Row, width: number): Row {
  if (fitsIn(row, width)) return row;
  const kept: Span[] = [];
  let room = width - 1;
  for (const [text, style] of row) {
    const part = fit(text, room);
    if (part.length < text.length) return width > 0 ? [...kept, [`${text.slice(0, part.length)}…`, style]] : [];
    kept.push([text, style]);
    room -= part.width;
  }
  return kept;
}

/** One row with `right` at its far end; `left` gives way. */
export function spread(left: Row, right: Row, width: number): Row {
  const room = width - rowWidth(right);
  const clipped = clipRow(left, right.length > 0 ? room - 1 : room);
  return [...clipped, [' '.repeat(Math.max(0, room - rowWidth(clipped))), 'plain'], ...right];
}

export function joinRows(parts: readonly Row[], separator = ' · '): Row {
  return parts
    .filter((part) => part.length > 0)
    .flatMap((part, n): Row => (n ? [[separator, 'muted'], ...part] : part));
}

/** Joins as many of the first parts as fit, and always the very first. */
export function joinFitting(parts: readonly Row[], width: number, separator?: string): Row {
  const joined = joinRows(parts, separator);
  return parts.length <= 1 || rowWidth(joined) <= width ? joined : joinFitting(parts.slice(0, -1), width, separator);
}

/** Remembers rows for as long as their source lives and the width stays. */
export function cachedByWidth<Source extends object, Rows>(make: (source: Source, width: number) => Rows) {
  const cache = new WeakMap<Source, { width: number; rows: Rows }>();
  return (source: Source, width: number): Rows => {
    const known = cache.get(source);
    if (known?.width === width) return known.rows;
    const rows = make(source, width);
    cache.set(source, { width, rows });
    return rows;
  };
}

/** What the row says, without its indents and lines. */
export function wordsOf(row: Row): string {
  return row.reduce((all, [text, style]) => (style === 'guide' ? all : all + text), '');
}

/** Gives the style to a range of `wordsOf(row)`. */
export function restyle(row: Row, start: number, end: number, style: Style): Row {
  let offset = 0;
  return row.flatMap((span): Span[] => {
    const [text, own] = span;
    if (own === 'guide') return [span];
    const [from, to] = [Math.max(0, start - offset), Math.min(text.length, end - offset)];
    offset += text.length;
    if (from >= to) return [span];
    const parts: Span[] = [
      [text.slice(0, from), own],
      [text.slice(from, to), style],
      [text.slice(to), own],
    ];
    return parts.filter(([part]) => part !== '');
  });
}
