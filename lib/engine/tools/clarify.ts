import * as z from 'zod';
import { oneLine } from '../../base/sanitize.js';
import type { Tool, ToolContext } from '../agent/toolbox/tool.js';
import { lenientObject, list, object, TEXT } from './input.js';

const fields = {
  question: z.string().trim().min(1).max(4000),
  choices: z.array(z.string().max(500)).max(4).optional(),
  multi_select: z.boolean().optional(),
};
const Asked = lenientObject(fields);
type Asked = z.output<typeof Asked>;

const input = lenientObject({
  ...fields,
  question: fields.question.optional(),
  questions: z
    .array(z.preprocess((each) => (typeof each === 'string' ? { question: each } : each), Asked))
    .max(5)
    .optional(),
})
  .transform(({ question, questions = [], ...rest }): Asked[] =>
    questions.length > 0 || !question ? questions : [{ question, ...rest }],
  )
  .refine((questions) => questions.length > 0, 'Give at least one question.');

const UNANSWERED = {
  declined: 'The user declined to answer. Do not ask it again; use your judgement.',
  cancelled: 'Not answered: the turn was interrupted and the question cancelled.',
  expired: 'Not answered: the question expired, and the user may be away.',
  unattended: 'Not answered: there is nobody to ask in this run. Choose sensibly, and say what you assumed.',
};

export const clarify: Tool<Asked[]> = {
  name: 'clarify',
  description:
    'Ask the user up to 5 questions when a decision is theirs and you cannot find it out. ' +
    'Up to 4 choices each; they can always type their own answer.',
  input,
  jsonSchema: object(
    { questions: list(object({ question: TEXT, choices: list(TEXT), multi_select: { type: 'boolean' } }, 'question')) },
    'questions',
  ),
  needsUser: true,
  readOnly: false,
  summarize: (questions) => questions.map(({ question }) => question).join(' '),

  prepare: async (questions, context) => ({
    action: { kind: 'inspect', subject: questions.map(({ question }) => question).join('\n') },
    async run() {
      const replies: string[] = [];
      for (const [index, asked] of questions.entries()) {
        const title = questions.length > 1 ? `Question ${index + 1} of ${questions.length}` : 'Question';
        const reply = await ask(asked, title, context);
        replies.push(questions.length > 1 ? `${index + 1}. ${asked.question}\n${reply.text}` : reply.text);
        if (reply.isLast) return { text: replies.join('\n\n'), isError: true };
      }
      return { text: replies.join('\n\n') };
    },
  }),
};

async function ask({ question, choices = [], multi_select }: Asked, title: string, { prompts, signal }: ToolContext) {
  // Several choices come back on a line each.
  const distinct = [...new Set(choices.map(oneLine).filter(Boolean))];
  const offer = distinct.length > 0 ? { choices: distinct, multi_select } : {};
  const settlement = await prompts.askForWork({ kind: 'clarify', title, question, ...offer }, signal);
  if (settlement.outcome !== 'answered') return { text: UNANSWERED[settlement.outcome], isLast: true };
  const answer = settlement.answer.text?.trim();
  return { text: answer ? `The user answered:\n${answer}` : UNANSWERED.declined };
}
