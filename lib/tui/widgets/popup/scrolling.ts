import { START, withDialog } from '../../state/dialog.js';
import type { State } from '../../state/state.js';
import type { Anchor } from '../../state/widgets.js';
import { move } from '../../views/feed.js';
import { viewOf, type BodyView } from './body.js';
import type { Subject } from './content.js';
import type { Popup } from './view.js';

/** The first and the last. The name of a file, which may cover the top row, shows none of its hunks. */
export function hunksInView({ change }: Subject, { blocks }: BodyView): [first: number, last: number] | undefined {
  const hunks = (blocks.length > 1 ? blocks.slice(1) : blocks).flatMap((block) => {
    const section = change?.diff.entries[block - change.start]?.section ?? -1;
    return section < 0 ? [] : section;
  });
  return hunks.length > 0 ? [Math.min(...hunks), Math.max(...hunks)] : undefined;
}

/** The chosen hunk stays among those in view, so that no key acts on one that cannot be seen. */
export function showFrom(state: State, { body, bodyHeight, content }: Popup, top: Anchor, chosen?: number): State {
  const { dialog } = state;
  const view = viewOf(body, top, bodyHeight);
  if (!dialog || dialog.stage) return withDialog(state, { stageScroll: view.top });
  const [first, last] = (content.subject && hunksInView(content.subject, view)) ?? [];
  const wanted = chosen ?? dialog.hunk;
  const hunk = first === undefined ? (view.above > 0 ? wanted : 0) : Math.max(first, Math.min(wanted, last ?? first));
  return withDialog(state, { scroll: view.top, hunk });
}

export function scrollDialog(state: State, popup: Popup, rows: number): State {
  if (Number.isFinite(rows)) return showFrom(state, popup, move(popup.body, popup.view.top, rows));
  const lastHunk = (popup.content.subject?.change?.diff.sections.length ?? 1) - 1;
  return rows < 0 ? showFrom(state, popup, START, 0) : showFrom(state, popup, { block: Infinity, row: 0 }, lastHunk);
}

export function pageDialog(state: State, popup: Popup, direction: -1 | 1): State {
  return scrollDialog(state, popup, direction * Math.max(1, popup.bodyHeight - 1));
}

/** Chooses a hunk, and scrolls to it unless all of it is in view. */
export function showHunk(state: State, popup: Popup, hunk: number, alwaysScrolls = false): State {
  const { change } = popup.content.subject ?? {};
  const section = change?.diff.sections[hunk];
  if (!change || !section) return state;
  const { blocks, below, top } = popup.view;
  const [start, end] = [change.start + section.start, change.start + section.end];
  const isInView = start > top.block && (below === 0 || end <= (blocks.at(-1) ?? 0));
  if (isInView && !alwaysScrolls) return withDialog(state, { hunk });
  return withDialog(showFrom(state, popup, { block: start, row: 0 }), { hunk });
}
