// The mouse scrolls and selects. It never answers, chooses or moves the focus.
import { agents } from './agents/index.js';
import { frameOf } from './frame.js';
import { keyFor } from './input/keymap.js';
import { layOut } from './layout.js';
import { isMouseOn } from './state/preferences.js';
import { isOnSessions, step, type Clock, type State, type Step } from './state/state.js';
import type { Point, WidgetName } from './state/widgets.js';
import { selectedText } from './views/selection.js';
import { holdChat, scrollChat } from './widgets/chat/scrolling.js';
import { scrollOverlay } from './widgets/overlays/keys.js';
import { dialogs } from './widgets/popup/index.js';
import { toolLog } from './widgets/tool-log/index.js';

const WHEEL_ROWS = 3;

export function toggleMouse(state: State): State {
  const usesMouse = !isMouseOn(state);
  const hint = usesMouse
    ? 'The mouse scrolls and copies here'
    : `The terminal has the mouse; ${keyFor('toggle-mouse')} takes it back`;
  return { ...endSelection(state), usesMouse, hint };
}

export function onWheel(state: State, widget: WidgetName, direction: -1 | 1): Step {
  const { overlay } = state;
  const { chat, tools, detail, popup } = layOut(state);
  const rows = direction * WHEEL_ROWS;
  if (isOnSessions(state)) return step(agents?.onAgentsWheel(state, widget, rows) ?? state);
  switch (widget) {
    case 'popup':
      return step((popup && dialogs?.scrollDialog(state, popup, rows)) ?? state);
    case 'tools':
      if (overlay?.kind === 'tools') return step(toolLog?.moveInToolLog(state, overlay, direction) ?? state);
      return step(toolLog?.scrollToolLog(state, tools, rows) ?? state);
    case 'detail':
      return step(toolLog?.scrollDetail(state, detail, rows) ?? state);
    case 'overlay':
      return scrollOverlay(state, rows);
    case 'command':
      return step(state);
    default:
      return step(scrollChat(state, chat.viewport, rows));
  }
}

export function startSelection(state: State, pane: WidgetName, point: Point): State {
  const holdsChat = pane === 'chat' && !state.anchors.chat;
  const selection = { pane, from: point, to: point, hasMoved: false, holdsChat };
  return { ...(holdsChat ? holdChat(state, layOut(state).chat.viewport) : state), selection };
}

export function extendSelection(state: State, to: Point): State {
  return state.selection ? { ...state, selection: { ...state.selection, to, hasMoved: true } } : state;
}

export function endSelection(state: State): State {
  if (!state.selection) return state;
  const anchors = state.selection.holdsChat ? { ...state.anchors, chat: undefined } : state.anchors;
  return { ...state, anchors, selection: undefined };
}

export function copySelection(state: State, clock: Clock): Step {
  const { selection } = state;
  const pane = selection?.hasMoved && frameOf(state, clock).panes[selection.pane];
  const text = pane && selectedText(pane, selection);
  return text ? step(endSelection(state), { type: 'copy', what: 'the selection', text }) : step(endSelection(state));
}
