import type { Rect } from '../../paint/pane.js';
import { withDialog } from '../../state/dialog.js';
import type { State } from '../../state/state.js';
import { placePopup } from './view.js';

export function scrollDialog(state: State, room: Rect, rows: number): State {
  const popup = state.dialog && placePopup(state, state.dialog, room);
  if (!popup || !state.dialog) return state;
  const scroll = Math.max(0, Math.min(popup.maxScroll, popup.scroll + rows));
  // The chosen hunk stays among those in view, so that no key acts on one that cannot be seen.
  const starts = popup.content.hunkStarts;
  const hunkAt = (row: number) => starts?.findLastIndex((start, index) => index === 0 || start <= row) ?? 0;
  const inView = Math.max(hunkAt(scroll), Math.min(state.dialog.hunk, hunkAt(scroll + popup.bodyHeight - 1)));
  return withDialog(state, { scroll, hunk: starts ? inView : state.dialog.hunk });
}

/** Chooses a neighbouring hunk, and scrolls to it unless all of it is in view. */
export function moveHunk(state: State, room: Rect, direction: -1 | 1): State {
  const popup = state.dialog && placePopup(state, state.dialog, room);
  const hunk = (state.dialog?.hunk ?? 0) + direction;
  const starts = popup?.content.hunkStarts ?? [];
  const start = starts[hunk];
  if (!popup || start === undefined) return state;
  const end = starts[hunk + 1] ?? popup.content.body.length;
  const isInView = start >= popup.scroll && end <= popup.scroll + popup.bodyHeight;
  return withDialog(state, { hunk, scroll: isInView ? popup.scroll : start });
}
