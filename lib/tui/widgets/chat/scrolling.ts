import type { Viewport } from '../../paint/pane.js';
import type { State } from '../../state/state.js';
import { resolve, scrollBy } from '../../views/feed.js';
import { chatFeed } from './view.js';

export function scrollChat(state: State, { width, height }: Viewport, rows: number): State {
  const chat = scrollBy(chatFeed(state, width), state.anchors.chat, height, rows);
  return { ...state, anchors: { ...state.anchors, chat } };
}

/** A page keeps one row of the last, to read on from. */
export function pageChat(state: State, viewport: Viewport, direction: -1 | 1): State {
  return scrollChat(state, viewport, direction * Math.max(1, viewport.height - 1));
}

/** Puts a block at the top, unless all from there on fits in view anyway. */
export function scrollChatTo(state: State, viewport: Viewport, block: number): State {
  return scrollChat({ ...state, anchors: { ...state.anchors, chat: { block, row: 0 } } }, viewport, 0);
}

/** Keeps what is in view there, whatever text arrives. */
export function holdChat(state: State, { width, height }: Viewport): State {
  return { ...state, anchors: { ...state.anchors, chat: resolve(chatFeed(state, width), undefined, height).top } };
}
