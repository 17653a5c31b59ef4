// Routes a keystroke: to a command that was stepped into, else to an overlay, else to the dialog,
// then to the keys that work anywhere, then to the composer.
import { ANYWHERE } from './actions.js';
import { submitDraft } from './commands/submit.js';
import { nameOf, type Keystroke } from './input/decoder.js';
import { actionFor, type Action } from './input/keymap.js';
import { layOut } from './layout.js';
import { touch, withdrawAnswer, withoutRule } from './state/dialog.js';
import type { Effect } from './state/events.js';
import { closeOverlay } from './state/overlay.js';
import { step, type State, type Step } from './state/state.js';
import type { Overlay } from './state/widgets.js';
import { onSearchKey } from './widgets/chat/search-keys.js';
import { onComposerKey, onListKey } from './widgets/composer/keys.js';
import { onPagerKey } from './widgets/overlays/pager-keys.js';
import { onPickerKey } from './widgets/overlays/picker-keys.js';
import { askForPreview, onSessionKey } from './widgets/overlays/session-picker.js';
import { onApprovalKey } from './widgets/popup/approval-keys.js';
import { onClarifyKey } from './widgets/popup/question-keys.js';
import { onDemoKey, onSecretKey } from './widgets/popup/secret-keys.js';
import { onCommandKey } from './widgets/step-in/keys.js';
import { onToolLogKey } from './widgets/tool-log/keys.js';

/** A closing key this soon after the last is the same gesture, and must not stop the turn or dismiss a question. */
const HAMMERING_MS = 400;
const STILL_WORK: readonly Action<'anywhere'>[] = ['list-keys', 'repaint', 'suspend'];

function isClosing(stroke: Keystroke): boolean {
  return actionFor('overlay', nameOf(stroke)) === 'close';
}

function onOwnKey(state: State, overlay: Overlay, stroke: Keystroke, now: number): Step | undefined {
  if (overlay.kind === 'pager') return onPagerKey(state, overlay, stroke);
  if (overlay.kind === 'search') return onSearchKey(state, overlay, stroke, layOut(state).chat.viewport);
  if (overlay.kind === 'tools') return onToolLogKey(state, overlay, stroke);
  return (
    onSessionKey(state, overlay, stroke) ??
    onPickerKey(state, overlay, stroke, {
      submit: submitDraft,
      runAction: (action, from) => ANYWHERE[action](from, now),
    })
  );
}

function routeInOverlay(state: State, overlay: Overlay, stroke: Keystroke, now: number): Step {
  const taken = onOwnKey(state, overlay, stroke, now);
  if (taken) return taken;
  if (isClosing(stroke)) return step({ ...closeOverlay(state), overlayClosedAt: now });
  const action = actionFor('anywhere', nameOf(stroke));
  return action && STILL_WORK.includes(action) ? ANYWHERE[action](state, now) : step(state);
}

/** Undefined when no overlay has a claim on the key. */
function onOverlayKey(state: State, stroke: Keystroke, now: number): Step | undefined {
  const { overlay, dialog, overlayClosedAt = -Infinity } = state;
  if (!overlay) {
    const isRepeat = stroke.type === 'key' && isClosing(stroke) && now - overlayClosedAt < HAMMERING_MS;
    return isRepeat ? step({ ...state, overlayClosedAt: now }) : undefined;
  }
  const routed = routeInOverlay({ ...state, hint: undefined }, overlay, stroke, now);
  // The user is there, so the request that waits does not time out.
  const touch: Effect[] =
    dialog?.prompt.kind === 'approval' ? [{ type: 'touch', promptId: dialog.prompt.prompt_id }] : [];
  const previewed = askForPreview(routed.state);
  return step(previewed.state, ...touch, ...routed.effects, ...previewed.effects);
}

const DIALOG_KEYS = { approval: onApprovalKey, confirm: onApprovalKey, secret: onSecretKey, clarify: onClarifyKey };

function route(state: State, stroke: Keystroke, now: number): Step {
  const { dialog } = state;
  const taken =
    onListKey(state, stroke) ??
    (dialog &&
      (onDemoKey(state, dialog, stroke) ??
        DIALOG_KEYS[dialog.prompt.kind](state, dialog, stroke, now, layOut(state).popupRoom)));
  if (taken) return taken;
  const action = actionFor('anywhere', nameOf(stroke));
  const rest = withdrawAnswer(action === 'page-up' || action === 'page-down' ? state : withoutRule(state));
  if (action) return ANYWHERE[action](rest, now);
  return dialog?.focus === 'dialog' ? step(rest) : onComposerKey(rest, stroke, now, submitDraft);
}

export function onKeystroke(state: State, stroke: Keystroke, now: number): Step {
  if (state.composer.editing) return step(state);
  if (state.steppedIn) return onCommandKey({ ...state, hint: undefined }, state.steppedIn, stroke, now);
  const overlaid = onOverlayKey(state, stroke, now);
  if (overlaid) return overlaid;
  const touched = state.dialog?.touchedAt === undefined ? step(state) : touch(state, now);
  const routed = route({ ...touched.state, hint: undefined }, stroke, now);
  return step(routed.state, ...touched.effects, ...routed.effects);
}
