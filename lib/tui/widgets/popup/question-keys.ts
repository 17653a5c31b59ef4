// Typing a message never answers a question. Nothing is chosen at first, so Enter alone answers nothing; a number only
// chooses; other text goes to the composer; and the field for the user's own words has to be opened.
import type { Question } from '../../../protocol/shapes.js';
import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor, keyFor, keyPairFor } from '../../input/keymap.js';
import { answer, NOTHING_CHOSEN, takesOwnWords, withDialog } from '../../state/dialog.js';
import { editField, EMPTY_DRAFT, insert, type Draft } from '../../state/draft.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Choosing, Dialog } from '../../state/widgets.js';
import { fieldWidth } from './content.js';

function toggled(ticked: readonly number[], index: number): number[] {
  return ticked.includes(index) ? ticked.filter((other) => other !== index) : [...ticked, index];
}

function choose(state: State, choosing: Choosing): Step {
  return step(withDialog(state, { choosing }));
}

function reply(state: State, { prompt_id }: Question, text: string | null): Step {
  return answer(state, { type: 'answer_question', promptId: prompt_id, answer: text });
}

function tickedChoices({ choices = [] }: Question, { ticked }: Choosing): string[] {
  return choices.filter((_, index) => ticked.includes(index));
}

function onOwnWordsKey(state: State, question: Question, choosing: Choosing, field: Draft, stroke: Keystroke) {
  if (actionFor('composer', nameOf(stroke)) !== 'submit') {
    const edited = editField(field, stroke, fieldWidth(state));
    return edited && choose(state, { ...choosing, field: edited });
  }
  const words = field.text.trim();
  if (!words) return step({ ...state, hint: `Type an answer, or press ${keyFor('dismiss')}` });
  const draft =
    !question.topic && words.includes(state.draft.text.trim()) ? { ...state.draft, text: '', caret: 0 } : state.draft;
  return reply({ ...state, draft }, question, [...tickedChoices(question, choosing), words].join('\n'));
}

function onEnter(state: State, question: Question, choosing: Choosing): Step {
  const { choices = [] } = question;
  const { cursor = choices.length === 0 ? 0 : undefined } = choosing;
  // An answer that was begun in the composer need not be typed again. Before there is a model, that holds a prompt.
  const begun = question.topic ? '' : state.draft.text;
  if (cursor === choices.length) return choose(state, { ...choosing, field: insert(EMPTY_DRAFT, begun) });
  const ticked = tickedChoices(question, choosing);
  const chosen = ticked.length > 0 ? ticked.join('\n') : choices[cursor ?? -1];
  if (chosen !== undefined) return reply(state, question, chosen);
  return step({ ...state, hint: `Choose first, with ${keyPairFor('previous-choice', 'next-choice')} or a number` });
}

/** The numbers that seemed to be a choice were the start of this text. */
function passToComposer(state: State, choosing: Choosing, text: string, now: number): Step {
  const released = withDialog(state, { focus: 'arming', choosing: choosing.typed ? undefined : choosing });
  return step({ ...released, draft: insert(state.draft, choosing.typed + text), typedAt: now });
}

function onText(state: State, question: Question, choosing: Choosing, text: string, now: number): Step {
  const { choices = [], multi_select } = question;
  const { typed, ticked } = choosing;
  const cursor = /^[1-9]$/.test(text) ? Number(text) - 1 : Infinity;
  if (multi_select && cursor < choices.length) {
    return choose(state, { cursor, typed: typed + text, ticked: toggled(ticked, cursor) });
  }
  if (multi_select && typed && /^[ ,]$/.test(text)) return choose(state, { ...choosing, typed: typed + text });
  const count = choices.length + Number(choices.length > 0 && takesOwnWords(question));
  if (cursor < count && (multi_select || !typed)) return choose(state, { cursor, typed: typed + text, ticked });
  return passToComposer(state, choosing, text, now);
}

/** Closes the field for the user's own words, or skips the question. */
export function onKeyBesideQuestion(state: State, { prompt, choosing }: Dialog, stroke: Keystroke): Step | undefined {
  if (prompt.kind === 'approval' || actionFor('question', nameOf(stroke)) !== 'dismiss') return undefined;
  const wasOpened = choosing?.field && (!prompt.topic || prompt.choices?.length);
  return wasOpened ? choose(state, { ...choosing, field: undefined }) : reply(state, prompt, null);
}

export function onQuestionKey(state: State, dialog: Dialog, stroke: Keystroke, now: number): Step | undefined {
  const { prompt: question, choosing = NOTHING_CHOSEN } = dialog;
  if (question.kind === 'approval') return undefined;
  const { cursor, field, ticked, typed } = choosing;
  const action = actionFor('question', nameOf(stroke));
  if (action === 'dismiss') return onKeyBesideQuestion(state, dialog, stroke);
  if (field) return onOwnWordsKey(state, question, choosing, field, stroke);

  const { length } = question.choices ?? [];
  const count = length + Number(takesOwnWords(question));
  if (action === 'tick' && question.multi_select && !typed && cursor !== undefined && cursor < length) {
    return choose(state, { ...choosing, ticked: toggled(ticked, cursor) });
  }
  if (action === 'answer') return onEnter(state, question, choosing);
  if (action === 'next-choice') return choose(state, { ticked, typed: '', cursor: ((cursor ?? -1) + 1) % count });
  if (action === 'previous-choice') return choose(state, { ticked, typed: '', cursor: (cursor || count) - 1 });
  if (stroke.type === 'paste') return passToComposer(state, choosing, stroke.text, now);
  if (stroke.type === 'text') return onText(state, question, choosing, stroke.text, now);
  // Paging leaves the cursor behind, so that a long question can be read again.
  const isPaging = actionFor('anywhere', stroke.name)?.startsWith('page-');
  return isPaging && cursor !== undefined ? choose(state, { ticked, typed: '' }) : undefined;
}
