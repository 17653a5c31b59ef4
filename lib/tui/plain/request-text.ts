// A request in words: all of what is asked, and every way to answer it.
import { oneLine, reveal } from '../../base/sanitize.js';
import type { ApprovalRequest, Prompt, Question } from '../../protocol/shapes.js';
import { keyFor } from '../input/keymap.js';
import { offersDemo, takesOwnWords } from '../state/dialog.js';
import { TITLES } from '../widgets/popup/approval-view.js';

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

/** The description leaves out all but the first few. */
function reasonLines({ description, reasons = [] }: ApprovalRequest): string[] {
  const grave = reasons.flatMap(({ text, grave }) => (grave ? text.split('\n') : []));
  return [...new Set([...grave, ...description.split('\n')])].filter(Boolean).map((reason) => `Why: ${reveal(reason)}`);
}

function approvalLines(request: ApprovalRequest): string[] {
  const { action, asker, tool, cwd, command, process, destructive } = request;
  return [
    `Approval needed${destructive ? ', destructive' : ''}: ${TITLES[action]}`,
    reveal(`Asked by ${asker}, with ${tool}, in ${cwd}`).replaceAll('\n', ' '),
    ...reasonLines(request),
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
        'r to deny with a reason',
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

export function requestLines(prompt: Prompt): string[] {
  return [...(prompt.kind === 'approval' ? approvalLines(prompt) : questionLines(prompt)), howToAnswer(prompt)];
}
