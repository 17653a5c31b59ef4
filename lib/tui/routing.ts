// What a key means to the widget that blessed gave it to, and where it goes if that widget passes it on.
import { ANYWHERE } from './actions.js';
import { agents } from './agents/index.js';
import { submitDraft, submitLine } from './commands/submit.js';
import { nameOf, type Keystroke } from './input/decoder.js';
import { actionFor, type Action } from './input/keymap.js';
import { layOut } from './layout.js';
import { touch, withdrawAnswer, withoutRule } from './state/dialog.js';
import type { Effect } from './state/events.js';
import { closeOverlay } from './state/overlay.js';
import { attended, isOnSessions, step, type State, type Step } from './state/state.js';
import type { FocusName } from './state/widgets.js';
import { onSearchKey } from './widgets/chat/search-keys.js';
import { onComposerKey, onListKey } from './widgets/composer/keys.js';
import { onOverlayKey } from './widgets/overlays/keys.js';
import { askForMore } from './widgets/overlays/session-picker.js';
import { dialogs } from './widgets/popup/index.js';
import { onCommandKey } from './widgets/step-in/keys.js';
import { toolLog } from './widgets/tool-log/index.js';

/** A closing key this soon after the last is the same gesture, and must not stop the turn or dismiss a question. */
const HAMMERING_MS = 400;
const STILL_WORK: readonly Action<'anywhere'>[] = ['list-keys', 'list-sessions', 'repaint', 'suspend'];

type Route = (state: State, stroke: Keystroke, now: number) => Step;
/** Undefined passes the key on. */
type Claim = (state: State, stroke: Keystroke, now: number) => Step | undefined;

function isClosing(stroke: Keystroke): boolean {
  return actionFor('overlay', nameOf(stroke)) === 'close';
}

function onSharedOverlayKey(state: State, stroke: Keystroke, now: number): Step {
  if (isClosing(stroke)) return step({ ...closeOverlay(state), overlayClosedAt: now });
  const action = actionFor('anywhere', nameOf(stroke));
  return action && STILL_WORK.includes(action) ? ANYWHERE[action](state, now) : step(state);
}

/** No key gets past an overlay, so none can reach a dialog. */
function asOverlay(claim: Claim): Route {
  return (before, stroke, now) => {
    const state = { ...before, hint: undefined };
    const routed = claim(state, stroke, now) ?? onSharedOverlayKey(state, stroke, now);
    const prompt = state.dialog?.prompt;
    // The user is there, so the request that waits does not time out.
    const touched: Effect[] = prompt?.kind === 'approval' ? [{ type: 'touch', promptId: prompt.prompt_id }] : [];
    const previewed = askForMore(routed.state);
    return step(previewed.state, ...touched, ...routed.effects, ...previewed.effects);
  };
}

/** A key that the dialog passes on takes back an answer that is not yet given. A rule stays while it is paged through. */
function passOn(state: State, stroke: Keystroke, now: number, last: Route): Step {
  const action = actionFor('anywhere', nameOf(stroke));
  const rest = withdrawAnswer(action === 'page-up' || action === 'page-down' ? state : withoutRule(state));
  return action ? ANYWHERE[action](rest, now) : last(rest, stroke, now);
}

/** A key goes to `claim`, then to the keys that work anywhere, then to `last`. */
function inConversation(claim: Claim, last: Route): Route {
  return (before, stroke, now) => {
    const isRepeat = stroke.type === 'key' && now - (before.overlayClosedAt ?? -Infinity) < HAMMERING_MS;
    if (isRepeat && isClosing(stroke)) return step({ ...before, overlayClosedAt: now });
    const touched = before.dialog?.touchedAt === undefined ? step(before) : touch(before, now);
    const state = { ...touched.state, hint: undefined };
    const routed = claim(state, stroke, now) ?? passOn(state, stroke, now, last);
    return step(routed.state, ...touched.effects, ...routed.effects);
  };
}

const onSessionsKey = asOverlay((state, stroke, now) => agents?.onAgentsKey(state, stroke, now, submitLine));

const ROUTES: Record<FocusName, Route> = {
  field: onSessionsKey,
  composer: inConversation(
    (state, stroke, now) =>
      onListKey(state, stroke) ?? (state.dialog && dialogs?.onKeyBesidePopup(state, stroke, now, layOut(state).popup)),
    (state, stroke, now) => onComposerKey(state, stroke, now, submitDraft),
  ),
  popup: inConversation(
    (state, stroke, now) => {
      const { popup } = layOut(state);
      return popup && dialogs?.onPopupKey(state, stroke, now, popup);
    },
    (state) => step(state),
  ),
  tools: asOverlay((state, stroke) => toolLog?.onToolLogKey(state, stroke, layOut(state))),
  search: asOverlay((state, stroke) => onSearchKey(state, stroke, layOut(state).chat.viewport)),
  overlay: asOverlay(
    (state, stroke, now) =>
      agents?.onBoardKey(state, stroke) ??
      onOverlayKey(state, stroke, { submit: submitDraft, runAction: (action, from) => ANYWHERE[action](from, now) }) ??
      toolLog?.onOpenCallKey(state, stroke),
  ),
  command: (state, stroke, now) => onCommandKey({ ...state, hint: undefined }, stroke, now),
};

export function onKeystroke(state: State, widget: FocusName, stroke: Keystroke, now: number): Step {
  // What was read along with the key that opened the user's editor is dropped.
  if (state.composer.editing || attended(state).rewrite?.isOpen) return step(state);
  // There the popup has the chosen session's request.
  return (isOnSessions(state) ? onSessionsKey : ROUTES[widget])(state, stroke, now);
}
