// A request in words: all of what is asked, and every way to answer it.
import { whereIs } from '../views/place.js';
import { oneLine, reveal } from '../../base/sanitize.js';
import type { ApprovalRequest, Prompt, Question } from '../../protocol/shapes.js';
import { keyFor } from '../input/keymap.js';
import { offersDemo, takesOwnWords } from '../state/dialog.js';
import { TITLES } from '../widgets/popup/approval-view.js';
import { callsAfter } from '../widgets/popup/queue.js';
import { reasonsInWords } from '../widgets/popup/reasons.js';

/** Indented, so that nothing in it can pass for a line of the program's own. */
export function quoted(text: string | undefined): string[] {
  return text
    ? reveal(text.replace(/\n$/, ''))
        .split('\n')
        .map((line) => `  ${line}`)
    : [];
}

function numberedDiff({ diff = '', hunks }: ApprovalRequest): string[] {
  let count = 0;
  return quoted(diff).flatMap((line) =>
    hunks && line.startsWith('  @@') ? [`Hunk ${++count} of ${hunks}:`, line] : line,
  );
}

function approvalLines(request: ApprovalRequest, host?: string): string[] {
  const { action, asker, tool, cwd, command, process, destructive, reply_calls: { length: calls } = [] } = request;
  const place = calls > 1 ? `, call ${calls - callsAfter(request)} of ${calls}` : '';
  return [
    `Approval needed${place}${destructive ? ', destructive' : ''}: ${TITLES[action]}`,
    reveal(
      `Asked by ${asker}, with ${tool}, in ${(host ?? request.place) ? whereIs(request, host, '') : cwd}`,
    ).replaceAll('\n', ' '),
    ...reasonsInWords(request).map(({ words, isGrave }) => `${isGrave ? 'Warning' : 'Why'}: ${words}`),
    ...(process
      ? ['The program:', ...quoted(process), `The keys${command.endsWith('\n') ? ', then Enter' : ''}:`]
      : []),
    ...quoted(command),
    ...numberedDiff(request),
  ];
}

function questionLines({ title, question, diff, choices = [] }: Question): string[] {
  const numbered = choices.map((choice, index) => `  ${index + 1}. ${reveal(oneLine(choice))}`);
  return [`Question: ${oneLine(title)}`, ...quoted(question), ...quoted(diff), ...numbered];
}

function waysToAnswer(prompt: Prompt): (string | false)[] {
  switch (prompt.kind) {
    case 'approval':
      return [
        prompt.destructive ? 'yes, in full, to allow' : 'y to allow',
        'n to deny',
        prompt.choices.includes('session') && 's to allow for this session',
        prompt.choices.includes('always') && 'a to allow always',
        prompt.offers_smart === true && 'm to be asked less, in smart mode',
        'r to deny with a reason',
        callsAfter(prompt) > 0 && 'd to deny this call and the rest',
        prompt.action === 'command' && 'e to edit',
        prompt.hunks !== undefined && 'h to choose hunks',
      ];
    case 'confirm':
      return ['y for yes', 'n for no'];
    case 'clarify':
      return [
        Boolean(prompt.choices?.length) && (prompt.multi_select ? 'one or more numbers' : 'a number'),
        takesOwnWords(prompt) && 'o to answer in your own words',
      ];
    case 'secret':
      return [prompt.choices ? 'a number, or paste a key, unseen' : 'or paste it, unseen'];
  }
}

export function howToAnswer(prompt: Prompt): string {
  const escape = `${keyFor('interrupt')} ${prompt.kind === 'approval' ? 'stops the turn' : 'skips it'}.`;
  const demo = offersDemo(prompt) ? ` ${keyFor('demo')} tries the demo.` : '';
  return `Type ${waysToAnswer(prompt).filter(Boolean).join(', ')}; then ${keyFor(prompt.kind === 'secret' ? 'save' : 'submit')}. ${escape}${demo}`;
}

export function requestLines(prompt: Prompt, host?: string): string[] {
  return [...(prompt.kind === 'approval' ? approvalLines(prompt, host) : questionLines(prompt)), howToAnswer(prompt)];
}
