import { wrap } from '../cells/wrap.js';
import type { Row } from '../cells/row.js';
import type { State } from '../state/state.js';
import { callRows } from './call.js';
import { spaced, visibleRows, type Feed } from './feed.js';
import type { Area, Pane } from './pane.js';
import type { Clock } from './time.js';

export function toolFeed({ transcript: { calls } }: State, width: number, clock?: Clock): Feed {
  return {
    length: calls.length,
    at(index) {
      const call = calls[index];
      const rows = call ? callRows(call, width, clock) : [];
      return index === 0 ? rows : spaced(rows);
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
