import { library } from '../../markdown/libraries.js';
import { CHROME, type Pane, type Rect } from '../../paint/pane.js';
import type { Row } from '../../paint/row.js';
import type { State } from '../../state/state.js';
import type { Anchor, Search } from '../../state/widgets.js';
import { rowsBetween, visibleRows, type Feed } from '../../views/feed.js';
import { lineField, overlayBorder, sheet } from '../../views/sheet.js';
import { keyHint } from '../../views/text.js';
import { withMatches } from './matches.js';

/** The rows in view, with every match among them marked. */
export function searchedRows(feed: Feed, anchor: Anchor | undefined, height: number, { query, hit }: Search) {
  const { rows, footer, top } = visibleRows(feed, anchor, height);
  const row = hit ? rowsBetween(feed, top, hit, height) : -1;
  return { rows: withMatches(rows, query.text, hit && { row, offset: hit.offset }), footer };
}

export function searchRect(state: State): Rect {
  return sheet(state, 1);
}

export function searchPane(state: State, { query, hit, hasWrapped }: Search, rect: Rect): Pane {
  // Matches are placed in text as it will be drawn, which takes the lexer.
  library('inline');
  const field = lineField('/ ', query, 'Text to find; a capital letter makes case count', rect.width - CHROME.width);
  const hints = [keyHint('search-older', 'older'), keyHint('search-newer', 'newer'), keyHint('close', 'close')];
  const outcome: Row = !hit && query.text.trim() ? [['no match', 'bad']] : hasWrapped ? [['wrapped', 'attention']] : [];
  const border = overlayBorder(state, rect.width, 'Search the chat', hints, outcome);
  return { rect, border, rows: [field.row], caret: { row: 0, column: field.column } };
}
