// What each answer does.
import { answer, withDialog, withdrawAnswer, withStage } from '../../state/dialog.js';
import { EMPTY_DRAFT, insert } from '../../state/draft.js';
import type { Effect } from '../../state/events.js';
import { step, type State, type Step } from '../../state/state.js';
import type { AnswerKey, Dialog } from '../../state/widgets.js';
import { offeredAnswers, rulesOnShow } from './offers.js';
import { keptHunks, startEdit } from './rewriting.js';
import { pageDialog } from './scrolling.js';
import { openSearch } from './search-keys.js';
import type { Popup } from './view.js';

type Decision = Omit<Extract<Effect, { type: 'answer_approval' }>, 'type' | 'promptId'>;
type Held = NonNullable<Dialog['held']>;

export function decide(state: State, { prompt }: Dialog, decision: Decision): Step {
  return answer(withdrawAnswer(state), { type: 'answer_approval', promptId: prompt.prompt_id, ...decision });
}

export function allowOnce(state: State, dialog: Dialog): Step {
  const { prompt, droppedHunks } = dialog;
  if (prompt.kind !== 'approval' || droppedHunks.size === 0) return decide(state, dialog, { choice: 'once' });
  const hunks = keptHunks(dialog, prompt);
  return decide(state, dialog, hunks.length > 0 ? { choice: 'once', hunks } : { choice: 'deny' });
}

/** Whether the key is held, rather than being text. */
export function isOffered(dialog: Dialog, popup: Popup | undefined, action: string | undefined): action is AnswerKey {
  if (action !== 'search-request') return offeredAnswers(dialog).some((offered) => offered === action);
  return dialog.focus === 'dialog' && !dialog.confirming && popup?.isSearchable === true;
}

/** No key allows what has not been shown: it shows that instead. Undefined once all has been. */
function showFirst(
  state: State,
  { stage, hasReadReasons }: Dialog,
  action: AnswerKey,
  popup: Popup,
): State | undefined {
  if (stage?.kind === 'other' && action !== 'deny-rest')
    return { ...withStage(state, undefined), hint: 'Nothing was answered: this is the call that waits' };
  if (!action.startsWith('allow') || hasReadReasons) return undefined;
  if (stage?.kind === 'reasons') return popup.view.below > 0 ? pageDialog(withdrawAnswer(state), popup, 1) : undefined;
  const block = popup.content.firstUnread;
  if (block === undefined) return undefined;
  return withDialog(withStage(state, { kind: 'reasons' }), { stageScroll: { block, row: 0 } });
}

/**
 * Acts on a key that has proved not to be typing. With `isConfirmed`, Enter has followed it.
 * A rule that it brings up can be saved from `readyAt` on.
 */
export function act(
  before: State,
  dialog: Dialog,
  held: Held,
  popup: Popup,
  readyAt: number,
  isConfirmed = false,
): Step {
  const { action, letter } = held;
  const { prompt, stage } = dialog;
  if (action === 'search-request') return step(openSearch(before, popup));
  if (prompt.kind !== 'approval') {
    const word = action === 'allow' ? 'yes' : 'no';
    return answer(withdrawAnswer(before), { type: 'answer_question', promptId: prompt.prompt_id, answer: word });
  }
  const shown = showFirst(before, dialog, action, popup);
  if (shown) return step(shown);
  const state = noteReasonsRead(before, popup);
  switch (action) {
    case 'allow':
      return prompt.destructive && !isConfirmed
        ? step(withDialog(state, { held: undefined, confirming: letter }))
        : allowOnce(state, dialog);
    case 'deny':
      return decide(state, dialog, { choice: 'deny' });
    case 'allow-session':
      return step(withStage(state, { kind: 'rule', choice: 'session', letter, readyAt }));
    case 'allow-always':
      return step(withStage(state, { kind: 'rule', choice: 'always', letter, readyAt }));
    case 'offer-smart':
      return step(withStage(state, { kind: 'rule', choice: 'smart', letter, readyAt }));
    case 'give-reason':
      return step(withStage(state, { kind: 'reason', draft: EMPTY_DRAFT }));
    case 'deny-rest':
      return step(withStage(state, { kind: 'rest', draft: EMPTY_DRAFT }));
    case 'edit-command':
      if (stage?.kind !== 'rule' || stage.choice === 'smart') return startEdit(state, dialog, prompt);
      return step(
        withStage(state, { kind: stage.choice, draft: insert(EMPTY_DRAFT, rulesOnShow(stage, prompt).join('\n')) }),
      );
  }
}

export function noteReasonsRead(state: State, popup: Popup | undefined): State {
  const isAtEnd = state.dialog?.stage?.kind === 'reasons' && popup?.view.below === 0;
  return isAtEnd ? withDialog(state, { hasReadReasons: true }) : state;
}
