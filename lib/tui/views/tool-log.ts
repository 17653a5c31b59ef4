import { wrap } from '../cells/wrap.js';
import { spread, type Row } from '../cells/row.js';
import type { State } from '../state/state.js';
import { callRows, processRows } from './call.js';
import { spaced, visibleRows, type Feed } from './feed.js';
import type { Area, Pane } from './pane.js';
import type { Clock } from './time.js';

const MAX_ENDED_PROCESSES = 2;

function backgroundRows({ session }: State, width: number): Row[] {
  const processes = session?.info.processes ?? [];
  const ended = processes.filter(({ state }) => state === 'exited').slice(-MAX_ENDED_PROCESSES);
  const running = processes.filter(({ state }) => state === 'running');
  if (processes.length === 0) return [];
  const heading = spread([['Background', 'heading']], running.length > 0 ? [['/stop', 'muted']] : [], width);
  return [heading, ...[...ended, ...running].flatMap((process) => processRows(process, width))];
}

/** The calls, then the background processes, which so stay in view. */
export function toolFeed(state: State, width: number, clock?: Clock): Feed {
  const { calls } = state.transcript;
  const background = backgroundRows(state, width);
  return {
    length: calls.length + (background.length > 0 ? 1 : 0),
    at(index) {
      const call = calls[index];
      const rows = call ? callRows(call, width, clock) : background;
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
