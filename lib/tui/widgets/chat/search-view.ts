import type { Row } from '../../paint/row.js';
import { library } from '../../markdown/libraries.js';
import type { Search } from './search.js';
import type { Anchor, State } from '../../state/state.js';
import { rowsBetween, visibleRows, type Feed } from '../../views/feed.js';
import { withMatches } from './matches.js';
import { lineField, overlayBorder, sheet } from '../../views/overlay-frame.js';
import { CHROME, keyHint, type Pane } from '../../views/pane.js';

/** The rows in view, with every match among them marked. */
export function searchedRows(feed: Feed, anchor: Anchor | undefined, height: number, { query, hit }: Search) {
  const { rows, footer, top } = visibleRows(feed, anchor, height);
  const row = hit ? rowsBetween(feed, top, hit, height) : -1;
  return { rows: withMatches(rows, query.text, hit && { row, offset: hit.offset }), footer };
}

export function searchPane(state: State, { query, hit, hasWrapped }: Search): Pane {
  // Matches are placed in text as it will be drawn, which takes the lexer.
  library('inline');
  const rect = sheet(state, 1);
  const field = lineField('/ ', query, 'Text to find; a capital letter makes case count', rect.width - CHROME.width);
  const hints = [keyHint('search-older', 'older'), keyHint('search-newer', 'newer'), keyHint('close', 'close')];
  const outcome: Row = !hit && query.text.trim() ? [['no match', 'bad']] : hasWrapped ? [['wrapped', 'attention']] : [];
  const border = overlayBorder(state, rect.width, 'Search the chat', hints, outcome);
  return { rect, border, rows: [field.row], caret: { row: 0, column: field.column } };
}
