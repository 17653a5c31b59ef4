// Typing never answers an approval or a question. An answer key is held for a moment, and counts only if no more text
// follows it.
import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor, keyFor, type Action } from '../../input/keymap.js';
import type { Rect } from '../../paint/pane.js';
import { paste } from '../../state/chips.js';
import { answer, withDialog, withdrawAnswer, withoutRule, withStage } from '../../state/dialog.js';
import { editField, insert } from '../../state/draft.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Dialog, FieldStage } from '../../state/widgets.js';
import { act, allowOnce, decide, offeredAnswers, toggleHunk } from './answers.js';
import { fieldWidth } from './content.js';
import { moveHunk, scrollDialog } from './scrolling.js';

const TYPING_GAP_MS = 250;

const SCROLLS: Partial<Record<Action<'approval'>, number>> = {
  'dialog-up': -1,
  'dialog-down': 1,
  'dialog-start': -Infinity,
  'dialog-end': Infinity,
};

export function heldUntil({ dialog }: State): number | undefined {
  return dialog?.held && dialog.held.at + TYPING_GAP_MS;
}

/** Only a tick releases a held key. A key's own time may be late, since it is taken when the key is read. */
export function releaseIfDue(state: State, now: number): Step {
  const { dialog } = state;
  if (!dialog?.held || now < (heldUntil(state) ?? Infinity)) return step(state);
  return dialog.focus === 'dialog' ? act(state, dialog, dialog.held, now) : tooEarly(state, dialog.held.letter);
}

function goBack(state: State, { prompt, stage }: Dialog): Step | undefined {
  if (stage) return step(withStage(state, undefined));
  if (prompt.kind === 'approval') return undefined;
  return answer(state, { type: 'answer_question', promptId: prompt.prompt_id, answer: null });
}

export function onApprovalKey(
  state: State,
  dialog: Dialog,
  stroke: Keystroke,
  now: number,
  room: Rect,
): Step | undefined {
  const action = actionFor('approval', nameOf(stroke));
  const { stage, held, confirming } = dialog;
  if (action === 'back') return goBack(state, dialog);
  if (stage && stage.kind !== 'rule') return onFieldKey(state, dialog, stage, stroke);
  if (stroke.type !== 'key') {
    if (action === 'toggle-hunk' && hasHunks(dialog) && !held && !confirming) return step(toggleHunk(state, dialog));
    return hold(state, dialog, stroke.text, action, now) ?? passToComposer(state, dialog, stroke.text, now);
  }
  if (action === 'confirm') return onEnter(state, dialog, now);
  if (hasHunks(dialog) && (action === 'previous-hunk' || action === 'next-hunk')) {
    return step(moveHunk(withdrawAnswer(state), room, action === 'next-hunk' ? 1 : -1));
  }
  const rows = action && SCROLLS[action];
  return rows ? step(scrollDialog(withdrawAnswer(state), room, rows)) : undefined;
}

/** An answer key that comes before the dialog has the focus is held too, so that it leaves no stray letter in the draft. */
export function onKeyBesideApproval(state: State, dialog: Dialog, stroke: Keystroke, now: number): Step | undefined {
  const action = actionFor('approval', nameOf(stroke));
  const { held, focus } = dialog;
  if (action === 'back') return goBack(state, dialog);
  if (stroke.type === 'key') return held && action === 'confirm' ? tooEarly(state, held.letter) : undefined;
  if (held) return passToComposer(state, dialog, stroke.text, now);
  return focus === 'arming' && state.draft.text === '' ? hold(state, dialog, stroke.text, action, now) : undefined;
}

function hasHunks({ prompt, stage }: Dialog): boolean {
  return prompt.kind === 'approval' && prompt.hunks !== undefined && !stage;
}

/** Undefined unless the letter is an answer on offer, and the only one. */
function hold(state: State, dialog: Dialog, letter: string, action: Action | undefined, at: number): Step | undefined {
  const offered = offeredAnswers(dialog).find((key) => key === action);
  return offered && !dialog.held ? step(withDialog(state, { held: { letter, action: offered, at } })) : undefined;
}

/** Typing has overtaken the dialog. The letters that seemed to be an answer were the start of this text. */
function passToComposer(state: State, { held, confirming, stage }: Dialog, text: string, now: number): Step {
  const start = (stage?.kind === 'rule' ? stage.letter : (confirming ?? '')) + (held?.letter ?? '');
  const released = withDialog(withdrawAnswer(withoutRule(state)), { focus: 'arming' });
  const begun = { ...released, draft: insert(state.draft, start), typedAt: now };
  return step(text.length > 2 ? paste(begun, text, now) : { ...begun, draft: insert(begun.draft, text) });
}

function onEnter(state: State, dialog: Dialog, now: number): Step {
  const { prompt, held, confirming, stage } = dialog;
  // The Enter that brings a rule up cannot save it, nor can its repeats: nobody has read it yet.
  const readyAt = now + TYPING_GAP_MS;
  if (stage?.kind === 'rule') {
    if (now < stage.readyAt) return step(withDialog(state, { stage: { ...stage, readyAt } }));
    return decide(state, dialog, { choice: stage.choice });
  }
  if (prompt.kind === 'approval' && (held ? held.action === 'allow' : confirming)) return allowOnce(state, dialog);
  if (held) return act(state, dialog, held, readyAt);
  return step({
    ...state,
    hint: `${keyFor('confirm')} alone does nothing: press ${keyFor('allow')} or ${keyFor('deny')}`,
  });
}

function tooEarly(state: State, letter: string): Step {
  return step({ ...withdrawAnswer(state), hint: `“${letter}” came too early; press it again` });
}

function submitField(state: State, dialog: Dialog, { kind, draft: { text } }: FieldStage): Step {
  const { prompt } = dialog;
  if (kind === 'reason') return decide(state, dialog, { choice: 'deny', reason: text.trim() || undefined });
  if (text.trim() === '') return step({ ...state, hint: `Type a command, or press ${keyFor('back')}` });
  if (prompt.kind === 'approval' && text === prompt.command) return step(withStage(state, undefined));
  return answer(state, { type: 'answer_with_edit', promptId: prompt.prompt_id, command: text });
}

/** The fields for a reason and for an edited command take the composer's keys. */
function onFieldKey(state: State, dialog: Dialog, field: FieldStage, stroke: Keystroke): Step | undefined {
  if (stroke.type === 'key' && actionFor('composer', stroke.name) === 'submit')
    return submitField(state, dialog, field);
  const draft = editField(field.draft, stroke, fieldWidth(state));
  return draft && step(withDialog(state, { stage: { ...field, draft } }));
}
