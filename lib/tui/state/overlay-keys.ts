// While an overlay is open it gets every key, so none can reach a dialog.
import { nameOf, type Keystroke } from '../input/decoder.js';
import { actionFor, type Action } from '../input/keymap.js';
import { closeOverlay, type Overlay } from './overlay.js';
import { onPagerKey } from '../widgets/overlays/pager-keys.js';
import { onPickerKey, type RunAction } from '../widgets/overlays/picker-keys.js';
import { onSearchKey } from '../widgets/chat/search.js';
import { askForPreview, onSessionKey } from '../widgets/overlays/session-picker.js';
import { step, type Effect, type State, type Step } from './state.js';
import { onToolLogKey } from '../widgets/tool-log/keys.js';

/** A closing key this soon after the last is the same gesture, and must not stop the turn or dismiss a question. */
const HAMMERING_MS = 400;
const STILL_WORK: readonly Action<'anywhere'>[] = ['list-keys', 'repaint', 'suspend'];

function isClosing(stroke: Keystroke): boolean {
  return actionFor('overlay', nameOf(stroke)) === 'close';
}

function onOwnKey(state: State, overlay: Overlay, stroke: Keystroke, runAction: RunAction): Step | undefined {
  if (overlay.kind === 'pager') return onPagerKey(state, overlay, stroke);
  if (overlay.kind === 'search') return onSearchKey(state, overlay, stroke);
  if (overlay.kind === 'tools') return onToolLogKey(state, overlay, stroke);
  return onSessionKey(state, overlay, stroke) ?? onPickerKey(state, overlay, stroke, runAction);
}

function route(state: State, overlay: Overlay, stroke: Keystroke, now: number, runAction: RunAction): Step {
  const taken = onOwnKey(state, overlay, stroke, runAction);
  if (taken) return taken;
  if (isClosing(stroke)) return step({ ...closeOverlay(state), overlayClosedAt: now });
  const action = actionFor('anywhere', nameOf(stroke));
  return action && STILL_WORK.includes(action) ? runAction(action, state) : step(state);
}

/** Undefined when no overlay has a claim on the key. */
export function onOverlayKey(state: State, stroke: Keystroke, now: number, runAction: RunAction): Step | undefined {
  const { overlay, dialog, overlayClosedAt = -Infinity } = state;
  if (!overlay) {
    const isRepeat = stroke.type === 'key' && isClosing(stroke) && now - overlayClosedAt < HAMMERING_MS;
    return isRepeat ? step({ ...state, overlayClosedAt: now }) : undefined;
  }
  const routed = route({ ...state, hint: undefined }, overlay, stroke, now, runAction);
  // The user is there, so the request that waits does not time out.
  const touch: Effect[] =
    dialog?.prompt.kind === 'approval' ? [{ type: 'touch', promptId: dialog.prompt.prompt_id }] : [];
  const previewed = askForPreview(routed.state);
  return step(previewed.state, ...touch, ...routed.effects, ...previewed.effects);
}
