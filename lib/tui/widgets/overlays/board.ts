import { oneLine } from '../../../base/sanitize.js';
import type { BoardView } from '../../../protocol/shapes.js';
import { clipRow, spread, type Row } from '../../paint/row.js';
import type { Style } from '../../paint/theme.js';
import { wrap } from '../../paint/wrap.js';
import type { Line } from '../../state/widgets.js';
import { itemsOf } from '../../paint/list.js';
import { EMPTY_LINE, lineOf, plainLines } from '../../views/documents.js';

const MIN_COLUMN = 18;
const GAP = 2;
const TITLE_ROWS = 3;
const STYLES: Record<string, Style> = { ready: 'heading', running: 'attention', blocked: 'danger', done: 'good' };

function columnRows({ state, cards }: BoardView['columns'][number], width: number): Row[] {
  const heading: Row = [
    [oneLine(state).toUpperCase(), STYLES[state] ?? 'strong'],
    [` ${cards.length}`, 'muted'],
  ];
  const rows = cards.flatMap(({ id, title, note }, index): Row[] => {
    const lead = `${oneLine(id)} `;
    const beside = (text: string, style: Style, isFirst = false): Row => [
      [isFirst ? lead : ' '.repeat(lead.length), 'accent'],
      [text, style],
    ];
    // The last row takes all that is left, and is clipped when it is drawn.
    const wrapped = (text: string) => {
      const parts = wrap(oneLine(text), Math.max(1, width - lead.length));
      return [...parts.slice(0, TITLE_ROWS - 1), parts.slice(TITLE_ROWS - 1).join(' ')].filter(Boolean);
    };
    return [
      ...(index > 0 ? [[]] : []),
      ...wrapped(title).map((part, row) => beside(part, 'plain', row === 0)),
      ...wrapped(note).map((part) => beside(part, 'muted')),
    ];
  });
  return [heading, [['─'.repeat(width), 'guide']], ...rows];
}

/** Columns that do not fit side by side go on in a band below. */
export function boardLines({ name, columns }: BoardView, width: number): Line[] {
  const bands = Math.ceil(columns.length / Math.max(1, Math.floor((width + GAP) / (MIN_COLUMN + GAP))));
  const across = Math.ceil(columns.length / bands);
  const cellWidth = (whole: number) => Math.max(1, Math.floor((whole + GAP) / across) - GAP);
  const lineAcross = (cells: Row[]): Line => ({
    ...lineOf(cells.flatMap((cell): Row => [...cell, [' ', 'plain']])),
    draw: (whole) => {
      const padded = cells.flatMap((cell, index): Row => [
        [' '.repeat(index > 0 ? GAP : 0), 'plain'],
        ...spread(cell, [], cellWidth(whole)),
      ]);
      return clipRow(padded, whole);
    },
  });
  const lines = Array.from({ length: bands }, (_, band) => {
    const drawn = columns.slice(band * across, (band + 1) * across).map((each) => columnRows(each, cellWidth(width)));
    const height = Math.max(...drawn.map(({ length }) => length));
    return [
      ...Array.from({ length: height }, (_, row) => lineAcross(drawn.map((rows) => rows[row] ?? []))),
      EMPTY_LINE,
    ];
  });
  const footer = plainLines(`Board ${name} · /kanban show ID · /kanban dispatch · /kanban help`, 'muted');
  return [...lines.flat(), ...itemsOf(footer)];
}
