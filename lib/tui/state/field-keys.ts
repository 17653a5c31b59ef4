// The dialog's two fields, for a reason and for an edited command. They take the composer's keys.
import type { Keystroke } from '../input/decoder.js';
import { actionFor, keyFor } from '../keymap.js';
import { fieldWidth } from '../views/approval-stages.js';
import { decide } from './answers.js';
import { answer, withDialog, withStage } from './dialog.js';
import { edit, insert, type Draft } from './draft.js';
import { step, type Dialog, type FieldStage, type State, type Step } from './state.js';

function submit(state: State, dialog: Dialog, { kind, draft: { text } }: FieldStage): Step {
  const { prompt } = dialog;
  if (kind === 'reason') return decide(state, dialog, { choice: 'deny', reason: text.trim() || undefined });
  if (text.trim() === '') return step({ ...state, hint: `Type a command, or press ${keyFor('back')}` });
  if (prompt.kind === 'approval' && text === prompt.command) return step(withStage(state, undefined));
  return answer(state, { type: 'answer_with_edit', promptId: prompt.prompt_id, command: text });
}

/** Undefined leaves the key to the rest of the screen. */
export function onFieldKey(state: State, dialog: Dialog, field: FieldStage, stroke: Keystroke): Step | undefined {
  const fill = (draft: Draft) => step(withDialog(state, { stage: { ...field, draft } }));
  if (stroke.type !== 'key') return fill(insert(field.draft, stroke.text));
  const action = actionFor('anywhere', stroke.name) === 'quit' ? 'delete-right' : actionFor('composer', stroke.name);
  if (action === 'submit') return submit(state, dialog, field);
  return action && fill(edit(field.draft, action, fieldWidth(state)));
}
