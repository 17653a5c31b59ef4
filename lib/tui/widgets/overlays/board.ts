import { oneLine } from '../../../base/sanitize.js';
import type { BoardView } from '../../../protocol/shapes.js';
import { CHROME } from '../../paint/pane.js';
import { clipRow, spread, wordsOf, type Row } from '../../paint/row.js';
import type { Style } from '../../paint/theme.js';
import { wrap } from '../../paint/wrap.js';
import type { Work } from '../../state/agents.js';
import { openPager, withOverlay } from '../../state/overlay.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Line, Pager } from '../../state/widgets.js';
import { itemsOf } from '../../paint/list.js';
import { EMPTY_LINE, lineOf, plainLines } from '../../views/documents.js';
import { withLines } from '../../views/lines.js';
import { markOf, situationOf } from '../../views/work.js';

type Board = NonNullable<Pager['board']>;
export type Card = BoardView['columns'][number]['cards'][number];

const CHOSEN: Style = 'infoBadge';
const MIN_COLUMN = 18;
const GAP = 2;
const TITLE_ROWS = 3;
const STYLES: Record<string, Style> = { ready: 'heading', running: 'attention', blocked: 'danger', done: 'good' };

export const cardsOf = ({ columns }: BoardView) => columns.flatMap(({ cards }) => cards);

/** What the list of sessions says of the card. A viewer without that list has only the board's own word. */
function newsOf({ session_id, needs_you }: Card, rows: readonly Work[]): [text: string, style: Style] {
  const row = rows.find(({ id }) => id === session_id);
  const wanted = row?.wants?.text ?? needs_you;
  if (wanted) return [`needs you: ${wanted}`, 'attention'];
  if (!row || row.state === 'done') return ['', 'muted'];
  const [mark, style] = markOf(row);
  return [`${mark} ${wordsOf(situationOf(row)) || 'working'}`, style];
}

function columnRows(
  { state, cards }: BoardView['columns'][number],
  width: number,
  work: readonly Work[],
  chosenId?: string,
): Row[] {
  const heading: Row = [
    [oneLine(state).toUpperCase(), STYLES[state] ?? 'strong'],
    [` ${cards.length}`, 'muted'],
  ];
  const rows = cards.flatMap((card, index): Row[] => {
    const { id, title, note } = card;
    const [news, newsStyle] = newsOf(card, work);
    const lead = `${oneLine(id)} `;
    const beside = (text: string, style: Style, isFirst = false): Row => [
      [isFirst ? oneLine(id) : ' '.repeat(lead.length - 1), isFirst && id === chosenId ? CHOSEN : 'accent'],
      [' ', 'plain'],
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
      ...wrapped(card.needs_you && note.includes(card.needs_you) ? '' : note).map((part) => beside(part, 'muted')),
      ...wrapped(news).map((part) => beside(part, newsStyle)),
    ];
  });
  return [heading, [['─'.repeat(width), 'guide']], ...rows];
}

/** Columns that do not fit side by side go on in a band below. */
export function boardLines({ size, agents }: State, { view: { name, columns }, chosenId }: Board): Line[] {
  const width = size.columns - CHROME.width;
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
    const drawn = columns
      .slice(band * across, (band + 1) * across)
      .map((each) => columnRows(each, cellWidth(width), agents.rows ?? [], chosenId));
    const height = Math.max(...drawn.map(({ length }) => length));
    return [
      ...Array.from({ length: height }, (_, row) => lineAcross(drawn.map((rows) => rows[row] ?? []))),
      EMPTY_LINE,
    ];
  });
  const footer = plainLines(`Board ${name} · /kanban show ID · /kanban dispatch · /kanban help`, 'muted');
  return [...lines.flat(), ...itemsOf(footer)];
}

export function openBoard(state: State, line: string, view: BoardView): State {
  const board = { line, view };
  return openPager(state, line, boardLines(state, board), { board });
}

function redraw(state: State, change: Partial<Board>): State {
  const { overlay } = state;
  if (overlay?.kind !== 'pager' || !overlay.board) return state;
  const board = { ...overlay.board, ...change };
  return withOverlay(state, withLines({ ...overlay, board }, boardLines(state, board)));
}

/** The board may lie under the list of sessions, and must be true when that closes. */
function onBoard(state: State, change: (shown: State) => State): State {
  const { overlay } = state;
  if (!overlay || (overlay.kind === 'pager' && overlay.board)) return change(state);
  const under = onBoard({ ...state, overlay: overlay.under }, change).overlay;
  return under === overlay.under ? state : { ...state, overlay: { ...overlay, under } };
}

export const withBoard = (state: State, view: BoardView) => onBoard(state, (shown) => redraw(shown, { view }));

/** Scrolls to it. */
export function chooseCard(state: State, chosenId: string | undefined): State {
  const next = redraw(state, { chosenId });
  if (next.overlay?.kind !== 'pager') return next;
  const line = itemsOf(next.overlay.lines).findIndex(({ body }) => body.some(([, style]) => style === CHOSEN));
  return withOverlay(next, { ...next.overlay, top: { block: Math.max(0, line - (state.size.rows >> 1)), row: 0 } });
}

export function askForBoard(state: State): Step {
  for (let layer = state.overlay; layer; layer = layer.under)
    if (layer.kind === 'pager' && layer.board) return step(state, { type: 'read_board', line: layer.board.line });
  return step(state);
}

/** A card whose row has changed its state may have changed its column too. */
export function followBoard(before: State, state: State): Step {
  const statesIn = ({ agents: { rows = [] } }: State) =>
    rows.flatMap((row) => (row.kind === 'card' ? `${row.id} ${row.state} ${row.live}` : [])).join();
  const redrawn = onBoard(state, (shown) => redraw(shown, {}));
  return statesIn(before) === statesIn(state) ? step(redrawn) : askForBoard(redrawn);
}
