import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor, type Action } from '../../input/keymap.js';
import { listHeight } from './picker-view.js';
import { EMPTY_DRAFT, insert } from '../../state/draft.js';
import { editLine } from '../popup/field-keys.js';
import { withOverlay } from '../../state/overlay.js';
import { moveOf } from '../../state/overlay-moves.js';
import { matchesOf, selectedOption, type Choice, type Picker } from './picker.js';
import { asUnseen } from '../../state/dialog.js';
import { step, type State, type Step } from '../../state/state.js';
import { submitDraft } from '../../commands/submit.js';

export type RunAction = (action: Action<'anywhere'>, state: State) => Step;

function take(state: State, choice: Choice, runAction: RunAction): Step {
  const { draft } = state;
  switch (choice.type) {
    case 'run': {
      const ran = submitDraft({ ...state, draft: insert(EMPTY_DRAFT, choice.line) });
      return { ...ran, state: { ...ran.state, draft } };
    }
    case 'insert': {
      // A command counts only at the start, so what was being written becomes its argument.
      const inserted = insert({ ...draft, caret: 0 }, choice.text);
      return step({ ...state, draft: { ...inserted, caret: inserted.text.length } });
    }
    case 'copy':
      return step(state, choice);
    case 'action':
      return runAction(choice.action, state);
  }
}

/** Undefined leaves the key to what all overlays share. */
export function onPickerKey(state: State, picker: Picker, stroke: Keystroke, runAction: RunAction): Step | undefined {
  if (actionFor('picker', nameOf(stroke)) === 'choose') {
    const option = selectedOption(picker);
    return option ? take({ ...asUnseen(state), overlay: undefined }, option.choice, runAction) : step(state);
  }
  const rows = stroke.type === 'key' ? moveOf(stroke, listHeight(state, picker)) : undefined;
  if (rows !== undefined) {
    const selected = Math.max(0, Math.min(matchesOf(picker).length - 1, picker.selected + rows));
    return step(withOverlay(state, { ...picker, selected }));
  }
  const query = editLine(picker.query, stroke);
  if (!query) return undefined;
  return step(
    withOverlay(state, { ...picker, query, selected: query.text === picker.query.text ? picker.selected : 0 }),
  );
}
