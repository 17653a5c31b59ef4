// The fields for a reply, a name, a comment and a search. While one is open, no key can reach a request.
import { nameOf, type Keystroke } from '../input/decoder.js';
import { actionFor } from '../input/keymap.js';
import type { Field } from '../state/agents.js';
import { editField, editLine } from '../state/draft.js';
import { keepFor } from '../state/parking.js';
import { step, withAgents, type State, type Step } from '../state/state.js';
import { draftWidth } from '../widgets/composer/view.js';
import { ask, reply } from './acts.js';
import { addComment } from './comments.js';
import { searchReview } from './review-keys.js';
import { moveChoice, searchList } from './rows.js';

function withQuery(state: State, query: string | undefined): State {
  return state.overlay?.kind === 'review' ? searchReview(state, query) : searchList(state, query);
}

function submit(state: State, field: Field): Step {
  const text = field.draft.text.trim();
  if (field.kind === 'search' || !text) return step(state);
  if (field.kind === 'comment') return step(addComment(state, field.target, field.about, text));
  if (field.kind === 'reply') return reply(state, field.target, text);
  return ask(state, { what: 'rename', target: field.target, title: text });
}

/** Nothing that was written is lost: a reply becomes that session's draft, and a comment stays on its line. */
function leave(state: State, field: Field): State {
  if (field.kind === 'search') return withQuery(state, undefined);
  if (field.kind === 'comment') return addComment(state, field.target, field.about, field.draft.text);
  return field.kind === 'reply' ? keepFor(state, field.target.session_id, field.draft.text) : state;
}

export function onFieldKey(state: State, field: Field, stroke: Keystroke): Step {
  const name = stroke.type === 'key' ? nameOf(stroke) : '';
  const closed = withAgents(state, { field: undefined });
  const move = actionFor('overlay', name);
  if (move === 'close') return step(leave(closed, field));
  if (actionFor('composer', name) === 'submit') return submit(closed, field);
  if (field.kind === 'search' && state.overlay?.kind === 'agents' && (move === 'move-up' || move === 'move-down'))
    return step(moveChoice(state, move === 'move-up' ? -1 : 1));
  const isLine = field.kind === 'search' || field.kind === 'rename';
  const draft =
    (isLine ? editLine(field.draft, stroke) : editField(field.draft, stroke, draftWidth(state))) ?? field.draft;
  const edited = withAgents(state, { field: { ...field, draft } });
  return step(field.kind === 'search' && draft.text !== field.draft.text ? withQuery(edited, draft.text) : edited);
}
