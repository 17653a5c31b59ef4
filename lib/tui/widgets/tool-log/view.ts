import type { ToolItem } from '../../../protocol/shapes.js';
import { keyFor } from '../../input/keymap.js';
import type { Area, Border, Pane } from '../../paint/pane.js';
import type { Row } from '../../paint/row.js';
import type { Clock, State } from '../../state/state.js';
import type { ToolFocus } from '../../state/widgets.js';
import { move, spaced, visibleRows, type Feed } from '../../views/feed.js';
import { lineField, overlayBorder } from '../../views/sheet.js';
import { keyHint } from '../../views/text.js';
import { isFailure, listingOf, queryOf } from './listing.js';
import { detailOf } from './look-up.js';
import { callRow, openRows, summaryRows } from './rows.js';
import { standingSections } from './sections.js';
import { emptyToolLog } from './showing.js';

const MAX_DEPTH = 3;
const OPEN_ROWS = 6;

interface Looks {
  clock?: Clock;
  focus?: ToolFocus;
  /** How many rows of its output an open call shows. With none, the chosen call stays shut. */
  outputRows?: number;
}

/** How many ancestors the call at this index has. */
function depthAt(calls: readonly ToolItem[], index: number): number {
  let depth = 0;
  for (let at = index - 1, wanted = calls[index]?.parent_id; wanted && at >= 0; at--) {
    if (calls[at]?.id !== wanted) continue;
    wanted = calls[at]?.parent_id;
    depth++;
  }
  return depth;
}

function marked([first = [], ...rest]: Row[]): Row[] {
  return [first.map(([text]) => [text, 'infoBadge']), ...rest];
}

/** The calls, then the sections that so stay in view. A subagent's calls hang from a line. */
export function toolFeed(state: State, width: number, { clock, focus, outputRows = OPEN_ROWS }: Looks = {}): Feed {
  const { calls, chosen } = listingOf(state, focus);
  const sections = queryOf(focus) ? [] : standingSections(state, width);
  function callBlock(call: ToolItem, index: number): Row[] {
    const guide = queryOf(focus) ? '' : '┆ '.repeat(Math.min(depthAt(calls, index), MAX_DEPTH));
    const room = width - guide.length;
    const isChosen = index === chosen;
    const isRunning = call.state === 'running' && calls[index + 1]?.parent_id !== call.id;
    const isOpen = focus ? isChosen && outputRows > 0 : isRunning || (index === calls.length - 1 && isFailure(call));
    const { row, isCut } = callRow(call, room, clock);
    const rows = [
      row,
      ...(isOpen && isChosen && isCut && !call.diff ? summaryRows(call, room) : []),
      ...(isOpen ? openRows(call, room, outputRows, isChosen ? detailOf(state, call) : undefined) : []),
    ];
    return (isChosen ? marked(rows) : rows).map((row) => (guide ? [[guide, 'muted'], ...row] : row));
  }
  return {
    length: calls.length + sections.length,
    at(index) {
      const call = calls[index];
      if (call) return callBlock(call, index);
      const plain = sections[index - calls.length]?.rows ?? [];
      const rows = index === chosen ? marked(plain) : plain;
      return index === 0 ? rows : spaced(rows);
    },
  };
}

/** The keys that work while the tool log has the focus. */
export function toolLogHints(state: State, { isZoomed, filter }: ToolFocus, width: number, place: Row = []): Border {
  const hints = [
    keyHint('open-call', 'open'),
    keyHint('close', filter ? 'show all' : 'back'),
    keyHint('filter-calls', 'filter'),
    ...(state.transcript.calls.some(isFailure) ? [keyHint('next-failure', 'failure')] : []),
    keyHint('search-call', 'search'),
    keyHint('copy-result', 'copy'),
    keyHint('list-keys', 'keys'),
    keyHint('zoom', isZoomed ? 'show the chat' : 'zoom'),
    keyHint('hide', 'hide'),
  ];
  const whileTyping = [keyHint('submit', 'done'), keyHint('close', 'show all')];
  return overlayBorder(state, width, 'Tools', filter?.isTyping ? whileTyping : hints, place);
}

/** The chosen block stays in the middle. */
function focusedPane(state: State, focus: ToolFocus, area: Area, clock: Clock, hasDetail: boolean): Pane {
  const { rect, viewport } = area;
  const field = focus.filter && lineField('Filter: ', focus.filter.query, '', viewport.width);
  const height = viewport.height - (field ? 1 : 0);
  const { chosen } = listingOf(state, focus);
  const feed = toolFeed(state, viewport.width, { clock, focus, outputRows: hasDetail ? 0 : Math.max(2, height >> 1) });
  const { length } = feed.at(chosen);
  const top = move(feed, { block: Math.max(0, chosen), row: 0 }, length > height ? 0 : (length - height) >> 1);
  const nothing: readonly Row[] = field
    ? [[[`Nothing matches. ${keyFor('close')} shows all.`, 'muted']]]
    : emptyToolLog(area).rows;
  const rows = feed.length > 0 ? visibleRows(feed, top, height).rows : nothing;
  const place: Row = feed.length > 0 ? [[`${chosen + 1}/${feed.length}`, 'muted']] : [];
  const fillsScreen = rect.width === state.size.columns;
  return {
    rect,
    border: fillsScreen
      ? toolLogHints(state, focus, rect.width, place)
      : { style: 'accent', topLeft: [['Tools', 'heading']], bottomRight: place },
    rows: field ? [field.row, ...rows] : rows,
    caret: field && focus.filter?.isTyping ? { row: 0, column: field.column } : undefined,
  };
}

export function toolLogPane(state: State, area: Area, clock: Clock, hasDetail: boolean): Pane {
  if (state.overlay?.kind === 'tools') return focusedPane(state, state.overlay, area, clock, hasDetail);
  const { rect, viewport } = area;
  const feed = toolFeed(state, viewport.width, { clock });
  if (feed.length === 0) return emptyToolLog(area);
  const { rows, footer } = visibleRows(feed, state.anchors.tools, viewport.height);
  const reach: Row = state.overlay ? [] : keyHint('focus-tool-log', 'open', 'muted');
  return {
    rect,
    border: { style: 'muted', topLeft: [['Tools', 'plain']], topRight: reach, bottomRight: footer },
    rows,
  };
}
