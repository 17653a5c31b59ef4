// Routes a keystroke: to a command that was stepped into, else to an overlay, else to the dialog,
// then to the keys that work anywhere, then to the composer.
import { nameOf, type Keystroke } from './input/decoder.js';
import { actionFor, keyFor, type Action } from './input/keymap.js';
import { isThinkingFolded } from './widgets/chat/view.js';
import { onApprovalKey } from './widgets/popup/approval-keys.js';
import { onClarifyKey } from './widgets/popup/question-keys.js';
import { editDraft, onComposerKey, onListKey } from './widgets/composer/keys.js';
import { copyLatest } from './commands/copy.js';
import { answer, switchFocus, touch, withdrawAnswer, withoutRule } from './state/dialog.js';
import { clear } from './state/draft.js';
import { listKeys } from './widgets/overlays/key-list.js';
import { chooseNextMode } from './state/mode.js';
import { toggleMouse } from './mouse.js';
import { onOverlayKey } from './state/overlay-keys.js';
import { openPalette } from './widgets/overlays/palette.js';
import { scrollPage, scrollPane, scrollTo } from './state/scrolling.js';
import { openSearch } from './widgets/chat/search.js';
import { onDemoKey, onSecretKey } from './widgets/popup/secret-keys.js';
import { hasOwnDraft } from './state/session.js';
import { isBusy, step, type State, type Step } from './state/state.js';
import { onCommandKey, stepIn } from './widgets/step-in/keys.js';
import { focusToolLog, toggleToolLog } from './widgets/tool-log/keys.js';

/** A Ctrl+C this soon after one that stopped a turn is the same gesture, and must not cost the draft. */
const HAMMERING_MS = 1000;
const TOOL_LOG_STEP = 5;

function interrupt(state: State, now: number): Step {
  return isBusy(state) ? step({ ...state, interruptedAt: now }, { type: 'interrupt' }) : step(state);
}

function cancel(state: State, now: number): Step {
  if (isBusy(state)) return interrupt(state, now);
  if (state.dialog) {
    return answer(state, { type: 'answer_question', promptId: state.dialog.prompt.prompt_id, answer: null });
  }
  if (state.draft.text === '') return step({ ...state, hint: `To quit, press ${keyFor('quit')} or type /quit` });
  if (now - (state.interruptedAt ?? -Infinity) < HAMMERING_MS) return step({ ...state, interruptedAt: now });
  return step({ ...state, draft: clear(state.draft), hint: `Draft cleared; ${keyFor('yank')} brings it back` });
}

function quit(state: State): Step {
  const { draft, dialog } = state;
  if (!hasOwnDraft(state)) return step(state, { type: 'quit' });
  if (dialog?.focus === 'dialog' || draft.caret === draft.text.length) {
    return step({ ...state, hint: `${keyFor('quit')} quits once the draft is empty` });
  }
  return step(editDraft(state, 'delete-right'));
}

const ANYWHERE: Record<Action<'anywhere'>, (state: State, now: number) => Step> = {
  interrupt,
  cancel,
  quit,
  'switch-focus': (state) => step(switchFocus(state)),
  'next-mode': (state, now) => step(chooseNextMode(state, now)),
  'step-in': (state, now) => step(stepIn(state, now)),
  palette: openPalette,
  'list-keys': (state) => step(listKeys(state)),
  'focus-tool-log': (state) => step(focusToolLog(state)),
  'toggle-tool-log': (state) => step(toggleToolLog(state)),
  'page-up': (state) => step(scrollPage(state, -1)),
  'page-down': (state) => step(scrollPage(state, 1)),
  'chat-up': (state) => step(scrollPane(state, 'chat', -1)),
  'chat-down': (state) => step(scrollPane(state, 'chat', 1)),
  'tools-up': (state) => step(scrollPane(state, 'tools', -TOOL_LOG_STEP)),
  'tools-down': (state) => step(scrollPane(state, 'tools', TOOL_LOG_STEP)),
  'scroll-start': (state) => step(scrollTo(scrollTo(state, 'chat', 0), 'tools', 0)),
  'scroll-end': (state) => step({ ...state, anchors: {} }),
  search: (state) => step(openSearch(state)),
  copy: (state) => copyLatest(state),
  'toggle-mouse': (state) => step(toggleMouse(state)),
  'fold-thinking': (state) => step({ ...state, foldsThinking: !isThinkingFolded(state) }),
  dictate: (state) => step({ ...state, hint: `Listening; ${keyFor('dictate')} stops` }, { type: 'dictate' }),
  repaint: (state) => step(state, { type: 'repaint' }),
  suspend: (state) => step(state, { type: 'suspend' }),
};

const DIALOG_KEYS = { approval: onApprovalKey, confirm: onApprovalKey, secret: onSecretKey, clarify: onClarifyKey };

function route(state: State, stroke: Keystroke, now: number): Step {
  const { dialog } = state;
  const taken =
    onListKey(state, stroke) ??
    (dialog && (onDemoKey(state, dialog, stroke) ?? DIALOG_KEYS[dialog.prompt.kind](state, dialog, stroke, now)));
  if (taken) return taken;
  const action = actionFor('anywhere', nameOf(stroke));
  const rest = withdrawAnswer(action === 'page-up' || action === 'page-down' ? state : withoutRule(state));
  if (action) return ANYWHERE[action](rest, now);
  return dialog?.focus === 'dialog' ? step(rest) : onComposerKey(rest, stroke, now);
}

export function onKeystroke(state: State, stroke: Keystroke, now: number): Step {
  if (state.composer.editing) return step(state);
  if (state.steppedIn) return onCommandKey({ ...state, hint: undefined }, state.steppedIn, stroke, now);
  const overlaid = onOverlayKey(state, stroke, now, (action, from) => ANYWHERE[action](from, now));
  if (overlaid) return overlaid;
  const touched = state.dialog?.touchedAt === undefined ? step(state) : touch(state, now);
  const routed = route({ ...touched.state, hint: undefined }, stroke, now);
  return step(routed.state, ...touched.effects, ...routed.effects);
}
