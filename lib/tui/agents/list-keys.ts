// Letters are the new task's, or an answer under the typing rules. So all that the list does has a key that is no letter.
import { looksLikeCommand } from '../../protocol/conventions.js';
import { nameOf, type Keystroke } from '../input/decoder.js';
import { actionFor, keyFor, type Action } from '../input/keymap.js';
import type { Work } from '../state/agents.js';
import { paste, wholeDraft } from '../state/chips.js';
import {
  hasVisibleDraft,
  isEngaged,
  NOTHING_CHOSEN,
  takesOwnWords,
  touch,
  withDialog,
  withdrawAnswer,
  withoutRule,
} from '../state/dialog.js';
import { clear, EMPTY_DRAFT, insert, isEdit, withText } from '../state/draft.js';
import { chooseNextMode } from '../state/mode.js';
import { takeParkedText } from '../state/parking.js';
import { step, withAgents, type State, type Step } from '../state/state.js';
import { titleOf } from '../views/work.js';
import { pageChat } from '../widgets/chat/scrolling.js';
import { editDraft } from '../widgets/composer/keys.js';
import { dialogs } from '../widgets/popup/index.js';
import {
  ask,
  askToDiscard,
  askToMerge,
  closeAll,
  confirm,
  openReview,
  openSession,
  perform,
  taskRequest,
  tell,
} from './acts.js';
import { adopt, guestOf, withGuest } from './guest.js';
import { listPlaces } from './places.js';
import { choose, chosenRow, moveChoice, nextWanting } from './rows.js';

export type RunInChat = (state: State, line: string) => Step;

/** An Enter this soon after an answer belongs to it, and must not open the next session. */
export const SAME_GESTURE_MS = 500;
const LONGEST_ANSWER = 12;

type ListAction = Action<'agents'>;

function withoutTask(state: State): State {
  const guest = guestOf(state);
  return withGuest(state, { ...guest, draft: withText(guest.draft, '') });
}

/** What was begun as a task turns out to be the reply. A question that waits gets it as its answer. */
function startReply(state: State, target: Work): Step {
  const guest = guestOf(state);
  const begun = wholeDraft(guest);
  const { dialog } = guest;
  if (dialog?.prompt.kind === 'clarify' && takesOwnWords(dialog.prompt) && dialog.touchedAt !== undefined) {
    const choosing = { ...NOTHING_CHOSEN, field: dialog.choosing?.field ?? insert(EMPTY_DRAFT, begun) };
    return step(withoutTask(withGuest(state, withDialog(guest, { focus: 'dialog', choosing }))));
  }
  const parked = takeParkedText(withoutTask(state), target.session_id);
  const draft = insert(EMPTY_DRAFT, [parked.text, begun].filter(Boolean).join('\n'));
  return step(withAgents(parked.state, { field: { kind: 'reply', target, draft } }));
}

function onEnter(state: State, row: Work | undefined, now: number, runInChat: RunInChat): Step {
  const guest = guestOf(state);
  const followsAnswer = now - (state.agents.answeredAt ?? -Infinity) < SAME_GESTURE_MS;
  if (!hasVisibleDraft(guest)) return row && !followsAnswer ? openSession(closeAll(state, now), row) : step(state);
  const text = wholeDraft(guest).trim();
  if (looksLikeCommand(guest.draft.text) || guest.draft.text.startsWith('!'))
    return runInChat(closeAll(withoutTask(state), now), text);
  const request = taskRequest(state, text);
  if (typeof request === 'string') return step(tell(state, request, 'warning'));
  // One word, such as "y", was more likely meant for a request, which may just have gone.
  if (text.length > LONGEST_ANSWER || /\s/.test(text)) return perform(state, request);
  return confirm(state, request, `This starts a new task, and answers nothing. ${keyFor('reply')} makes it a reply.`);
}

function onTab(state: State): Step {
  const guest = guestOf(state);
  const { dialog, seat } = guest;
  if (!dialog)
    return step(
      choose(
        state,
        nextWanting(state, ({ wants }) => wants),
      ),
    );
  // Without room beside the list it has not been seen, and must arm first.
  const focus = seat === 'zoomed' || dialog.touchedAt === undefined ? 'arming' : 'dialog';
  const kept = seat === 'zoomed' && !hasVisibleDraft(guest) ? guest : withDialog(guest, { focus });
  return step(withGuest(state, { ...kept, seat: seat === 'zoomed' ? 'beside' : 'zoomed' }));
}

function actOnRow(state: State, row: Work, action: ListAction): Step | undefined {
  const session = { ...row, id: row.session_id };
  switch (action) {
    case 'reply':
      return startReply(state, row);
    case 'rename-session':
      if (row.kind === 'task') return step(tell(state, 'A background task has no name of its own.', 'warning'));
      return step(
        withAgents(state, {
          field: { kind: 'rename', target: row, draft: insert(EMPTY_DRAFT, row.title && titleOf(row)) },
        }),
      );
    case 'stop-session':
      return row.state === 'to_review'
        ? askToDiscard(state, row, row.changes)
        : ask(state, { what: 'stop', target: row });
    case 'review':
      return openReview(state, session);
    case 'merge':
      return askToMerge(state, session, row.changes);
    default:
      return undefined;
  }
}

function act(state: State, action: ListAction, now: number, runInChat: RunInChat): Step {
  const { query = '', showsAll, discarded } = state.agents;
  const row = chosenRow(state);
  switch (action) {
    case 'previous-session':
    case 'next-session':
      return step(moveChoice(state, action === 'next-session' ? 1 : -1));
    case 'first-session':
    case 'last-session':
      return step(moveChoice(state, action === 'last-session' ? Infinity : -Infinity));
    case 'open-session':
      return onEnter(state, row, now, runInChat);
    case 'enlarge-request':
      return onTab(state);
    case 'search-sessions':
      return step(withAgents(state, { field: { kind: 'search', draft: insert(EMPTY_DRAFT, query) } }));
    case 'all-projects':
      return step(
        withAgents(state, {
          showsAll: !showsAll,
          chosenId: row?.project === state.agents.project ? row?.id : undefined,
        }),
      );
    case 'restore-work': {
      const target = discarded.at(-1) ?? row;
      return target ? ask(state, { what: 'restore', target }) : step(state);
    }
    default:
      return (row && actOnRow(state, row, action)) ?? step(state);
  }
}

/** In the task's field these keys edit, once there is something to edit. */
function editsTask(guest: State, action: ListAction): boolean {
  if (action === 'previous-session' || action === 'next-session') return guest.draft.text.includes('\n');
  return guest.draft.text !== '' && ['first-session', 'last-session', 'all-projects'].includes(action);
}

function toDialog(state: State, stroke: Keystroke, now: number): Step | undefined {
  const guest = guestOf(state);
  const { popup } = listPlaces(state);
  const taken =
    guest.dialog?.focus === 'dialog'
      ? popup && dialogs?.onPopupKey(guest, stroke, now, popup)
      : dialogs?.onKeyBesidePopup(guest, stroke, now, popup);
  return taken && adopt(state, taken, now);
}

function onClose(state: State, stroke: Keystroke, now: number): Step | undefined {
  const guest = guestOf(state);
  const { dialog, seat, draft } = guest;
  const isEscape = actionFor('anywhere', nameOf(stroke)) !== 'cancel';
  // Beside the list it backs out of an answer, and never skips a question.
  const backsOut =
    dialog?.stage ??
    dialog?.search ??
    (dialog?.choosing?.field && dialog.prompt.kind === 'clarify' && !dialog.prompt.topic);
  const taken = isEscape && (seat === 'zoomed' || backsOut) && toDialog(state, stroke, now);
  if (taken) return taken;
  if (dialog && isEngaged(dialog)) {
    const fresh = { choosing: undefined, secret: '', stage: undefined, search: undefined };
    return step(withGuest(state, withDialog(withdrawAnswer(guest), fresh)));
  }
  if (seat === 'zoomed') return onTab(state);
  if (!isEscape && draft.text)
    return step(
      tell(withGuest(state, { ...guest, draft: clear(draft) }), `Cleared; ${keyFor('yank')} brings it back.`),
    );
  return state.agents.query ? step(withAgents(state, { query: undefined })) : undefined;
}

function onSharedKey(state: State, action: Action<'anywhere'>, now: number): Step | undefined {
  const guest = guestOf(state);
  switch (action) {
    case 'page-up':
    case 'page-down': {
      const { popup, tail } = listPlaces(state);
      const direction = action === 'page-up' ? -1 : 1;
      return step(
        withGuest(
          state,
          (popup && dialogs?.pageDialog(guest, popup, direction)) ?? pageChat(guest, tail.viewport, direction),
        ),
      );
    }
    case 'scroll-end':
      return step(withGuest(state, { ...guest, anchors: {} }));
    case 'next-mode':
      return step(chooseNextMode(state, now));
    case 'quit':
      return hasVisibleDraft(guest)
        ? step(tell(state, `${keyFor('quit')} quits once the field is empty.`))
        : step(state, { type: 'quit' });
    default:
      return undefined;
  }
}

function editTask(state: State, stroke: Keystroke, now: number): Step | undefined {
  const guest = guestOf(state);
  // With a task under way a request does not take the keyboard, however the text got there.
  const typing = { ...withDialog(guest, { focus: 'arming' }), typedAt: now };
  if (stroke.type === 'text') return step(withGuest(state, { ...typing, draft: insert(guest.draft, stroke.text) }));
  if (stroke.type === 'paste') return step(withGuest(state, paste(typing, stroke.text, now)));
  const action = actionFor('composer', stroke.name);
  if (!isEdit(action)) return undefined;
  return step(withGuest(state, { ...typing, draft: editDraft({ ...guest, size: state.size }, action).draft }));
}

export function onListKey(before: State, stroke: Keystroke, now: number, runInChat: RunInChat): Step | undefined {
  const waiting = guestOf(before);
  const guest = waiting.dialog?.touchedAt === undefined ? waiting : touch(waiting, now).state;
  const state = withGuest(before, guest);
  const name = stroke.type === 'key' ? stroke.name : '';
  if (actionFor('overlay', name) === 'close') return onClose(state, stroke, now);
  const bound = actionFor('agents', name);
  const action = bound && !editsTask(guest, bound) ? bound : undefined;
  const isInDialog = guest.dialog && (guest.seat === 'zoomed' || isEngaged(guest.dialog));
  // The demo's key, which is also the one that replies, would leave the wrong session.
  const isDialogs = !action ? actionFor('secret', name) !== 'demo' : isInDialog && action !== 'reply';
  const taken = guest.dialog && isDialogs && toDialog(state, stroke, now);
  if (taken) return taken;
  // Any key that the dialog passes on takes back an answer that is not yet given.
  const shared = actionFor('anywhere', name);
  const rest = withGuest(state, withdrawAnswer(shared?.startsWith('page-') ? guest : withoutRule(guest)));
  if (action) return act(rest, action, now, runInChat);
  return (shared && onSharedKey(rest, shared, now)) ?? editTask(rest, stroke, now);
}
