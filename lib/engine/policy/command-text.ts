import { shellQuote } from '../../base/escape.js';
import { valuesOf, type Arg, type Command } from './survey.js';

/** Stands for an argument that cannot be known. No rule can spell it, so only a wildcard matches it. */
const UNKNOWN = '\0';

const quote = (value: string) => (/^[\w@%+=:,./^-]+$/.test(value) ? value : shellQuote(value));

/** A wildcard counts as one argument, whatever it matches today. */
function collapse(args: Arg[]): Arg[] {
  return args.filter((arg, at) => !arg.glob || arg.glob !== args[at - 1]?.glob || arg.span !== args[at - 1]?.span);
}

const wordsOf = (command: Command) => collapse([...command.settings, command.program, ...command.args]);

/** The command with its variables resolved and its quoting made uniform. */
export function canonicalText(command: Command): string {
  return wordsOf(command)
    .map((arg) => (arg.known ? (arg.glob ?? quote(arg.value)) : UNKNOWN))
    .join(' ');
}

/** Whether its text says all that it will do, so that it can be remembered exactly. */
export function isDefinite(command: Command): boolean {
  return !command.runsInput && wordsOf(command).every((arg) => arg.known);
}

/** What an allow rule is tried on. */
export function allowTexts(command: Command): string[] {
  const words = wordsOf(command);
  const literal = words.every((arg) => arg.known && !/[$`{]/.test(arg.written));
  return [canonicalText(command), ...(literal ? [words.map((arg) => arg.written).join(' ')] : [])];
}

/** What a deny or ask rule is tried on: every spelling by which its author may have known the command. */
export function restrictTexts(command: Command): string[] {
  const args = collapse(command.args);
  const tails = [valuesOf(command.args), args.map((arg) => arg.glob ?? arg.value), args.map((arg) => arg.written)];
  for (const start of operandStarts(command.args)) if (start > 0) tails.push(valuesOf(command.args.slice(start)));
  const texts = [command.name, command.program.value].flatMap((name) => tails.map((tail) => [name, ...tail].join(' ')));
  return [...new Set([canonicalText(command), ...texts])];
}

/** Where the first operand may be, without knowing which of the options before it take a value. */
export function operandStarts(args: Arg[]): number[] {
  const starts = [];
  for (const [at, { value }] of args.entries()) {
    if (/^[-+]/.test(value)) continue;
    starts.push(at);
    if (starts.length === 8 || !/^-[^=]+$/.test(args[at - 1]?.value ?? '') || args[at - 1]?.value === '--') break;
  }
  return starts;
}
