import type { ToolItem } from '../../../protocol/shapes.js';
import type { Area, Border, Pane } from '../../paint/pane.js';
import type { Row } from '../../paint/row.js';
import type { Clock, State } from '../../state/state.js';
import type { ToolFocus } from '../../state/widgets.js';
import { callRows } from '../../views/call.js';
import { move, spaced, visibleRows, type Feed } from '../../views/feed.js';
import { overlayBorder } from '../../views/sheet.js';
import { keyHint, paragraph } from '../../views/text.js';
import { standingSections, type Section } from './sections.js';

const MAX_DEPTH = 3;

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

/** A subagent's calls hang from a line, without empty rows between them. */
function callBlock({ transcript: { calls } }: State, index: number, width: number, clock?: Clock): Row[] {
  const call = calls[index];
  if (!call) return [];
  const guide = '┆ '.repeat(Math.min(depthAt(calls, index), MAX_DEPTH));
  const rows = callRows(call, width - guide.length, clock);
  return guide ? rows.map((row) => [[guide, 'muted'], ...row]) : rows;
}

export function standingIds(state: State): Section['id'][] {
  return standingSections(state, state.size.columns).map(({ id }) => id);
}

/** The last block, if the selected one has gone. */
export function selectedBlock(state: State, { id }: ToolFocus): number {
  const { calls } = state.transcript;
  const standing = standingIds(state);
  const section = standing.findIndex((other) => other === id);
  if (section !== -1) return calls.length + section;
  const call = calls.findLastIndex((other) => other.id === id);
  return call === -1 ? calls.length + standing.length - 1 : call;
}

/** The calls, then the sections that so stay in view. */
export function toolFeed(state: State, width: number, clock?: Clock, selected?: number): Feed {
  const { calls } = state.transcript;
  const sections = standingSections(state, width);
  return {
    length: calls.length + sections.length,
    at(index) {
      const plain = sections[index - calls.length]?.rows ?? callBlock(state, index, width, clock);
      const rows =
        index === selected ? plain.map((row, n): Row => (n ? row : row.map(([text]) => [text, 'infoBadge']))) : plain;
      return index === 0 || calls[index]?.parent_id ? rows : spaced(rows);
    },
  };
}

/** The keys that work while the tool log has the focus. */
export function toolLogHints(state: State, { isZoomed }: ToolFocus, place: Row = []): Border {
  const hints = [
    keyHint('open-call', 'open'),
    keyHint('close', 'back'),
    keyHint('zoom', isZoomed ? 'unzoom' : 'zoom'),
    keyHint('hide', 'hide'),
    keyHint('list-keys', 'keys'),
  ];
  return overlayBorder(state, state.size.columns, 'Tools', hints, place);
}

/** The selected block stays in the middle. */
function focusedPane(state: State, focus: ToolFocus, { rect, viewport }: Area, clock: Clock): Pane {
  const block = selectedBlock(state, focus);
  const feed = toolFeed(state, viewport.width, clock, block);
  const { length } = feed.at(block);
  const above = length > viewport.height ? 0 : (length - viewport.height) >> 1;
  const top = move(feed, { block: Math.max(0, block), row: 0 }, above);
  const place: Row = feed.length > 0 ? [[`${block + 1}/${feed.length}`, 'muted']] : [];
  const fillsScreen = rect.width === state.size.columns;
  return {
    rect,
    border: fillsScreen
      ? toolLogHints(state, focus, place)
      : { style: 'accent', topLeft: [['Tools', 'heading']], bottomRight: place },
    rows: feed.length > 0 ? visibleRows(feed, top, viewport.height).rows : emptyRows(viewport),
  };
}

function emptyRows({ width, height }: Area['viewport']): Row[] {
  return paragraph('Reads, edits and commands show here.', 'muted', width).slice(0, height);
}

export function toolLogPane(state: State, area: Area, clock: Clock): Pane {
  if (state.overlay?.kind === 'tools') return focusedPane(state, state.overlay, area, clock);
  const { rect, viewport } = area;
  const feed = toolFeed(state, viewport.width, clock);
  const { rows, footer } = visibleRows(feed, state.anchors.tools, viewport.height);
  const reach: Row = feed.length > 0 && !state.overlay ? keyHint('focus-tool-log', 'open', 'muted') : [];
  return {
    rect,
    border: { style: 'muted', topLeft: [['Tools', 'plain']], topRight: reach, bottomRight: footer },
    rows: feed.length > 0 ? rows : emptyRows(viewport),
  };
}
