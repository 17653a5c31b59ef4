import { rowWidth, type Row } from '../paint/row.js';
import { cellsOfLine } from './blocks.js';
import { inlineLines, wrapLines } from './spans.js';

const DIVIDER = ' │ ';
const MIN_COLUMN = 8;

type Cell = Row[];

function widest(cell: Cell = []): number {
  return Math.max(1, ...cell.map(rowWidth));
}

/** Narrow columns keep their width and the wide ones share the rest. Undefined where they would be unreadable. */
function share(wanted: readonly number[], room: number): number[] | undefined {
  const widths = [...wanted];
  const narrowestFirst = [...wanted.entries()].sort(([, one], [, other]) => one - other);
  let left = room;
  for (const [rank, [column, width]] of narrowestFirst.entries()) {
    const given = Math.min(width, Math.floor(left / (wanted.length - rank)));
    if (given < Math.min(width, MIN_COLUMN)) return undefined;
    widths[column] = given;
    left -= given;
  }
  return widths;
}

function aligned(row: Row, width: number, dashes = ''): Row {
  const spare = Math.max(0, width - rowWidth(row));
  const before = dashes.endsWith(':') ? (dashes.startsWith(':') ? spare >> 1 : spare) : 0;
  return [[' '.repeat(before), 'plain'], ...row, [' '.repeat(spare - before), 'plain']];
}

function gridRows(cells: readonly Cell[], widths: readonly number[], dashes: readonly string[]): Row[] {
  const wrapped = widths.map((width, column) => wrapLines(cells[column] ?? [], width));
  return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, row) =>
    widths.flatMap((width, column): Row => {
      const cell = aligned(wrapped[column]?.[row] ?? [], width, dashes[column]);
      return column === 0 ? cell : [[DIVIDER, 'muted'], ...cell];
    }),
  );
}

/** One line for each cell, named by its column. */
function recordRows(header: readonly Cell[], cells: readonly Cell[], width: number): Row[] {
  const lines = cells.flatMap(([first = [], ...more], column): Row[] => {
    return [[...(header[column]?.flat() ?? []), [': ', 'muted'], ...first], ...more];
  });
  return wrapLines(lines, width);
}

/** A later piece of a long table gives the lines of the first as `headLines`, so that their columns line up. */
export function tableRows(lines: readonly string[], headLines: readonly string[] | undefined, width: number): Row[] {
  const [titles = '', rule = '', ...firstLines] = headLines ?? lines;
  const header = cellsOfLine(titles).map((text) => inlineLines(text, 'strong'));
  const parse = (line: string): Cell[] => {
    const texts = cellsOfLine(line);
    // A stray bar makes more cells than columns; the last column takes them, so that nothing is dropped.
    const last = texts.splice(header.length - 1);
    return [...texts, last.join(' | ')].map((text) => inlineLines(text, 'plain'));
  };
  const first = firstLines.map(parse);
  const body = headLines ? lines.map(parse) : first;
  const measured = [header, ...first, ...(headLines ? body : [])];
  const wanted = header.map((_, column) => Math.max(...measured.map((cells) => widest(cells[column]))));
  const widths = share(wanted, width - DIVIDER.length * (header.length - 1));
  if (!widths) {
    const records = (body.length > 0 ? body : [header.map(() => [])]).map((cells) => recordRows(header, cells, width));
    return records.flatMap((rows, index) => (index > 0 || headLines ? [[], ...rows] : rows));
  }
  const dashes = cellsOfLine(rule);
  const line: Row = [[widths.map((cells) => '─'.repeat(cells)).join('─┼─'), 'muted']];
  const grid = body.map((cells) => gridRows(cells, widths, dashes));
  // Once cells wrap, only a line shows where a row ends.
  const isRuled = grid.some(({ length }) => length > 1);
  const rows = grid.flatMap((each, index) => (isRuled || (index === 0 && !headLines) ? [line, ...each] : each));
  return headLines ? rows : [...gridRows(header, widths, dashes), ...rows];
}
