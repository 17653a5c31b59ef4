import { wrap } from '../cells/wrap.js';
import type { Row } from '../cells/row.js';
import { depthAt } from '../state/nesting.js';
import type { State } from '../state/state.js';
import { callRows } from './call.js';
import { spaced, visibleRows, type Feed } from './feed.js';
import type { Area, Pane } from './pane.js';
import { standingSections } from './standing.js';
import type { Clock } from './time.js';

const MAX_DEPTH = 3;

/** A subagent's calls hang from a line, without empty rows between them. */
function callBlock({ transcript: { calls } }: State, index: number, width: number, clock?: Clock): Row[] {
  const call = calls[index];
  if (!call) return [];
  const guide = '┆ '.repeat(Math.min(depthAt(calls, index), MAX_DEPTH));
  const rows = callRows(call, width - guide.length, clock);
  return guide ? rows.map((row) => [[guide, 'muted'], ...row]) : rows;
}

/** The calls, then the sections that so stay in view. */
export function toolFeed(state: State, width: number, clock?: Clock): Feed {
  const { calls } = state.transcript;
  const sections = standingSections(state, width);
  return {
    length: calls.length + sections.length,
    at(index) {
      const rows = sections[index - calls.length]?.rows ?? callBlock(state, index, width, clock);
      return index === 0 || calls[index]?.parent_id ? rows : spaced(rows);
    },
  };
}

export function toolLogPane(state: State, { rect, viewport }: Area, clock: Clock): Pane {
  const feed = toolFeed(state, viewport.width, clock);
  const { rows, footer } = visibleRows(feed, state.anchors.tools, viewport.height);
  const empty = () =>
    wrap('Reads, edits and commands show here.', viewport.width).map((text): Row => [[text, 'muted']]);
  return {
    rect,
    border: { style: 'muted', topLeft: [['Tools', 'plain']], bottomRight: footer },
    rows: feed.length > 0 ? rows : empty().slice(0, viewport.height),
  };
}
