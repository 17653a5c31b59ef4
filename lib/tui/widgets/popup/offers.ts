import type { ApprovalRequest } from '../../../protocol/shapes.js';
import type { AnswerKey, Dialog, RuleStage } from '../../state/widgets.js';
import { callsAfter } from './queue.js';

export type Answer = Exclude<AnswerKey, 'search-request'>;

export const rulesOnShow = ({ byFolder }: RuleStage, { rules, folder_rules }: ApprovalRequest) =>
  (byFolder && folder_rules) || rules;

/** What a dialog can be answered with, as it stands. */
export function offeredAnswers({ prompt, stage, confirming, droppedHunks }: Dialog): Answer[] {
  if (stage?.kind === 'rule' && stage.choice !== 'smart') return ['edit-command'];
  if (stage && stage.kind !== 'reasons' && stage.kind !== 'other') return [];
  if (confirming) return ['deny'];
  if (prompt.kind !== 'approval') return ['allow', 'deny'];
  // A rule would allow the whole of the next such change.
  const scopes = droppedHunks.size > 0 ? [] : prompt.choices;
  const canEdit = prompt.action === 'command' || Boolean(prompt.editable?.length);
  return [
    'allow',
    'deny',
    ...(scopes.includes('session') ? (['allow-session'] as const) : []),
    ...(scopes.includes('always') ? (['allow-always'] as const) : []),
    ...(prompt.offers_smart ? (['offer-smart'] as const) : []),
    'give-reason',
    ...(canEdit && stage?.kind !== 'reasons' ? (['edit-command'] as const) : []),
    ...(callsAfter(prompt) > 0 ? (['deny-rest'] as const) : []),
  ];
}
