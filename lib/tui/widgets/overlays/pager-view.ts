import { keyFor } from '../../input/keymap.js';
import { CHROME, type Pane, type Rect } from '../../paint/pane.js';
import { joinRows, type Row } from '../../paint/row.js';
import type { State } from '../../state/state.js';
import type { Pager } from '../../state/widgets.js';
import { visibleRows } from '../../views/feed.js';
import { lineRows, linesFeed, patternOf } from '../../views/lines.js';
import { lineField, overlayBorder, sheet } from '../../views/sheet.js';
import { keyHint } from '../../views/text.js';

export function pagerRect(state: State, { lines, search, call }: Pager): Rect {
  const { columns, rows } = state.size;
  // Its output may be growing.
  if (call) return sheet(state, rows);
  const pattern = patternOf(search?.query.text ?? '');
  let height = lines.length + Number(search?.isTyping ?? false);
  for (let index = 0, line; height < rows && (line = lines.at(index)); index++) {
    height += lineRows(line, columns - CHROME.width, undefined, { pattern }).length - 1;
  }
  return sheet(state, height);
}

export function pagerViewport(state: State, pager: Pager): { width: number; height: number } {
  const { width, height } = pagerRect(state, pager);
  return {
    width: Math.max(1, width - CHROME.width),
    height: Math.max(1, height - CHROME.height - Number(pager.search?.isTyping ?? false)),
  };
}

function hints({ search, shift, call, board }: Pager): Row[] {
  if (search?.isTyping) return [keyHint('submit', 'done'), keyHint('close', 'cancel')];
  if (search) return [keyHint('pager-next', 'next'), keyHint('pager-previous', 'previous'), keyHint('close', 'clear')];
  if (board) {
    const forCard = [
      keyHint('open-card', 'its session'),
      keyHint('dispatch-card', 'start'),
      keyHint('reopen-card', 'reopen'),
    ];
    const choose = keyHint('next-card', board.chosenId ? 'next' : 'choose a card');
    return [
      keyHint('close', 'close'),
      choose,
      ...(board.chosenId ? forCard : []),
      keyHint('dispatch-all', 'start all'),
      keyHint('list-keys', 'keys'),
    ];
  }
  return [
    keyHint('close', 'close'),
    keyHint('pager-search', 'search'),
    ...(call ? [keyHint('copy-result', 'copy')] : []),
    keyHint('toggle-wrap', shift === undefined ? 'no wrap' : `wrap · ${keyFor('pan-right')} pans`),
    keyHint('list-keys', 'keys'),
  ];
}

function matchCount({ search }: Pager): Row {
  if (!search?.query.text) return [];
  return search.hits.length > 0
    ? [[`match ${search.at + 1}/${search.hits.length}`, 'attention']]
    : [['no match', 'bad']];
}

export function pagerPane(state: State, pager: Pager, rect: Rect): Pane {
  const { lines, top, search, title } = pager;
  const { width, height } = pagerViewport(state, pager);
  const { rows, footer: hasMore } = visibleRows(linesFeed(pager, width), top, height);
  const position = hasMore
    ? `↓ ${(top?.block ?? 0) + 1}/${lines.length}`
    : pager.call?.state === 'running'
      ? 'following'
      : lines.length > height
        ? 'end'
        : '';
  const count = matchCount(pager);
  const place = joinRows([count, position && (count.length === 0 || width > 60) ? [[position, 'muted']] : []]);
  const border = overlayBorder(state, rect.width, title, hints(pager), place);
  if (!search?.isTyping) return { rect, border, rows };
  const field = lineField('/', search.query, '', width);
  const padded = Array.from({ length: height }, (_, row) => rows[row] ?? []);
  return { rect, border, rows: [...padded, field.row], caret: { row: height, column: field.column } };
}
