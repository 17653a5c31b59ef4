// Commands that run shell text: `eval`, `sh -c`, and a shell that reads its standard input.
import { setOf, type Arg, type Command } from '../../survey.js';
import { always, forget, scopeAt, type Outcome } from '../scope.js';
import { checkUnknown } from './unknown.js';
import type { Runner } from './wrappers.js';

const SHELLS = setOf('bash sh dash ash zsh ksh mksh fish csh tcsh');

/** Syntax that `sh` may read otherwise than bash: to dash, `[[ a > b ]]` writes a file. */
const BASH_ONLY =
  /\$['"[]|\[\[|\[\^|\(\(|&>|>&[^\d]|<<<|[<>]\(|\|&|\+=|\\\n|\{[^{]*(,|\.\.)|\{[^{}]*\{|=~|\b(time|select|pushd)\b/s;

/** Undefined when the command is none of these. */
export function checkShell(command: Command, runner: Runner): Outcome | undefined {
  const { context, spot } = runner;
  const { survey, walker } = context;
  const { name, args } = command;
  const scope = scopeAt(spot);
  const unreadable = (words: Arg[]) => {
    command.runsInput = true;
    survey.flagCommand('opaque', 'Runs shell code that is not known beforehand.', command);
    survey.guess(command, () => walker.payload(words, scope, context));
    return always(scope);
  };

  if (name === 'eval' && runner.builtin) {
    const words = args[0]?.value === '--' ? args.slice(1) : args;
    if (words.some((arg) => !arg.known || arg.many)) return unreadable(words);
    if (command.settings.length > 0) survey.flagCommand('unresolved', 'Runs eval with variables set for it.', command);
    return walker.payload(words, scope, context);
  }
  if (!SHELLS.has(name)) return undefined;

  const first = args.findIndex((arg, at) => !/^[-+]/.test(arg.value) && !takesValue(args[at - 1]));
  const options = args.slice(0, first < 0 ? undefined : first).map((arg) => arg.value);
  const operand = args[first];
  // A new shell sees only the variables that were exported, and we do not track which those are.
  const variables = new Map(forget(spot.variables));
  for (let each: Command | undefined = command; each; each = each.parent) {
    for (const { value } of each.settings) variables.set(value.split('=')[0] ?? '', undefined);
  }
  const inner = { ...scope, variables };

  if (operand && options.some((option) => /^-\w*c/.test(option))) {
    if (!operand.known || operand.many) return unreadable([operand]);
    const plainOptions = /^(-[ceux]+ |-[eux]*o pipefail |--no(rc|profile) )+$/.test(`${options.join(' ')} `);
    const sameSyntax = name === 'bash' || ((name === 'sh' || name === 'dash') && !BASH_ONLY.test(operand.value));
    if (plainOptions && sameSyntax && args.slice(0, first).every((arg) => arg.known))
      walker.payload([operand], inner, context);
    else {
      checkUnknown(command, survey);
      survey.guess(command, () => walker.payload([operand], inner, context));
    }
  } else if (options.includes('--version') || isScript(operand, options)) checkUnknown(command, survey);
  else if (context.stdin === undefined) return unreadable([]);
  else {
    command.runsInput = true;
    survey.flagCommand('unresolved', 'Feeds commands to another shell.', command);
    const code = { value: context.stdin, written: context.stdin, known: true, span: command.span };
    survey.guess(command, () => walker.payload([code], inner, { ...context, stdin: undefined }));
  }
  return always(scope);
}

const takesValue = (option: Arg | undefined) => /^([-+]\w*[oO]|--(rcfile|init-file))$/.test(option?.value ?? '');

function isScript(operand: Arg | undefined, options: string[]): boolean {
  return (
    operand !== undefined && !operand.value.startsWith('/dev/') && !options.some((option) => /^-\w*s/.test(option))
  );
}
