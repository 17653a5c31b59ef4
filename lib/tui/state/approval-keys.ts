// Typing never answers a request. An answer key is held for a moment, and counts only if no more text follows it.
import type { ApprovalChoice } from '../../protocol/shapes.js';
import { nameOf, type Keystroke } from '../input/decoder.js';
import { actionFor, keyFor, type Action } from '../keymap.js';
import { answer, withDialog } from './dialog.js';
import { insert } from './draft.js';
import { scrollDialog } from './scrolling.js';
import { step, type Dialog, type State, type Step } from './state.js';

const TYPING_GAP_MS = 250;

const CHOICES: Partial<Record<Action<'approval'>, ApprovalChoice>> = { allow: 'once', deny: 'deny' };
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
  const { letter, choice } = dialog.held;
  if (dialog.focus !== 'dialog') return tooEarly(state, letter);
  const needsEnter = choice === 'once' && dialog.prompt.kind === 'approval' && dialog.prompt.destructive;
  return needsEnter ? step(withDialog(state, { held: undefined, confirming: letter })) : decide(state, dialog, choice);
}

/** Undefined leaves the key to the rest of the screen. */
export function onApprovalKey(state: State, dialog: Dialog, stroke: Keystroke, now: number): Step | undefined {
  const name = nameOf(stroke);
  const action = actionFor('approval', name);
  const choice = action && CHOICES[action];
  const { held, confirming, focus } = dialog;

  if (stroke.type !== 'key') {
    const mayAnswer = focus === 'dialog' || (focus === 'arming' && state.draft.text === '');
    if (choice && mayAnswer && !held) {
      return step(withDialog(state, { held: { letter: stroke.text, choice, at: now }, confirming: undefined }));
    }
    if (focus !== 'dialog' && !held) return undefined;
    const draft = insert(state.draft, (held?.letter ?? confirming ?? '') + stroke.text);
    return step({ ...withdrawAnswer(withDialog(state, { focus: 'arming' })), draft, typedAt: now });
  }

  if (focus !== 'dialog') return held && action === 'confirm' ? tooEarly(state, held.letter) : undefined;
  if (action === 'confirm') {
    if (held || confirming) return decide(state, dialog, held?.choice ?? 'once');
    return step({ ...state, hint: `${name} alone does nothing: ${keyFor('allow')} allows, ${keyFor('deny')} denies` });
  }
  const rows = action && SCROLLS[action];
  return rows ? step(scrollDialog(withdrawAnswer(state), rows)) : undefined;
}

/** Any key but Enter takes back an answer that is not yet given. */
export function withdrawAnswer(state: State): State {
  return withDialog(state, { held: undefined, confirming: undefined });
}

function tooEarly(state: State, letter: string): Step {
  return step({ ...withdrawAnswer(state), hint: `“${letter}” came too early; press it again` });
}

function decide(state: State, { prompt }: Dialog, choice: ApprovalChoice): Step {
  return answer(withdrawAnswer(state), { type: 'answer_approval', promptId: prompt.prompt_id, choice });
}
