// Each session has its own draft and its own place in the chat.
import { placeOfComment, type Parked } from './agents.js';
import { wholeDraft } from './chips.js';
import { prepend, withText } from './draft.js';
import { withComposer, type State } from './state.js';

const NOTHING: Parked = { text: '', attachments: [] };

function withParked(state: State, id: string, change: Partial<Parked>): State {
  return { ...state, parked: { ...state.parked, [id]: { ...NOTHING, ...state.parked[id], ...change } } };
}

/** Puts words into a session's draft, whether or not that session is on show. */
export function keepFor(state: State, id: string, text: string): State {
  if (text.trim() === '') return state;
  if (id === state.session?.id) return { ...state, draft: prepend(state.draft, [text]) };
  return withParked(state, id, { text: [text, state.parked[id]?.text].filter(Boolean).join('\n') });
}

export function takeParkedText(state: State, id: string): { state: State; text: string } {
  return { state: withParked(state, id, { text: '' }), text: state.parked[id]?.text ?? '' };
}

/** At the key that leaves the session, since what is typed after it is meant for the next. */
export function parkDraft(state: State): State {
  if (!state.session) return state;
  const parked = withParked(state, state.session.id, { text: wholeDraft(state), attachments: state.attachments });
  return withComposer({ ...parked, draft: withText(state.draft, ''), attachments: [] }, { undo: [], redo: [] });
}

export function parkPlace(state: State): State {
  const { session, anchors, transcript } = state;
  if (!session || !anchors.chat) return state;
  const { block, ...within } = anchors.chat;
  const entry = transcript.entries.slice(0, block + 1).findLast(({ id }) => id !== undefined);
  if (!entry?.id) return state;
  const offset = entry === transcript.entries[block] ? within : { row: 0 };
  return withParked(state, session.id, { place: { ...offset, id: entry.id, role: entry.role } });
}

export function unpark(state: State): State {
  const { [state.session?.id ?? '']: own, ...parked } = state.parked;
  if (!own) return state;
  const { text, attachments, place } = own;
  const block = state.transcript.entries.findLastIndex(({ id, role }) => id === place?.id && role === place?.role);
  return {
    ...state,
    parked,
    draft: prepend(state.draft, text ? [text] : []),
    attachments: [...attachments, ...state.attachments],
    anchors: place && block !== -1 ? { chat: { block, part: place.part, row: place.row } } : state.anchors,
  };
}

/** All that the user has written and not sent, apart from the draft on show. */
export function unsentElsewhere({ parked, agents: { guest, field, comments } }: State): string[] {
  return [
    ...Object.values(parked).map(({ text }) => text),
    guest && !guest.session?.info.demo ? wholeDraft(guest) : '',
    ...Object.values(comments).flatMap((all) => all.map((comment) => `${placeOfComment(comment)}: ${comment.text}`)),
    field?.kind === 'reply' || field?.kind === 'comment' ? field.draft.text : '',
  ].filter((text) => text.trim() !== '');
}
