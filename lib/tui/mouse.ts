// The mouse scrolls and selects. It never answers, chooses or moves the focus.
import { frameOf, type Frame } from './frame.js';
import { keyFor } from './input/keymap.js';
import type { MouseReport } from './input/mouse.js';
import { layOut } from './layout.js';
import { withOverlay } from './state/overlay.js';
import { isMouseOn } from './state/preferences.js';
import { step, type Clock, type State, type Step } from './state/state.js';
import { PANE_NAMES, type Point, type WidgetName } from './state/widgets.js';
import { selectedText } from './views/selection.js';
import { holdChat, scrollChat } from './widgets/chat/scrolling.js';
import { scrolled } from './widgets/overlays/pager-keys.js';
import { moveInPicker } from './widgets/overlays/picker-keys.js';
import { askForPreview } from './widgets/overlays/session-picker.js';
import { scrollDialog } from './widgets/popup/scrolling.js';
import { moveInToolLog, scrollToolLog } from './widgets/tool-log/keys.js';

const WHEEL_ROWS = 3;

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

function paneAt({ panes }: Frame, { column, row }: Point): WidgetName | undefined {
  return PANE_NAMES.findLast((name) => {
    const { left, top, width, height } = panes[name]?.rect ?? { left: 0, top: 0, width: 0, height: 0 };
    return column >= left && column < left + width && row >= top && row < top + height;
  });
}

function wheel(state: State, widget: WidgetName | undefined, direction: -1 | 1): Step {
  const { overlay } = state;
  const { chat, tools, popup, popupRoom } = layOut(state);
  const rows = direction * WHEEL_ROWS;
  switch (widget) {
    case 'popup':
      return step(popup ? scrollDialog(state, popupRoom, rows) : state);
    case 'tools':
      return step(
        overlay?.kind === 'tools' ? moveInToolLog(state, overlay, direction) : scrollToolLog(state, tools, rows),
      );
    case 'overlay':
      if (overlay?.kind === 'pager') return step(withOverlay(state, scrolled(state, overlay, rows)));
      return overlay?.kind === 'picker' && !overlay.stage
        ? askForPreview(moveInPicker(state, overlay, direction))
        : step(state);
    case 'command':
      return step(state);
    default:
      return step(scrollChat(state, chat.viewport, rows));
  }
}

function press(state: State, pane: WidgetName, point: Point): State {
  const holdsChat = pane === 'chat' && !state.anchors.chat;
  const selection = { pane, from: point, to: point, hasMoved: false, holdsChat };
  return { ...(holdsChat ? holdChat(state, layOut(state).chat.viewport) : state), selection };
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
