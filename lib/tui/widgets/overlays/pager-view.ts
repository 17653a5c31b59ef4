import { escapeRegExp } from '../../../base/escape.js';
import { keyFor } from '../../input/keymap.js';
import { fit } from '../../paint/graphemes.js';
import { CHROME, type Pane, type Rect } from '../../paint/pane.js';
import { clipRow, joinRows, rowWidth, type Row, type Span } from '../../paint/row.js';
import { wrapRow } from '../../paint/wrap.js';
import type { State } from '../../state/state.js';
import type { Line, Pager } from '../../state/widgets.js';
import { visibleRows, type Feed } from '../../views/feed.js';
import { lineField, overlayBorder, sheet } from '../../views/sheet.js';
import { keyHint } from '../../views/text.js';

const CURRENT_MATCH = 'attentionBadge';

/** Plain text, in any case unless it has a capital. */
export function patternOf(query: string): RegExp | undefined {
  if (query === '') return undefined;
  return new RegExp(`(${escapeRegExp(query)})`, query === query.toLowerCase() ? 'i' : '');
}

function highlighted(row: Row, pattern: RegExp | undefined, isCurrent: boolean): Row {
  if (!pattern) return row;
  return row.flatMap(([text, style]) => {
    return text
      .split(pattern)
      .map((part, n): Span => [part, n % 2 === 0 ? style : isCurrent ? CURRENT_MATCH : 'flagged']);
  });
}

function shifted(row: Row, cells: number): Row {
  let left = cells;
  return row.map(([text, style]) => {
    const cut = fit(text, left);
    left = cut.length < text.length ? 0 : left - cut.width;
    return [text.slice(cut.length), style];
  });
}

function lineRows({ lead, body, draw }: Line, width: number, shift: number | undefined): Row[] {
  if (draw) return [draw(width)];
  const indent = rowWidth(lead);
  if (shift !== undefined) return [clipRow([...lead, ...shifted(body, shift)], width)];
  if (indent > width / 2) return wrapRow([...lead, ...body], width);
  const blank: Row = [[' '.repeat(indent), 'plain']];
  return wrapRow(body, Math.max(1, width - indent)).map((row, index) => [...(index === 0 ? lead : blank), ...row]);
}

/** Only the lines in view are wrapped. */
export function pagerFeed({ lines, shift, search }: Pager, width: number): Feed {
  const pattern = patternOf(search?.query.text ?? '');
  return {
    length: lines.length,
    at(index) {
      const line = index < 0 ? undefined : lines.at(index);
      if (!line) return [];
      const mark = (row: Row) => highlighted(row, pattern, search?.hits[search.at] === index);
      return lineRows({ ...line, lead: mark(line.lead), body: mark(line.body) }, width, shift);
    },
  };
}

export function rowOfMatch(pager: Pager, line: number, width: number): number {
  const block = pagerFeed(pager, width).at(line);
  const rows = Array.from({ length: block.length }, (_, row) => block.at(row));
  return Math.max(
    0,
    rows.findIndex((row) => row?.some(([, style]) => style === CURRENT_MATCH)),
  );
}

export function pagerRect(state: State, { lines, search }: Pager): Rect {
  const { columns, rows } = state.size;
  let height = lines.length + Number(search?.isTyping ?? false);
  for (let index = 0, line; height < rows && (line = lines.at(index)); index++) {
    height += lineRows(line, columns - CHROME.width, undefined).length - 1;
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

function hints({ search, shift }: Pager): Row[] {
  if (search?.isTyping) return [keyHint('submit', 'done'), keyHint('close', 'cancel')];
  if (search) return [keyHint('pager-next', 'next'), keyHint('pager-previous', 'previous'), keyHint('close', 'clear')];
  return [
    keyHint('close', 'close'),
    keyHint('pager-search', 'search'),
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
  const { rows, footer: hasMore } = visibleRows(pagerFeed(pager, width), top, height);
  const position = hasMore ? `↓ ${(top?.block ?? 0) + 1}/${lines.length}` : lines.length > height ? 'end' : '';
  const count = matchCount(pager);
  const place = joinRows([count, position && (count.length === 0 || width > 60) ? [[position, 'muted']] : []]);
  const border = overlayBorder(state, rect.width, title, hints(pager), place);
  if (!search?.isTyping) return { rect, border, rows };
  const field = lineField('/', search.query, '', width);
  const padded = Array.from({ length: height }, (_, row) => rows[row] ?? []);
  return { rect, border, rows: [...padded, field.row], caret: { row: height, column: field.column } };
}
