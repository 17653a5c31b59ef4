// What a whole line means to a request. A line that is not exactly an answer is a message.
import type { ApprovalRequest, Prompt, Question } from '../../protocol/shapes.js';
import { keyFor } from '../input/keymap.js';
import { takesOwnWords } from '../state/dialog.js';
import type { Effect } from '../state/events.js';
import { SMART_MODE } from '../views/smart-mode.js';
import { callsAfter } from '../widgets/popup/queue.js';
import { quoted } from './request-text.js';

type Answer = Extract<Effect, { type: `answer_${string}` }>;

/** What the next line is for, after an answer that takes two. */
export type FollowUp = 'session' | 'always' | 'smart' | 'reason' | 'rest' | 'edit' | 'hunks' | 'words';

export interface Reading {
  answer?: Answer;
  followUp?: FollowUp;
  say?: string[];
}

const orBack = (request: string) => `${request} ${keyFor('interrupt')} goes back.`;
const isYes = (word: string) => word === 'y' || word === 'yes';
const isNo = (word: string) => word === 'n' || word === 'no';

/** Counted from zero, in order. Undefined unless the line is only numbers from 1 to `count`. */
function indexesIn(line: string, count: number): number[] | undefined {
  if (!/^\d+(?:[ ,]+\d+)*$/.test(line)) return undefined;
  const indexes = [...new Set(line.split(/[ ,]+/).map((number) => Number(number) - 1))].sort((a, b) => a - b);
  return indexes.every((index) => index >= 0 && index < count) ? indexes : undefined;
}

function readApproval(request: ApprovalRequest, line: string, followUp?: FollowUp): Reading | undefined {
  const { prompt_id: promptId, destructive, choices, hunks } = request;
  const decide = (decision: Omit<Extract<Answer, { type: 'answer_approval' }>, 'type' | 'promptId'>): Reading => ({
    answer: { type: 'answer_approval', promptId, ...decision },
  });
  const word = line.toLowerCase();
  if (followUp === 'reason') return decide({ choice: 'deny', reason: line });
  if (followUp === 'rest') return decide({ choice: 'deny', reason: isNo(word) ? undefined : line, rest: true });
  if (followUp === 'edit') return { answer: { type: 'answer_with_edit', promptId, command: line } };
  if (isNo(word)) return decide({ choice: 'deny' });
  if (followUp === 'hunks') {
    const kept = indexesIn(line, hunks ?? 0);
    return kept ? decide({ choice: 'once', hunks: kept }) : { followUp, say: [`Give numbers from 1 to ${hunks}.`] };
  }
  if (followUp === 'smart' && isYes(word)) return { answer: { type: 'answer_with_smart', promptId } };
  if (word === 'm' && request.offers_smart)
    return { followUp: 'smart', say: [...SMART_MODE, orBack('Type y to switch.')] };
  if (word === 'y' && destructive) return { followUp, say: ['This is destructive. Type yes in full to allow it.'] };
  if (isYes(word)) return decide({ choice: followUp === 'session' || followUp === 'always' ? followUp : 'once' });
  const scope = choices.find(
    (choice) => (choice === 'session' && word === 's') || (choice === 'always' && word === 'a'),
  );
  if (scope === 'session' || scope === 'always') {
    const lasts = scope === 'session' ? 'until this session ends' : 'in this project, from now on';
    const rules = request.rules.flatMap(quoted);
    return {
      followUp: scope,
      say: [`This would run unasked ${lasts}:`, ...rules, orBack('Type y to save and allow.')],
    };
  }
  if (word === 'r') return { followUp: 'reason', say: [orBack('Type the reason.')] };
  if (word === 'd' && callsAfter(request) > 0)
    return {
      followUp: 'rest',
      say: [orBack(`To deny all ${callsAfter(request) + 1}, type the reason, or n for none.`)],
    };
  if (word === 'e' && request.action === 'command')
    return { followUp: 'edit', say: [orBack('Type the command to run instead.')] };
  if (word === 'h' && hunks) return { followUp: 'hunks', say: [orBack('Type the numbers of the hunks to apply.')] };
  return undefined;
}

function readQuestion(question: Question, line: string, followUp?: FollowUp): Reading | undefined {
  const { kind, prompt_id: promptId, choices = [], multi_select } = question;
  const reply = (answer: string): Reading => ({ answer: { type: 'answer_question', promptId, answer } });
  const word = line.toLowerCase();
  if (followUp) return reply(line);
  if (kind === 'confirm') return isYes(word) || isNo(word) ? reply(isYes(word) ? 'yes' : 'no') : undefined;
  if (kind === 'secret') return undefined;
  if (word === 'o' && takesOwnWords(question)) return { followUp: 'words', say: [orBack('Type your answer.')] };
  const chosen = indexesIn(line, choices.length);
  if (!chosen || (chosen.length > 1 && !multi_select)) return undefined;
  return reply(chosen.map((index) => choices[index]).join('\n'));
}

/** `line` is trimmed, and not empty. */
export function readAnswer(prompt: Prompt, line: string, followUp?: FollowUp): Reading | undefined {
  return prompt.kind === 'approval' ? readApproval(prompt, line, followUp) : readQuestion(prompt, line, followUp);
}

/** Whether the line is free text, which may be pasted. */
export function takesText(followUp: FollowUp | undefined): boolean {
  return followUp === 'reason' || followUp === 'rest' || followUp === 'edit' || followUp === 'words';
}
