// Typing never answers an approval or a question. An answer key is held for a moment, and counts only if no more text
// follows it. A letter that only moves about acts at once, and still goes to the draft if a word follows.
import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor, keyFor, type Action } from '../../input/keymap.js';
import { paste } from '../../state/chips.js';
import {
  answer,
  hasVisibleDraft,
  heldUntil,
  TYPING_GAP_MS,
  withDialog,
  withdrawAnswer,
  withoutRule,
  withStage,
} from '../../state/dialog.js';
import { editField, insert } from '../../state/draft.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Dialog, FieldStage } from '../../state/widgets.js';
import { act, allowOnce, decide, isOffered, noteReasonsRead } from './answers.js';
import { fieldWidth } from './content.js';
import { LOOKS } from './looking.js';
import { onSearchKey, openSearch } from './search-keys.js';
import type { Popup } from './view.js';

/** For so long, a letter that moved about may be the start of a slow word, such as "by". */
const SLOW_TYPING_MS = 600;

type Key = Action<'approval'> | undefined;

/** Only a tick releases a held key. A key's own time may be late, since it is taken when the key is read. */
export function releaseIfDue(state: State, now: number, popup: Popup | undefined): Step {
  const { dialog } = state;
  if (!dialog?.held || now < (heldUntil(state) ?? Infinity)) return step(state);
  const { held, focus } = dialog;
  return focus === 'dialog' && popup && !held.isEarly
    ? act(state, dialog, held, popup, now)
    : tooEarly(state, held.letter);
}

const foldersOf = ({ prompt }: Dialog) => (prompt.kind === 'approval' ? prompt.folder_rules : undefined);

function goBack(state: State, { prompt, stage, search }: Dialog, popup: Popup | undefined): Step | undefined {
  if (search) return step(withDialog(state, { search: undefined }));
  if (stage) return step(withStage(noteReasonsRead(state, popup), undefined));
  if (prompt.kind === 'approval') return undefined;
  return answer(state, { type: 'answer_question', promptId: prompt.prompt_id, answer: null });
}

export function onApprovalKey(
  state: State,
  dialog: Dialog,
  stroke: Keystroke,
  now: number,
  popup: Popup,
): Step | undefined {
  const action = actionFor('approval', nameOf(stroke));
  const { stage, search } = dialog;
  if (action === 'back') return goBack(state, dialog, popup);
  if (search) return onSearchKey(state, search, stroke, popup);
  if (stage && 'draft' in stage) return onFieldKey(state, dialog, stage, stroke);
  if (stroke.type !== 'key')
    return onLetter(state, dialog, stroke.text, action, now, popup) ?? passToComposer(state, dialog, stroke.text, now);
  if (action === 'confirm') return onEnter(state, dialog, now, popup);
  if (action === 'search-request' && popup.isSearchable) return step(openSearch(state, popup));
  if (stage?.kind === 'rule' && (action === 'next-hunk' || action === 'previous-hunk') && foldersOf(dialog))
    return step(withStage(state, { ...stage, byFolder: action === 'next-hunk' }));
  const moved = action && LOOKS[action]?.(withdrawAnswer(state), dialog, popup);
  return moved && step(moved);
}

/** A key that comes before the dialog has the focus is taken too, so that it leaves no stray letter in the draft. */
export function onKeyBesideApproval(
  state: State,
  dialog: Dialog,
  stroke: Keystroke,
  now: number,
  popup?: Popup,
): Step | undefined {
  const action = actionFor('approval', nameOf(stroke));
  const { held, focus, search, stage } = dialog;
  if (action === 'back') return goBack(state, dialog, popup);
  if (stroke.type === 'key') return held && action === 'confirm' ? tooEarly(state, held.letter) : undefined;
  const isWaiting = focus === 'arming' && !hasVisibleDraft(state) && !search && !(stage && 'draft' in stage);
  const taken = isWaiting ? onLetter(state, dialog, stroke.text, action, now, popup) : undefined;
  const hasBegun = held ?? (isWaiting && lookedBefore(dialog, now));
  return taken ?? (hasBegun ? passToComposer(state, dialog, stroke.text, now) : undefined);
}

function lookedBefore({ looked }: Dialog, now: number): Dialog['looked'] {
  return looked && now - looked.at < SLOW_TYPING_MS ? looked : undefined;
}

/** Undefined if the letter is text. */
function onLetter(
  state: State,
  dialog: Dialog,
  letter: string,
  action: Key,
  at: number,
  popup: Popup | undefined,
): Step | undefined {
  if (dialog.held) return undefined;
  const before = lookedBefore(dialog, at);
  const look = action && !dialog.confirming && dialog.stage?.kind !== 'rule' ? LOOKS[action] : undefined;
  const moved = popup && look?.(state, dialog, popup);
  if (moved) {
    const letters = ((before?.letters ?? '') + letter).trimStart();
    const looked = letters ? { letters, at, droppedHunks: (before ?? dialog).droppedHunks } : undefined;
    return step(withDialog(moved, { looked }));
  }
  if (!isOffered(dialog, popup, action) || (before && at - before.at < TYPING_GAP_MS)) return undefined;
  const isEarly = before !== undefined && /\p{L}/u.test(before.letters);
  return step(withDialog(state, { held: { letter, action, at, isEarly } }));
}

/** Typing has overtaken the dialog. The letters that seemed to be meant for it were the start of this text. */
function passToComposer(state: State, dialog: Dialog, text: string, now: number): Step {
  const { held, confirming, stage } = dialog;
  const { letters = '', droppedHunks } = lookedBefore(dialog, held?.at ?? now) ?? { droppedHunks: dialog.droppedHunks };
  const start = letters + (stage?.kind === 'rule' ? stage.letter : (confirming ?? '')) + (held?.letter ?? '');
  const released = withDialog(withdrawAnswer(withoutRule(state)), { focus: 'arming', looked: undefined, droppedHunks });
  const begun = { ...released, draft: insert(state.draft, start), typedAt: now };
  return step(text.length > 2 ? paste(begun, text, now) : { ...begun, draft: insert(begun.draft, text) });
}

function onEnter(state: State, dialog: Dialog, now: number, popup: Popup): Step {
  const { held, confirming, stage } = dialog;
  // The Enter that brings a rule up cannot save it, nor can its repeats: nobody has read it yet.
  const readyAt = now + TYPING_GAP_MS;
  if (stage?.kind === 'rule' && !held) {
    if (now < stage.readyAt) return step(withDialog(state, { stage: { ...stage, readyAt } }));
    if (stage.choice === 'smart')
      return answer(state, { type: 'answer_with_smart', promptId: dialog.prompt.prompt_id });
    return decide(state, dialog, { choice: stage.choice, ...(stage.byFolder && { rules: foldersOf(dialog) }) });
  }
  if (held) return held.isEarly ? tooEarly(state, held.letter) : act(state, dialog, held, popup, readyAt, true);
  if (confirming) return allowOnce(state, dialog);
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
  if (kind === 'session' || kind === 'always') {
    // A rule for a command of several lines goes on until its quote is closed.
    const rules = text.match(/(?:'[^']*'|\\.|[^\n])+/g)?.flatMap((rule) => rule.trim() || []) ?? [];
    if (rules.length === 0) return step({ ...state, hint: `Type a rule, or press ${keyFor('back')}` });
    return decide(state, dialog, { choice: kind, rules });
  }
  if (kind !== 'edit')
    return decide(state, dialog, {
      choice: 'deny',
      reason: text.trim() || undefined,
      rest: kind === 'rest' || undefined,
    });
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
