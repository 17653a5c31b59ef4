// What the keys that work anywhere do. The palette offers them too.
import { listSessions } from './commands/client-commands.js';
import { copyLatest } from './commands/copy.js';
import { keyFor, type Action } from './input/keymap.js';
import { layOut } from './layout.js';
import { toggleMouse } from './mouse.js';
import { answer, switchFocus } from './state/dialog.js';
import { clear } from './state/draft.js';
import { chooseNextMode } from './state/mode.js';
import { isThinkingFolded } from './state/preferences.js';
import { hasOwnDraft } from './state/session.js';
import { isBusy, step, type State, type Step } from './state/state.js';
import { pageChat, scrollChat } from './widgets/chat/scrolling.js';
import { openSearch } from './widgets/chat/search-keys.js';
import { editDraft } from './widgets/composer/keys.js';
import { listKeys } from './widgets/overlays/key-list.js';
import { openPalette } from './widgets/overlays/palette.js';
import { dialogs } from './widgets/popup/index.js';
import { stepIn } from './widgets/step-in/keys.js';
import { focusToolLog, toggleToolLog, toolLog } from './widgets/tool-log/index.js';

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

function scrollPage(state: State, direction: -1 | 1): State {
  const { popup, chat } = layOut(state);
  return (popup && dialogs?.pageDialog(state, popup, direction)) ?? pageChat(state, chat.viewport, direction);
}

function scrollToolLog(state: State, rows: number): State {
  return toolLog?.scrollToolLog(state, layOut(state).tools, rows) ?? state;
}

function scrollToStart(state: State): State {
  const { chat } = layOut(state);
  const start = { block: 0, row: 0 };
  return scrollToolLog(scrollChat({ ...state, anchors: { chat: start, tools: start } }, chat.viewport, 0), 0);
}

export const ANYWHERE: Record<Action<'anywhere'>, (state: State, now: number) => Step> = {
  interrupt,
  cancel,
  quit,
  'switch-focus': (state) => step(switchFocus(state)),
  'next-mode': (state, now) => step(chooseNextMode(state, now)),
  'step-in': (state, now) => step(stepIn(state, now)),
  palette: openPalette,
  'list-sessions': listSessions,
  'list-keys': (state) => step(listKeys(state)),
  'focus-tool-log': (state) => step(focusToolLog(state)),
  'toggle-tool-log': (state) => step(toggleToolLog(state)),
  'page-up': (state) => step(scrollPage(state, -1)),
  'page-down': (state) => step(scrollPage(state, 1)),
  'chat-up': (state) => step(scrollChat(state, layOut(state).chat.viewport, -1)),
  'chat-down': (state) => step(scrollChat(state, layOut(state).chat.viewport, 1)),
  'tools-up': (state) => step(scrollToolLog(state, -TOOL_LOG_STEP)),
  'tools-down': (state) => step(scrollToolLog(state, TOOL_LOG_STEP)),
  'scroll-start': (state) => step(scrollToStart(state)),
  'scroll-end': (state) => step({ ...state, anchors: {} }),
  search: (state) => step(openSearch(state)),
  copy: (state) => copyLatest(state),
  'toggle-mouse': (state) => step(toggleMouse(state)),
  'fold-thinking': (state) => step({ ...state, foldsThinking: !isThinkingFolded(state) }),
  dictate: (state) => step({ ...state, hint: `Listening; ${keyFor('dictate')} stops` }, { type: 'dictate' }),
  repaint: (state) => step(state, { type: 'repaint' }),
  suspend: (state) => step(state, { type: 'suspend' }),
};
