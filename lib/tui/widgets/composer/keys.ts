import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor, keyFor, type Action } from '../../input/keymap.js';
import { keepChipsWhole, paste } from '../../state/chips.js';
import { clear, edit, insert, rowsNearCaret, shellCommandOf, type Edit } from '../../state/draft.js';
import { isBusy, step, type State, type Step, type Submit } from '../../state/state.js';
import { openEditor } from './events.js';
import { browse, isBrowsing } from './history.js';
import { accept, closeList, enterAccepts, moveInList, openList, suggest } from './suggestions.js';
import { travel } from './undo.js';
import { draftWidth } from './view.js';

export function editDraft(state: State, action: Edit): State {
  const edited = edit(state.draft, action, draftWidth(state));
  const draft = action === 'yank-older' ? edited : keepChipsWhole(state.draft, edited, state.composer.pastes);
  return { ...state, draft };
}

/** The engine hands the message back, unless its turn has begun meanwhile. */
function editQueued(state: State): Step {
  const last = state.queued.at(-1);
  if (!last) return step({ ...state, hint: 'No message is queued' });
  return step(state, { type: 'unqueue', admissionId: last.admission_id });
}

function onArrow(state: State, action: 'up' | 'down'): Step {
  if (action === 'up' && state.draft.text === '' && state.queued.length > 0) return editQueued(state);
  const direction = action === 'up' ? -1 : 1;
  const { rows, caretRow } = rowsNearCaret(state.draft, draftWidth(state), 1);
  if (isBrowsing(state)) return step(browse(state, direction) ?? state);
  return step((rows[caretRow + direction] ? undefined : browse(state, direction)) ?? editDraft(state, action));
}

function onEnter(state: State, submit: Submit): Step {
  const { text, caret } = state.draft;
  if (text[caret - 1] !== '\\' || (text[caret] ?? '\n') !== '\n') return submit(state);
  // The shell needs the backslash to join the lines.
  return step(editDraft(shellCommandOf(state.draft) ? state : editDraft(state, 'delete-left'), 'newline'));
}

const COMMANDS: Record<Exclude<Action<'composer'>, Edit> | 'up' | 'down', (state: State, submit: Submit) => Step> = {
  submit: onEnter,
  up: (state) => onArrow(state, 'up'),
  down: (state) => onArrow(state, 'down'),
  undo: (state) => step(travel(state, 'undo')),
  redo: (state) => step(travel(state, 'redo')),
  'search-history': (state) => step(suggest(state, true)),
  'open-editor': (state) => openEditor(state, false),
  'edit-queued': editQueued,
};

/** After /undo or a failure, a slash begins /redo or /model, which must not join the message that came back. */
function type(state: State, text: string): State {
  const { draft, composer } = state;
  if (!draft.text || draft !== composer.returned || !text.startsWith('/'))
    return { ...state, draft: insert(draft, text) };
  return { ...state, draft: insert(clear(draft), text), hint: `${keyFor('yank')} brings back your message` };
}

export function onComposerKey(state: State, stroke: Keystroke, now: number, submit: Submit): Step {
  const typing = { ...state, typedAt: now };
  const isSearch = state.composer.list?.kind === 'history';
  if (stroke.type === 'text') return step(suggest(type(typing, stroke.text)));
  if (stroke.type === 'paste') return step((isSearch ? suggest : closeList)(paste(typing, stroke.text, now)));
  const action = actionFor('composer', stroke.name);
  if (action === undefined) return step(state);
  if (action in COMMANDS) return COMMANDS[action as keyof typeof COMMANDS](closeList(typing), submit);
  const edited = editDraft(typing, action as Edit);
  return step(isSearch || action === 'delete-left' ? suggest(edited) : closeList(edited));
}

/** An open list has the first claim on a key. Undefined if it makes none. */
export function onListKey(state: State, stroke: Keystroke): Step | undefined {
  const list = openList(state);
  const action = actionFor('completion', nameOf(stroke));
  if (!list) {
    // The key also asks for a list where there is something to complete.
    const offered = action === 'complete' && !state.dialog ? suggest(state) : undefined;
    return offered?.composer.list && step(offered);
  }
  const usually = actionFor('composer', nameOf(stroke));
  if (action === 'complete' || (usually === 'submit' && enterAccepts(state, list))) return step(accept(state, list));
  const leavesSearch = list.kind === 'history' && !isBusy(state) && actionFor('anywhere', nameOf(stroke)) === 'cancel';
  if (action === 'close-list' || leavesSearch) return step(closeList(state));
  if (action) return step(moveInList(state, list, action === 'list-up' ? -1 : 1));
  return usually === 'search-history' && list.kind === 'history' ? step(moveInList(state, list, 1)) : undefined;
}
