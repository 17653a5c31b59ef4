// What reaches the composer other than by its own keys.
import { sanitize } from '../../../base/sanitize.js';
import { keyFor } from '../../input/keymap.js';
import { expand, wholeDraft } from '../../state/chips.js';
import { asUnseen } from '../../state/dialog.js';
import { prepend, withText } from '../../state/draft.js';
import type { ComposerEvent } from '../../state/events.js';
import { step, withComposer, type State, type Step, type Submit } from '../../state/state.js';
import { addNote } from '../../state/transcript.js';
import { withEarlierHistory } from './history.js';
import { suggest } from './suggestions.js';

/** With `sends`, what is saved goes to the model at once. */
export function openEditor(state: State, sends: boolean): Step {
  const text = wholeDraft(state);
  return step(withComposer(state, { editing: { text, sends } }), { type: 'open_editor', text });
}

function leaveEditor(state: State): State {
  return asUnseen(withComposer(state, { editing: undefined }));
}

function onEdited(state: State, saved: string, submit: Submit): Step {
  const { text: given = '', sends } = state.composer.editing ?? {};
  const left = leaveEditor(state);
  const text = sanitize(saved).replace(/\n$/, '');
  if (text === given && !sends) return step(left);
  // Messages that came back meanwhile stand before what the editor was given.
  const whole = wholeDraft(state);
  const returned = whole.slice(0, whole.length - given.length);
  const joined = returned && !given && text ? `${returned}\n${text}` : returned + text;
  const next = { ...left, draft: withText(state.draft, joined) };
  return sends && !returned ? submit(next) : step(next);
}

export function onComposerEvent(state: State, event: ComposerEvent, submit: Submit): Step {
  const relisted = (next: State) => step(next.composer.list ? suggest(next) : next);
  switch (event.type) {
    case 'history_loaded':
      return relisted(withEarlierHistory(state, event.entries));
    case 'catalog_loaded':
      return relisted(withComposer(state, { catalog: event.catalog }));
    case 'files_found':
      return relisted(withComposer(state, { files: event }));
    case 'draft_restored': {
      // Its chips could have the labels of those that were pasted since.
      const isAlone = Object.keys(state.composer.pastes).length === 0;
      const draft = prepend(state.draft, [isAlone ? event.text : expand(event.text, event.pastes)]);
      const restored = { ...state, draft, hint: `Your unsent draft is back; ${keyFor('cancel')} clears it` };
      return step(isAlone ? withComposer(restored, { pastes: event.pastes }) : restored);
    }
    case 'editor_closed':
      return onEdited(state, event.text, submit);
    case 'editor_failed':
      return step({ ...leaveEditor(state), transcript: addNote(state.transcript, 'error', event.message) });
  }
}
