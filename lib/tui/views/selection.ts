// Text that is dragged over with the mouse. It stays inside one pane, and leaves out borders, indents and lines.
import { fit, widthOf } from '../paint/graphemes.js';
import { CHROME, type Pane } from '../paint/pane.js';
import { restyle, wordsOf, type Row } from '../paint/row.js';
import type { Point, Selection } from '../state/widgets.js';

/** How much of the row's words lies left of the cell. */
function offsetAt(row: Row, column: number): number {
  let [offset, left] = [0, column];
  for (const [text, style] of row) {
    if (left <= 0) break;
    if (style !== 'guide') offset += fit(text, left).length;
    left -= widthOf(text);
  }
  return offset;
}

function ranges({ rect, border, rows }: Pane, { from, to }: Selection) {
  const inside = ({ column, row }: Point): Point => ({
    column: column - rect.left - (border ? CHROME.width / 2 : 0),
    row: row - rect.top - (border ? CHROME.height / 2 : 0),
  });
  const isForward = (from.row - to.row || from.column - to.column) <= 0;
  const [first, last] = isForward ? [inside(from), inside(to)] : [inside(to), inside(from)];
  return rows.map((row, index) => ({
    row,
    isSelected: index >= first.row && index <= last.row,
    start: index === first.row ? offsetAt(row, first.column) : 0,
    end: index === last.row ? offsetAt(row, last.column + 1) : Infinity,
  }));
}

export function withSelection(pane: Pane, selection: Selection): Pane {
  const rows = ranges(pane, selection).map(({ row, isSelected, start, end }) => {
    return isSelected ? restyle(row, start, end, 'selection') : row;
  });
  return { ...pane, rows };
}

function hasGuide(row: Row, pattern: RegExp): boolean {
  return row.some(([text, style]) => style === 'guide' && pattern.test(text));
}

export function selectedText(pane: Pane, selection: Selection): string {
  const selected = ranges(pane, selection).filter(({ row, isSelected }) => isSelected && !hasGuide(row, /^[╭╰━]/));
  // A line of code that was wrapped is one line again, and so is a word that was.
  const parts = selected.map(({ row, start, end }, index) => {
    const words = wordsOf(row).slice(start, end);
    if (selected[index - 1]?.row.at(-1)?.[1] === 'unbroken') return words.trimStart();
    return hasGuide(row, /^┆/) ? words : `\n${words}`;
  });
  const lines = parts.join('').split('\n');
  return lines
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd();
}
