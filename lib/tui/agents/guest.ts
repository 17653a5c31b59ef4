// The chosen session has a state of its own, as the chat has, so its request gets the very same dialog.
import type { TailEvent } from '../../client/session-list.js';
import { oneLine } from '../../base/sanitize.js';
import { armIfDue, asUnseen, showNextPrompt, touch, withDialog } from '../state/dialog.js';
import type { ComposerEvent, Effect, ScreenEvent } from '../state/events.js';
import { onSessionEvent } from '../state/session.js';
import { initialState, openPrompts, step, withAgents, type State, type Step } from '../state/state.js';
import { addNote, EMPTY_TRANSCRIPT, fromItems } from '../state/transcript.js';
import { dialogs } from '../widgets/popup/index.js';
import { listPlaces, tailWidth } from './places.js';
import { choose, chosenRow, keepChoice, nextWanting } from './rows.js';

const NOBODY = {
  session: undefined,
  transcript: EMPTY_TRANSCRIPT,
  running: false,
  queued: [],
  prompts: [],
  answeredIds: [],
  dialog: undefined,
  anchors: {},
  seat: 'beside',
} satisfies Partial<State>;

export function guestOf(state: State): State {
  return state.agents.guest ?? { ...initialState(state.size, state.home, 'guest'), ...NOBODY, isToolLogHidden: true };
}

export const withGuest = (state: State, guest: State) => withAgents(state, { guest });

/** Takes in what the guest's dialog has done. Once its last request is answered, the next that waits is chosen. */
export function adopt(state: State, { state: guest, effects }: Step, now: number): Step {
  const sessionId = guest.session?.id ?? '';
  const routed = effects.flatMap((effect): Effect[] => {
    if (effect.type === 'open_editor') return [effect];
    // A request that is glanced at does not expire, so it needs no touching.
    return 'promptId' in effect && effect.type !== 'touch' ? [{ type: 'for_session', sessionId, effect }] : [];
  });
  const notice = guest.hint ? { notice: { text: guest.hint, level: 'warning' as const } } : {};
  const isAnswered = effects.some(({ type }) => type === 'answer_approval' || type === 'answer_question');
  const isThrough = isAnswered && openPrompts(guest).length === 0;
  const next = withAgents(state, {
    guest: { ...guest, hint: undefined, seat: isThrough ? 'beside' : guest.seat },
    ...notice,
    ...(isAnswered && { answeredAt: now }),
  });
  const following = isThrough && nextWanting(next, (row) => row.wants?.prompt_id && row.session_id !== sessionId);
  return step(following ? choose(next, following) : next, ...routed);
}

export function isListOpen({ overlay }: State): boolean {
  for (let layer = overlay; layer; layer = layer.under) if (layer.kind === 'agents') return true;
  return false;
}

/** A task's request may not be its session's oldest. */
function withWantedFirst(guest: State, wanted: string | undefined): State {
  const prompt = guest.prompts.find(({ prompt_id }) => prompt_id === wanted);
  if (guest.dialog || !prompt || guest.prompts[0] === prompt || guest.rewrite) return guest;
  return { ...guest, prompts: [prompt, ...guest.prompts.filter((other) => other !== prompt)] };
}

/** A request cannot take the keyboard from a field, nor while it is out of sight. Afterwards it arms anew. */
function holdBack(state: State, guest: State): State {
  const { dialog } = guest;
  if (!dialog) return guest;
  if (state.agents.field ?? state.agents.confirming)
    return dialog.focus === 'composer' ? guest : withDialog(asUnseen(guest), { focus: 'composer' });
  const wasSeen = dialog.touchedAt !== undefined || dialog.focus !== 'arming';
  const mustArm =
    dialog.focus === 'composer' || (wasSeen && (state.overlay?.kind !== 'agents' || !listPlaces(state).popup));
  return mustArm ? asUnseen(guest) : guest;
}

/** After every event: keeps the guest in step with the choice and with the screen. */
export function followChosen(before: State, now: number): State {
  if (!isListOpen(before)) {
    const { guest, followed } = before.agents;
    return guest && followed ? withAgents(before, { guest: { ...guest, ...NOBODY }, followed: undefined }) : before;
  }
  let state = keepChoice(before);
  const { followed } = state.agents;
  const row = chosenRow(state);
  let guest = guestOf(state);
  if (row?.id !== followed?.id) {
    guest = row && row.session_id === followed?.session_id ? { ...guest, dialog: undefined } : { ...guest, ...NOBODY };
    state = withAgents(state, { followed: row && { id: row.id, session_id: row.session_id } });
  }
  // Its requests cannot be answered, and come anew with its host.
  if (row?.away && guest.prompts.length > 0) guest = { ...guest, prompts: [], dialog: undefined };
  if (guest.remoteHost !== row?.host) guest = { ...guest, remoteHost: row?.host };
  guest = showNextPrompt(withWantedFirst(guest, row?.wants?.prompt_id), now);
  if (!guest.dialog && guest.seat === 'zoomed') guest = { ...guest, seat: 'beside' };
  const size = { columns: tailWidth(withGuest(state, guest)), rows: state.size.rows };
  if (size.columns !== guest.size.columns || size.rows !== guest.size.rows) guest = { ...guest, size };
  guest = holdBack(withGuest(state, guest), guest);
  return guest === state.agents.guest ? state : withGuest(state, guest);
}

export function onTail(state: State, sessionId: string, event: TailEvent, epochMs: number): State {
  const { guest, followed } = state.agents;
  if (!guest || followed?.session_id !== sessionId) return state;
  switch (event.type) {
    case 'snapshot': {
      const { messages, prompts, info, running, pending: queued } = event.snapshot;
      const session = { id: sessionId, info };
      return withGuest(state, {
        ...guest,
        session,
        running,
        queued,
        prompts,
        answeredIds: [],
        transcript: fromItems(messages),
      });
    }
    case 'tail':
      return withGuest(state, { ...guest, ...NOBODY, transcript: fromItems(event.messages) });
    case 'failed':
      return withGuest(state, { ...guest, ...NOBODY, transcript: addNote(EMPTY_TRANSCRIPT, 'error', event.message) });
    case 'event': {
      // Messages that the session hands back are its own, and no part of a new task.
      const { draft, composer, attachments } = guest;
      return withGuest(state, { ...onSessionEvent(guest, event.event, epochMs), draft, composer, attachments });
    }
  }
}

export function onGuestPainted(state: State, promptId: string, now: number): Step {
  const guest = guestOf(state);
  if (guest.dialog?.prompt.prompt_id !== promptId) return step(state);
  return adopt(
    state,
    touch((guest.rewrite && dialogs?.returnToRewritten(guest, listPlaces(state).popup)) ?? guest, now),
    now,
  );
}

/** Back from being suspended, its request must arm again. */
export function withGuestUnseen(state: State): State {
  return state.agents.guest ? withGuest(state, asUnseen(state.agents.guest)) : state;
}

export function onGuestTick(state: State, now: number): Step {
  const { guest } = state.agents;
  if (!guest?.dialog) return step(state);
  const released = (guest.dialog.held && dialogs?.releaseIfDue(guest, now, listPlaces(state).popup)) || step(guest);
  return adopt(state, { ...released, state: armIfDue(released.state, now) }, now);
}

/** Undefined if the editor was opened for the chat. */
export function onGuestEditor(
  state: State,
  event: ComposerEvent | Extract<ScreenEvent, { type: 'proposal_read' }>,
  now: number,
): Step | undefined {
  const { guest } = state.agents;
  const edited = guest && dialogs?.onRewriteEvent(guest, event, now);
  return edited && adopt(state, edited, now);
}

export function onAnswerRefused(state: State, message: string): State {
  const guest = { ...guestOf(state), answeredIds: [] };
  return withAgents(state, { guest, notice: { text: oneLine(message), level: 'error' } });
}
