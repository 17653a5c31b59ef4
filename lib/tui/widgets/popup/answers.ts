// Which answers a dialog offers as it stands, and what each of them does.
import type { ApprovalRequest } from '../../../protocol/shapes.js';
import { answer, withDialog, withdrawAnswer, withStage } from '../../state/dialog.js';
import { EMPTY_DRAFT, insert } from '../../state/draft.js';
import type { Effect } from '../../state/events.js';
import { step, type State, type Step } from '../../state/state.js';
import type { AnswerKey, Dialog } from '../../state/widgets.js';

type Decision = Omit<Extract<Effect, { type: 'answer_approval' }>, 'type' | 'promptId'>;

export function offeredAnswers({ prompt, stage, confirming, droppedHunks }: Dialog): AnswerKey[] {
  if (stage) return [];
  if (confirming) return ['deny'];
  if (prompt.kind !== 'approval') return ['allow', 'deny'];
  // A rule would allow the whole of the next such change.
  const scopes = droppedHunks.length > 0 ? [] : prompt.choices;
  return [
    'allow',
    'deny',
    ...(scopes.includes('session') ? (['allow-session'] as const) : []),
    ...(scopes.includes('always') ? (['allow-always'] as const) : []),
    'give-reason',
    ...(prompt.action === 'command' ? (['edit-command'] as const) : []),
  ];
}

export function keptHunks({ droppedHunks }: Dialog, { hunks = 0 }: ApprovalRequest): number[] {
  return Array.from({ length: hunks }, (_, hunk) => hunk).filter((hunk) => !droppedHunks.includes(hunk));
}

export function toggleHunk(state: State, { hunk, droppedHunks }: Dialog): State {
  const others = droppedHunks.filter((dropped) => dropped !== hunk);
  return withDialog(state, { droppedHunks: droppedHunks.includes(hunk) ? others : [...others, hunk] });
}

export function decide(state: State, { prompt }: Dialog, decision: Decision): Step {
  return answer(withdrawAnswer(state), { type: 'answer_approval', promptId: prompt.prompt_id, ...decision });
}

export function allowOnce(state: State, dialog: Dialog): Step {
  const { prompt, droppedHunks } = dialog;
  if (prompt.kind !== 'approval' || droppedHunks.length === 0) return decide(state, dialog, { choice: 'once' });
  const hunks = keptHunks(dialog, prompt);
  return decide(state, dialog, hunks.length > 0 ? { choice: 'once', hunks } : { choice: 'deny' });
}

/** Acts on a key that has proved not to be typing. A rule that it brings up can be saved from `readyAt` on. */
export function act(
  state: State,
  dialog: Dialog,
  { action, letter }: NonNullable<Dialog['held']>,
  readyAt: number,
): Step {
  const { prompt } = dialog;
  if (prompt.kind !== 'approval') {
    const word = action === 'allow' ? 'yes' : 'no';
    return answer(withdrawAnswer(state), { type: 'answer_question', promptId: prompt.prompt_id, answer: word });
  }
  switch (action) {
    case 'allow':
      return prompt.destructive
        ? step(withDialog(state, { held: undefined, confirming: letter }))
        : allowOnce(state, dialog);
    case 'deny':
      return decide(state, dialog, { choice: 'deny' });
    case 'allow-session':
      return step(withStage(state, { kind: 'rule', choice: 'session', letter, readyAt }));
    case 'allow-always':
      return step(withStage(state, { kind: 'rule', choice: 'always', letter, readyAt }));
    case 'give-reason':
      return step(withStage(state, { kind: 'reason', draft: EMPTY_DRAFT }));
    case 'edit-command':
      return step(withStage(state, { kind: 'edit', draft: insert(EMPTY_DRAFT, prompt.command) }));
  }
}
