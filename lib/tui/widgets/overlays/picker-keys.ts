import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor, type Action } from '../../input/keymap.js';
import { asUnseen } from '../../state/dialog.js';
import { editLine, EMPTY_DRAFT, insert } from '../../state/draft.js';
import { moveOf, withOverlay } from '../../state/overlay.js';
import { step, type State, type Step, type Submit } from '../../state/state.js';
import type { Choice, Picker } from '../../state/widgets.js';
import { listHeight } from './picker-view.js';
import { matchesOf, selectedOption } from './picker.js';

/** What a choice can set off, anywhere on the screen. */
export interface Runner {
  submit: Submit;
  runAction(action: Action<'anywhere'>, state: State): Step;
}

function take(state: State, choice: Choice, runner: Runner): Step {
  const { draft } = state;
  switch (choice.type) {
    case 'run': {
      const ran = runner.submit({ ...state, draft: insert(EMPTY_DRAFT, choice.line) });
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
      return runner.runAction(choice.action, state);
  }
}

export function moveInPicker(state: State, picker: Picker, rows: number): State {
  const selected = Math.max(0, Math.min(matchesOf(picker).length - 1, picker.selected + rows));
  return withOverlay(state, { ...picker, selected });
}

/** Undefined leaves the key to what all overlays share. */
export function onPickerKey(state: State, picker: Picker, stroke: Keystroke, runner: Runner): Step | undefined {
  if (actionFor('picker', nameOf(stroke)) === 'choose') {
    const option = selectedOption(picker);
    return option ? take({ ...asUnseen(state), overlay: undefined }, option.choice, runner) : step(state);
  }
  const rows = stroke.type === 'key' ? moveOf(stroke, listHeight(state, picker)) : undefined;
  if (rows !== undefined) return step(moveInPicker(state, picker, rows));
  const query = editLine(picker.query, stroke);
  if (!query) return undefined;
  return step(
    withOverlay(state, { ...picker, query, selected: query.text === picker.query.text ? picker.selected : 0 }),
  );
}
