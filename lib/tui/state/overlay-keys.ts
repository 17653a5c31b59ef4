// While an overlay is open it gets every key, so none can reach a dialog.
import { nameOf, type Keystroke } from '../input/decoder.js';
import { actionFor, type Action } from '../keymap.js';
import { closeOverlay, type Overlay } from './overlay.js';
import { onPickerKey, type RunAction } from './picker-keys.js';
import { step, type Effect, type State, type Step } from './state.js';

/** A closing key this soon after the last is the same gesture, and must not stop the turn or dismiss a question. */
const HAMMERING_MS = 400;
const STILL_WORK: readonly Action<'anywhere'>[] = ['repaint', 'suspend'];

function isClosing(stroke: Keystroke): boolean {
  return actionFor('overlay', nameOf(stroke)) === 'close';
}

function route(state: State, overlay: Overlay, stroke: Keystroke, now: number, runAction: RunAction): Step {
  const taken = onPickerKey(state, overlay, stroke, runAction);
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
  return step(routed.state, ...touch, ...routed.effects);
}
