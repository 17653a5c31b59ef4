// The engine's prompts, as an editor's permission requests and forms.
import type {
  ElicitationSchema,
  PermissionOption,
  PermissionOptionKind,
  ToolCall,
  ToolKind,
} from '@agentclientprotocol/sdk';
import { reveal } from '../../base/sanitize.js';
import type { ApprovalChoice, ApprovalRequest, Question } from '../../protocol/shapes.js';
import { changeOf, fenced, verbatim } from './content.js';
import { asTitle } from './tool-calls.js';

/** The answer that each option stands for. */
export type Offer<Answer> = PermissionOption & { answer: Answer };

export type Shown = Omit<ToolCall, 'toolCallId'>;

const offer = <Answer>(optionId: string, name: string, kind: PermissionOptionKind, answer: Answer) => ({
  optionId,
  name,
  kind,
  answer,
});

// No read is called one: some clients allow those unasked, and policy asks only for a read that is guarded.
const KINDS: Partial<Record<ApprovalRequest['action'], ToolKind>> = {
  command: 'execute',
  input: 'execute',
  write: 'edit',
  fetch: 'fetch',
};

export function showApproval(request: ApprovalRequest, workspace: string): Shown {
  const { asker, tool, action, command, diff, cwd, place, description, process: running } = request;
  const change = diff ? changeOf(diff, place ? undefined : workspace) : undefined;
  const facts = [
    description,
    running && `It is typed into: ${running}`,
    place ? `It acts in ${place}:${cwd}.` : action === 'command' && cwd !== workspace && `It runs in ${cwd}.`,
    `Asked by ${asker}.`,
  ];
  return {
    title: asTitle(reveal(action === 'command' ? command : `${tool} ${command}`)),
    kind: KINDS[action] ?? 'other',
    content: [...(change?.content ?? [verbatim(reveal(command))]), verbatim(reveal(facts.filter(Boolean).join('\n')))],
    locations: change?.locations,
    rawInput: action === 'command' ? { command, cwd } : undefined,
  };
}

export function approvalOffers({ choices, rules, destructive }: ApprovalRequest): Offer<ApprovalChoice>[] {
  const saved = reveal(rules.join(', '));
  const offers: Offer<ApprovalChoice>[] = [
    offer('allow_once', destructive ? 'Allow once, although it is destructive' : 'Allow once', 'allow_once', 'once'),
    offer('allow_session', `Allow for this session: ${saved}`, 'allow_always', 'session'),
    offer('allow_always', `Always allow in this project: ${saved}`, 'allow_always', 'always'),
    offer('deny', 'Deny', 'reject_once', 'deny'),
  ];
  return offers.filter(({ answer }) => choices.includes(answer));
}

export function showQuestion({ title, question, diff }: Question): Shown {
  const change = diff ? [verbatim(reveal(diff), 'diff')] : [];
  return { title: asTitle(title), kind: 'other', content: [verbatim(reveal(question)), ...change] };
}

/** Undefined for a question that buttons cannot answer. */
export function questionOffers(question: Question): Offer<string | null>[] | undefined {
  const { kind, choices = [], choices_only, multi_select } = question;
  // It comes before the no, so that a client which refuses everything has nothing remembered.
  const later = offer('later', 'Not now', 'reject_once', null);
  if (kind === 'confirm')
    return [offer('yes', 'Yes', 'allow_once', 'yes'), later, offer('no', 'No', 'reject_once', 'no')];
  if (!choices_only || multi_select) return undefined;
  return [...choices.map((choice, index) => offer(`choice_${index}`, reveal(choice), 'allow_once', choice)), later];
}

export function formFor(question: Question): { message: string; schema: ElicitationSchema } {
  const { kind, title, diff, multi_select, choices_only } = question;
  const choices = kind === 'confirm' ? ['yes', 'no'] : question.choices;
  const takesWords = kind !== 'confirm' && !choices_only;
  const choice = multi_select
    ? { type: 'array', title: 'Choices', items: { type: 'string', enum: choices } }
    : { type: 'string', title: 'Choice', enum: choices };
  const words = { type: 'string', title: choices ? 'Or, in your own words' : 'Answer' };
  return {
    message: reveal([title, question.question, diff].filter(Boolean).join('\n\n')),
    schema: { type: 'object', properties: { ...(choices && { choice }), ...(takesWords && { words }) } },
  };
}

export function answerIn({ choice, words }: Record<string, unknown>, { multi_select }: Question): string {
  const given = [choice, words].flat().filter((value) => typeof value === 'string' && value.trim()) as string[];
  return (multi_select ? given : given.slice(-1)).join('\n');
}

export function asMessage({ kind, title, question, choices = [], multi_select, otherwise }: Question): string {
  const lines = kind === 'confirm' ? [title, '', question] : [question, ...choices.map((choice) => `- ${choice}`)];
  if (otherwise) return fenced(reveal([...lines, '', otherwise].join('\n')));
  const form = kind === 'confirm' ? ': yes or no' : multi_select ? ', with a choice on each line' : '';
  return `${fenced(reveal(lines.join('\n')))}\n\nYour next message is the answer${form}.`;
}
