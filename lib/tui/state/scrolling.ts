import { chatFeed } from '../widgets/chat/view.js';
import { scrollBy } from '../views/feed.js';
import { layOut } from '../layout.js';
import { toolFeed } from '../widgets/tool-log/view.js';
import { withDialog } from './dialog.js';
import type { State } from './state.js';

export function scrollPane(state: State, pane: keyof State['anchors'], rows: number): State {
  const area = layOut(state)[pane];
  if (!area) return state;
  const { width, height } = area.viewport;
  const feed = pane === 'chat' ? chatFeed(state, width) : toolFeed(state, width);
  return { ...state, anchors: { ...state.anchors, [pane]: scrollBy(feed, state.anchors[pane], height, rows) } };
}

/** Puts a block at the top of the pane, unless all from there on fits in view anyway. */
export function scrollTo(state: State, pane: keyof State['anchors'], block: number): State {
  return scrollPane({ ...state, anchors: { ...state.anchors, [pane]: { block, row: 0 } } }, pane, 0);
}

export function scrollDialog(state: State, rows: number): State {
  const { popup } = layOut(state);
  if (!popup || !state.dialog) return state;
  const scroll = Math.max(0, Math.min(popup.maxScroll, popup.scroll + rows));
  // The chosen hunk stays among those in view, so that no key acts on one that cannot be seen.
  const starts = popup.content.hunkStarts;
  const hunkAt = (row: number) => starts?.findLastIndex((start, index) => index === 0 || start <= row) ?? 0;
  const inView = Math.max(hunkAt(scroll), Math.min(state.dialog.hunk, hunkAt(scroll + popup.bodyHeight - 1)));
  return withDialog(state, { scroll, hunk: starts ? inView : state.dialog.hunk });
}

/** Chooses a neighbouring hunk, and scrolls to it unless all of it is in view. */
export function moveHunk(state: State, direction: -1 | 1): State {
  const { popup } = layOut(state);
  const hunk = (state.dialog?.hunk ?? 0) + direction;
  const starts = popup?.content.hunkStarts ?? [];
  const start = starts[hunk];
  if (!popup || start === undefined) return state;
  const end = starts[hunk + 1] ?? popup.content.body.length;
  const isInView = start >= popup.scroll && end <= popup.scroll + popup.bodyHeight;
  return withDialog(state, { hunk, scroll: isInView ? popup.scroll : start });
}

/** A page keeps one row of the last, to read on from. */
export function scrollPage(state: State, direction: -1 | 1): State {
  const { popup, chat } = layOut(state);
  const rows = direction * Math.max(1, (popup?.bodyHeight ?? chat.viewport.height) - 1);
  return popup ? scrollDialog(state, rows) : scrollPane(state, 'chat', rows);
}
