// What reaches the composer other than by its own keys.
import { sanitize } from '../../../base/sanitize.js';
import { keyFor } from '../../input/keymap.js';
import { expand, wholeDraft } from '../../state/chips.js';
import { withComposer, withText, type ComposerEvent } from '../../state/composer.js';
import { asUnseen } from '../../state/dialog.js';
import { prepend } from '../../state/draft.js';
import { withEarlierHistory } from './history.js';
import { step, type ScreenEvent, type State, type Step } from '../../state/state.js';
import { closeList, suggest } from './suggestions.js';
import { addNote } from '../../state/transcript.js';
import { recordChange } from './undo.js';

/** With `sends`, what is saved goes to the model at once. */
export function openEditor(state: State, sends: boolean): Step {
  const text = wholeDraft(state);
  return step(withComposer(state, { editing: { text, sends } }), { type: 'open_editor', text });
}

function leaveEditor(state: State): State {
  return asUnseen(withComposer(state, { editing: undefined }));
}

function onEdited(state: State, saved: string, send: (state: State) => Step): Step {
  const { text: given = '', sends } = state.composer.editing ?? {};
  const left = leaveEditor(state);
  const text = sanitize(saved).replace(/\n$/, '');
  if (text === given && !sends) return step(left);
  // Messages that came back meanwhile stand before what the editor was given.
  const whole = wholeDraft(state);
  const returned = whole.slice(0, whole.length - given.length);
  const joined = returned && !given && text ? `${returned}\n${text}` : returned + text;
  const next = { ...left, draft: withText(state.draft, joined) };
  return sends && !returned ? send(next) : step(next);
}

export function onComposerEvent(state: State, event: ComposerEvent, send: (state: State) => Step): Step {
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
      return onEdited(state, event.text, send);
    case 'editor_failed':
      return step({ ...leaveEditor(state), transcript: addNote(state.transcript, 'error', event.message) });
  }
}

function kindOfChange(event: ScreenEvent, before: State, after: State): string | undefined {
  if (event.type === 'text') return /\s/.test(event.text) ? undefined : 'word';
  if (event.type === 'paste')
    return after.composer.pasting?.onto === before.composer.pasting?.onto ? 'paste' : undefined;
  return before.draft.text.length - after.draft.text.length === 1 ? 'erase' : undefined;
}

/** Whatever changed the draft, the change can be undone, and a list that was made for the old text goes. */
export function followDraft(before: State, after: State, event: ScreenEvent): State {
  if (after.draft.text === before.draft.text) return after;
  const listed = after.composer.list === before.composer.list ? closeList(after) : after;
  if (after.composer.undo !== before.composer.undo) return listed;
  const kind = kindOfChange(event, before, after);
  const recorded = recordChange(listed, before.draft, kind);
  // A space starts the step that its word joins, and the first part of a paste that of the rest.
  const opens = event.type === 'text' ? 'word' : event.type === 'paste' ? 'paste' : undefined;
  return opens && !kind ? withComposer(recorded, { run: { kind: opens, draft: after.draft } }) : recorded;
}
