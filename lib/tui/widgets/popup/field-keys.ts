// The dialog's two fields, for a reason and for an edited command. They take the composer's keys.
import type { Keystroke } from '../../input/decoder.js';
import { actionFor, keyFor } from '../../input/keymap.js';
import { fieldWidth } from './approval-stages.js';
import { decide } from './answers.js';
import { answer, withDialog, withStage } from '../../state/dialog.js';
import { edit, insert, isEdit, type Draft } from '../../state/draft.js';
import { step, type Dialog, type FieldStage, type State, type Step } from '../../state/state.js';

const MAX_LINE = 200;

function submit(state: State, dialog: Dialog, { kind, draft: { text } }: FieldStage): Step {
  const { prompt } = dialog;
  if (kind === 'reason') return decide(state, dialog, { choice: 'deny', reason: text.trim() || undefined });
  if (text.trim() === '') return step({ ...state, hint: `Type a command, or press ${keyFor('back')}` });
  if (prompt.kind === 'approval' && text === prompt.command) return step(withStage(state, undefined));
  return answer(state, { type: 'answer_with_edit', promptId: prompt.prompt_id, command: text });
}

/** Undefined for a key that edits nothing. */
export function editField(draft: Draft, stroke: Keystroke, width: number): Draft | undefined {
  if (stroke.type !== 'key') return insert(draft, stroke.text);
  const action = actionFor('anywhere', stroke.name) === 'quit' ? 'delete-right' : actionFor('composer', stroke.name);
  return isEdit(action) ? edit(draft, action, width) : undefined;
}

/** For a field of one short line. */
export function editLine(draft: Draft, stroke: Keystroke): Draft | undefined {
  const edited = editField(draft, stroke, MAX_LINE);
  const text = edited?.text.slice(0, MAX_LINE).replace(/\s/g, ' ') ?? '';
  return edited && { ...edited, text, caret: Math.min(edited.caret, text.length) };
}

/** Undefined leaves the key to the rest of the screen. */
export function onFieldKey(state: State, dialog: Dialog, field: FieldStage, stroke: Keystroke): Step | undefined {
  if (stroke.type === 'key' && actionFor('composer', stroke.name) === 'submit') return submit(state, dialog, field);
  const draft = editField(field.draft, stroke, fieldWidth(state));
  return draft && step(withDialog(state, { stage: { ...field, draft } }));
}
