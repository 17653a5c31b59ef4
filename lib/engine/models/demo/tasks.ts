// The script for the tasks that the sessions screen offers: two that conflict, and one that has a question.
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import { DEMO_TASKS } from '../../../protocol/conventions.js';
import type { Message } from '../model.js';
import { SHOP_PATH, shopWith } from './project.js';
import { lastResult, latestTurn, stopped, type Step } from './script.js';

const POLICY_PATH = 'RETURNS.md';
const SETTINGS = [
  {
    line: 'freeShippingFrom: 5000,',
    words: 'Orders from 50 euros ship free.',
    next: 'Review me, and comment on a line.',
  },
  {
    line: 'giftWrap: 250,',
    words: 'Gift wrap costs 2.50.',
    next: 'Free shipping changes the same place, so merge both to see a conflict.',
  },
];

/** Undefined in a session that was not started with one of the tasks. */
export function nextTaskStep(messages: Message[]): Step | undefined {
  const said = messages.flatMap((message) => (message.role === 'user' ? message.text : []));
  const task = DEMO_TASKS.findIndex((words) => said[0]?.includes(words));
  if (task === -1) return undefined;
  const latest = said.at(-1) ?? '';
  const comment = latest.includes('I have reviewed')
    ? clipEnd(oneLine(latest.trim().split('\n').at(-1) ?? ''), 80)
    : undefined;
  const setting = SETTINGS[task];
  return setting ? addSetting(latestTurn(messages), setting, comment) : writePolicy(messages, comment);
}

function addSetting(turn: Message[], { line, words, next }: (typeof SETTINGS)[number], comment?: string): Step {
  const [read, written, checked] = ['read_file', 'write_file', 'terminal'].map((tool) => lastResult(turn, tool));
  if (!read)
    return { text: "Let me read the shop's settings.", calls: [{ name: 'read_file', input: { path: SHOP_PATH } }] };
  const failed = [read, written, checked].find((result) => result?.isError);
  if (failed) return stopped('That step did not go through.', failed);
  const present = Array.from(read.text.matchAll(/ {2}(\/\/ .*|\w+: .*,)$/gm), ([, found = '']) => found);
  if (read.text.includes('<<<<<<<')) {
    if (written) return { text: 'The conflict is resolved, and both settings are kept. You can merge again.' };
    return { text: 'Both sides add a setting, so I keep both.', calls: [write(SHOP_PATH, shopWith(present))] };
  }
  if (comment && present.includes(line)) {
    if (written) return { text: 'A script cannot act on a comment, so I have noted it in the code.' };
    const noted = present.flatMap((each) => (each === line ? [`// From the review: ${comment}`, each] : each));
    return { text: 'Thank you for the review.', calls: [write(SHOP_PATH, shopWith(noted))] };
  }
  if (checked) return { text: `${words} ${next}` };
  if (!written && !present.includes(line))
    return { text: words, calls: [write(SHOP_PATH, shopWith([...present, line]))] };
  return {
    text: 'Now a check that it still loads.',
    calls: [{ name: 'terminal', input: { command: `node ${SHOP_PATH}` } }],
  };
}

function writePolicy(messages: Message[], comment?: string): Step {
  const written = lastResult(latestTurn(messages), 'write_file');
  if (written)
    return written.isError
      ? stopped('The policy was not written.', written)
      : { text: `The policy is in \`${POLICY_PATH}\`.` };
  const answer = lastResult(messages, 'clarify');
  if (!answer || (answer.isError && !latestTurn(messages).includes(answer))) {
    const questions = [{ question: 'How long may customers return things?', choices: ['14 days', '30 days'] }];
    return { text: 'One thing is yours to decide.', calls: [{ name: 'clarify', input: { questions } }] };
  }
  const period = /\d+ \w+/.exec(answer.text)?.[0] ?? '30 days';
  const policy = `# Returns\n\nBring anything back within ${period}.\n${comment ? `\nFrom the review: ${comment}\n` : ''}`;
  return { text: `${period} it is.`, calls: [write(POLICY_PATH, policy)] };
}

const write = (path: string, content: string) => ({ name: 'write_file', input: { path, content } });
