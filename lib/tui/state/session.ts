// What the engine tells the screen: snapshots, events, and its own loss.
import { countOf } from '../../base/amounts.js';
import { oneLine } from '../../base/sanitize.js';
import type { Left } from '../../client/session-link.js';
import type { SessionEvent } from '../../protocol/events.js';
import type { Attachment, Input, SessionState, Snapshot } from '../../protocol/shapes.js';
import { withMarkers } from '../../protocol/describe.js';
import { NO_AGENTS } from './agents.js';
import { insert, prepend } from './draft.js';
import { parkPlace, unpark } from './parking.js';
import type { State } from './state.js';
import {
  addNote,
  appendDelta,
  discard,
  EMPTY_TRANSCRIPT,
  fromItems,
  hasMessages,
  putItem,
  type Entry,
  type Transcript,
} from './transcript.js';
import type { Anchor } from './widgets.js';

const DEMO_PROMPT = 'Fix the failing test';

export const STILL_OPENING = 'The session is still opening; try again in a moment.';

const MAX_RETURNED_IDS = 1000;

type Message = Pick<Input, 'input_id' | 'text' | 'display'> & { attachments?: Attachment[] };

function without<T extends Message>(messages: readonly T[], gone: readonly Message[]): T[] {
  return messages.filter((message) => !gone.some(({ input_id }) => input_id === message.input_id));
}

function isOwn({ inputIds }: State, { input_id }: Message): boolean {
  return input_id.startsWith(`${inputIds.prefix}-`);
}

/** Puts messages that the model never got back in the draft, each of them once. */
export function takeBack(state: State, messages: readonly Message[]): State {
  const fresh = messages.filter(({ input_id }) => !state.returnedIds.includes(input_id));
  const draft = prepend(
    state.draft,
    fresh.map(({ text, display }) => display ?? text),
  );
  return {
    ...state,
    outbox: without(state.outbox, messages),
    queued: without(state.queued, messages),
    returnedIds: [...state.returnedIds, ...fresh.map(({ input_id }) => input_id)].slice(-MAX_RETURNED_IDS),
    attachments: [...fresh.flatMap(({ attachments = [] }) => attachments), ...state.attachments],
    draft,
    composer: state.draft.text ? state.composer : { ...state.composer, returned: draft },
  };
}

/** Whether the draft holds anything that the user wrote. */
export function hasOwnDraft({ draft, session }: State): boolean {
  return draft.text !== '' && !(session?.info.demo && draft.text === DEMO_PROMPT);
}

/** How to get back to this session, if there is anything to get back to. */
export function resumeCommand({ session, transcript }: State): string | undefined {
  return session && !session.info.demo && hasMessages(transcript) ? `hermes-tui -r ${oneLine(session.id)}` : undefined;
}

function withSessionState(state: State, id: string, { running, pending, info }: SessionState): State {
  return { ...state, session: { id, info }, running, queued: pending, outbox: without(state.outbox, pending) };
}

/** How many blocks the whole has before the first of the tail. */
function blocksBefore(tail: readonly Entry[], whole: readonly Entry[]): number | undefined {
  const [first] = tail;
  if (first?.id === undefined) return undefined;
  const index = whole.findLastIndex(({ id, role }) => id === first.id && role === first.role);
  return index === -1 ? undefined : index;
}

function moved<Place extends Anchor>(place: Place | undefined, blocks: number | undefined): Place | undefined {
  return place && blocks !== undefined ? { ...place, block: place.block + blocks } : undefined;
}

/** While a long session opens, only its end is on show. Gives the user's places in that end, counted in the whole. */
function placesIn(whole: Transcript, state: State): Pick<State, 'anchors' | 'overlay'> {
  const { transcript: tail, anchors, overlay } = state;
  const entries = blocksBefore(tail.entries, whole.entries);
  return {
    anchors: { chat: moved(anchors.chat, entries), tools: moved(anchors.tools, blocksBefore(tail.calls, whole.calls)) },
    overlay:
      overlay?.kind === 'search'
        ? { ...overlay, origin: moved(overlay.origin, entries), hit: moved(overlay.hit, entries) }
        : overlay,
  };
}

export function onSnapshot(state: State, snapshot: Snapshot): State {
  const isSameSession = snapshot.session_id === state.session?.id;
  const previous = isSameSession ? undefined : resumeCommand(state);
  let transcript = fromItems(snapshot.messages);
  const news = hasMessages(transcript) ? 'Switched sessions' : 'New session';
  if (previous) transcript = addNote(transcript, 'info', `${news}. To go back to the last one: ${previous}`);
  if (state.settingsProblem) transcript = addNote(transcript, 'error', state.settingsProblem);
  if (state.engineLost && (isSameSession || !state.agents.hosts?.length)) {
    const words = state.remoteHost ? 'Connected again.' : 'The engine stopped unexpectedly and was restarted.';
    transcript = addNote(transcript, 'warning', words);
  }
  const attached: State = {
    ...(isSameSession ? state : parkPlace(state)),
    transcript,
    engineLost: false,
    prompts: snapshot.prompts,
    answeredIds: [],
    outbox: state.outbox.filter(({ acknowledged }) => !acknowledged),
    ...(isSameSession && !state.engineLost ? {} : { anchors: {}, lastTurnMs: undefined }),
    ...(!state.session && state.transcript.entries.length > 0 && placesIn(transcript, state)),
  };
  const joined = withSessionState(attached, snapshot.session_id, snapshot);
  const next = takeBack(isSameSession ? joined : unpark(joined), state.readOnly ? [] : snapshot.unsent);
  const offersDemo = snapshot.info.demo && !isSameSession && next.draft.text === '' && next.outbox.length === 0;
  return offersDemo ? { ...next, draft: insert(next.draft, DEMO_PROMPT) } : next;
}

export function onLeft(state: State, { title, goes_on }: Left): State {
  const work = goes_on.some(({ kind }) => kind !== 'process')
    ? 'goes on working'
    : `keeps ${countOf(goes_on.length, 'process', 'processes')} running`;
  const way = state.remoteHost && !state.agents.hosts ? '/resume goes back to it' : '/agents lists it';
  const words = `${title ? `“${oneLine(title)}”` : 'The session that you left'} ${work}; ${way}.`;
  return { ...state, transcript: addNote(state.transcript, 'info', words) };
}

export function onEngineLost(state: State): State {
  const words = state.remoteHost
    ? `The connection to ${state.remoteHost} is lost. Connecting again…`
    : 'The engine stopped unexpectedly. Restarting it…';
  const transcript = addNote(state.transcript, 'warning', words);
  return { ...state, transcript, engineLost: true, running: false, prompts: [], answeredIds: [] };
}

/** Forgets the session before its engine is let go. Messages that still wait return to the draft. */
export function leaveSession(state: State): State {
  return {
    ...takeBack(state, [...state.queued, ...state.outbox]),
    session: undefined,
    running: false,
    transcript: EMPTY_TRANSCRIPT,
    prompts: [],
    answeredIds: [],
    anchors: {},
    agents: NO_AGENTS,
  };
}

export function onSessionEvent(state: State, event: SessionEvent, epochMs: number): State {
  const { transcript } = state;
  switch (event.type) {
    case 'message.start': {
      const { id, attachments } = event.payload;
      const text = withMarkers(event.payload.display ?? event.payload.text, attachments);
      return {
        ...state,
        running: true,
        transcript: putItem(transcript, { role: 'user', id, text }),
        outbox: without(state.outbox, [event.payload]),
        queued: without(state.queued, [event.payload]),
      };
    }
    case 'message.delta':
      return { ...state, transcript: appendDelta(transcript, 'assistant', event.payload.id, event.payload.text) };
    case 'reasoning.delta':
      return { ...state, transcript: appendDelta(transcript, 'reasoning', event.payload.id, event.payload.text) };
    case 'message.discard':
      return { ...state, transcript: discard(transcript, event.payload.ids) };
    case 'message.complete': {
      const startedAt = state.session?.info.turn_started_at;
      return { ...state, running: false, lastTurnMs: startedAt ? epochMs - startedAt : undefined };
    }
    case 'tool.start':
    case 'tool.update':
    case 'tool.complete':
    case 'notice':
      return { ...state, transcript: putItem(transcript, event.payload) };
    case 'prompt.returned': {
      const { inputs, claimed = [] } = event.payload;
      const mine = inputs.filter(
        (input) => !state.readOnly && (isOwn(state, input) || !claimed.includes(input.input_id)),
      );
      return takeBack({ ...state, queued: without(state.queued, inputs) }, mine);
    }
    case 'approval.request':
      // The user is waiting for what they edited, so it comes before whatever has moved up meanwhile.
      if (event.payload.edited) return { ...state, prompts: [event.payload, ...state.prompts], dialog: undefined };
      return { ...state, prompts: [...state.prompts, event.payload] };
    case 'clarify.request':
      return { ...state, prompts: [...state.prompts, event.payload] };
    case 'approval.settled':
    case 'clarify.settled': {
      const settled = event.payload.prompt_id;
      return {
        ...state,
        prompts: state.prompts.filter(({ prompt_id }) => prompt_id !== settled),
        answeredIds: state.answeredIds.filter((id) => id !== settled),
      };
    }
    case 'session.info':
      return withSessionState(state, event.session_id, event.payload);
    default:
      return state;
  }
}
