// The mouse scrolls and selects. It never answers, chooses or moves the focus.
import type { MouseReport } from './input/mouse.js';
import { keyFor } from './input/keymap.js';
import { chatFeed } from './widgets/chat/view.js';
import { resolve } from './views/feed.js';
import { frameOf, PANE_NAMES, type Frame } from './frame.js';
import { layOut } from './layout.js';
import { selectedText } from './views/selection.js';
import type { Clock } from './views/time.js';
import { withOverlay } from './state/overlay.js';
import { scrolled } from './widgets/overlays/pager-keys.js';
import { matchesOf } from './widgets/overlays/picker.js';
import { scrollDialog, scrollPane } from './state/scrolling.js';
import { askForPreview } from './widgets/overlays/session-picker.js';
import { step, type State, type Step } from './state/state.js';
import { moveInToolLog } from './widgets/tool-log/keys.js';

const WHEEL_ROWS = 3;

type PaneName = (typeof PANE_NAMES)[number];

export interface Point {
  column: number;
  row: number;
}

export interface Selection {
  pane: PaneName;
  from: Point;
  to: Point;
  hasMoved: boolean;
  /** The chat is held still under the pointer, and follows new text again afterwards. */
  holdsChat: boolean;
}

export function isMouseOn({ usesMouse, settings }: State): boolean {
  return usesMouse ?? settings['display.mouse'] ?? true;
}

export function toggleMouse(state: State): State {
  const usesMouse = !isMouseOn(state);
  const hint = usesMouse
    ? 'The mouse scrolls and copies here'
    : `The terminal has the mouse; ${keyFor('toggle-mouse')} takes it back`;
  return { ...endSelection(state), usesMouse, hint };
}

export function endSelection(state: State): State {
  if (!state.selection) return state;
  const anchors = state.selection.holdsChat ? { ...state.anchors, chat: undefined } : state.anchors;
  return { ...state, anchors, selection: undefined };
}

function paneAt({ panes }: Frame, { column, row }: Point): PaneName | undefined {
  return PANE_NAMES.findLast((name) => {
    const { left, top, width, height } = panes[name]?.rect ?? { left: 0, top: 0, width: 0, height: 0 };
    return column >= left && column < left + width && row >= top && row < top + height;
  });
}

function wheel(state: State, pane: PaneName | undefined, direction: -1 | 1): Step {
  const { overlay } = state;
  const rows = direction * WHEEL_ROWS;
  if (pane === 'popup') return step(scrollDialog(state, rows));
  if (pane === 'tools' && overlay?.kind === 'tools') return step(moveInToolLog(state, overlay, direction));
  if (pane === 'overlay' && overlay?.kind === 'pager') return step(withOverlay(state, scrolled(state, overlay, rows)));
  if (pane === 'overlay' && overlay?.kind === 'picker') {
    const selected = Math.max(0, Math.min(matchesOf(overlay).length - 1, overlay.selected + direction));
    return overlay.stage ? step(state) : askForPreview(withOverlay(state, { ...overlay, selected }));
  }
  return step(pane === 'command' ? state : scrollPane(state, pane === 'tools' ? pane : 'chat', rows));
}

function press(state: State, pane: PaneName, point: Point): State {
  const holdsChat = pane === 'chat' && !state.anchors.chat;
  const { width, height } = layOut(state).chat.viewport;
  const chat = holdsChat ? resolve(chatFeed(state, width), undefined, height).top : state.anchors.chat;
  const selection = { pane, from: point, to: point, hasMoved: false, holdsChat };
  return { ...state, anchors: { ...state.anchors, chat }, selection };
}

export function onMouse(state: State, { action, column, row }: MouseReport, clock: Clock): Step {
  const { selection } = state;
  const point = { column, row };
  if (action === 'drag') return step({ ...state, selection: selection && { ...selection, to: point, hasMoved: true } });
  const frame = frameOf(state, clock);
  const ended = endSelection(state);
  if (action === 'release') {
    const pane = selection?.hasMoved && frame.panes[selection.pane];
    const text = pane && selectedText(pane, selection);
    return text ? step(ended, { type: 'copy', what: 'the selection', text }) : step(ended);
  }
  const pane = paneAt(frame, point);
  if (action === 'press') return step(pane ? press(ended, pane, point) : ended);
  return wheel(ended, pane, action === 'wheel-up' ? -1 : 1);
}
