// The one table of slash commands. Parsing, usage errors, help, completion, the man page and the shell's subcommands
// derive from it.
import { describeForms, explain } from '../base/grammar/describe.js';
import type { Parsed } from '../base/grammar/grammar.js';
import { parse, type Values } from '../base/grammar/parse.js';
import type { Capability } from './capabilities.js';
import { APPROVALS } from './commands/approvals.js';
import { BOARD } from './commands/board.js';
import { CHANGES } from './commands/changes.js';
import { SCHEDULING } from './commands/cron.js';
import { HOUSEKEEPING, REPORTS } from './commands/housekeeping.js';
import { CONTEXT, MODEL } from './commands/model.js';
import { BESIDE_THE_TURN } from './commands/queue.js';
import { DISPLAY, SESSION } from './commands/session.js';
import { SKILLS } from './commands/skills.js';
import type { CommandSpec, Family } from './commands/spec.js';
import { STANDING_WORK } from './commands/standing.js';
import { TOOLS } from './commands/tools.js';
import { badArguments, type RequestError } from './errors.js';

/** Under their headings in /help. */
const FAMILIES = {
  Session: SESSION,
  'Beside the turn': BESIDE_THE_TURN,
  'Standing work': STANDING_WORK,
  Context: CONTEXT,
  Model: MODEL,
  Approvals: APPROVALS,
  Tools: TOOLS,
  'Skills and learning': SKILLS,
  Scheduling: SCHEDULING,
  Board: BOARD,
  Changes: CHANGES,
  Display: DISPLAY,
  Housekeeping: HOUSEKEEPING,
  Reports: REPORTS,
};

type AnyFamily = (typeof FAMILIES)[keyof typeof FAMILIES];
type NamesIn<F> = F extends unknown ? keyof F : never;
type SpecOf<Name extends string> = Extract<AnyFamily, Record<Name, unknown>>[Name];
type AnyName = NamesIn<AnyFamily>;
type Wing = 'engine' | 'client';
type WingOf<Name extends AnyName> = SpecOf<Name> extends { runsIn: 'client' } ? 'client' : 'engine';

export type CommandName<Where extends Wing = Wing> = { [N in AnyName]: WingOf<N> extends Where ? N : never }[AnyName];

/** What a command's handler gets; with `Verb`, for those verbs only. */
export type Args<Name extends CommandName, Verb = string> = Extract<Parsed<SpecOf<Name>>, { verb: Verb }>;

export interface Command extends CommandSpec {
  name: CommandName;
  aliases: readonly string[];
  family: string;
}

export const COMMANDS = Object.entries<Family>(FAMILIES).flatMap(([family, specs]) =>
  Object.entries(specs).map(([name, spec]): Command => ({ aliases: [], ...spec, name: name as CommandName, family })),
);

const BY_NAME = new Map(COMMANDS.flatMap((row) => [row.name, ...row.aliases].map((name) => [name, row])));

export const commandNamed = (name: CommandName) => BY_NAME.get(name) as Command;

export interface Invocation {
  /** As typed, but in lower case and without the slash. */
  name: string;
  arg: string;
  command: Command | undefined;
}

/** The leading slash is optional. */
export function parseInvocation(line: string): Invocation {
  const [, word = '', arg = ''] = /^\/?\s*(\S*)\s*([^]*)$/.exec(line.trim()) ?? [];
  const name = word.toLowerCase();
  return { name, arg, command: BY_NAME.get(name) };
}

/** What a line would do. The values that this is judged by are those that the handler gets. */
export type Meaning = {
  /** A report, a change, or something that the engine leaves to the screen. */
  verdict: 'read' | 'control' | 'refused';
  /** Besides `session:read`. */
  needs: readonly Capability[];
} & ({ args: Values; mistake?: undefined } | { args?: undefined; mistake: string });

export function meaningOf(command: Command, arg: string): Meaning {
  const reading = parse(command, arg);
  const { form } = reading;
  const { reports, runsIn, needs = ['session:control'] } = { ...command, ...form };
  const verdict = runsIn ? 'refused' : 'control';
  if (reading.problem !== undefined)
    return {
      verdict,
      needs,
      mistake: lacking(command, arg) ?? explain(reading.problem, command, form?.verb, `/${command.name}`),
    };
  const args = reading.values;
  const isPreview = Object.entries(reading.form.flags).some(([key, flag]) => flag.reports && args[key]);
  const isReport = !runsIn && (reports === true || (reports === 'alone' && !arg) || isPreview);
  return isReport ? { verdict: 'read', needs: [], args } : { verdict, needs, args };
}

/** What to say to a form that only Hermes Agent has. */
export function lacking({ lacks = {} }: Command, arg: string): string | undefined {
  const [first = ''] = arg.toLowerCase().split(/\s/, 1);
  return Object.entries(lacks).find(([words]) => words === '*' || words.split(' ').includes(first))?.[1];
}

/** For a command that does not pass through the engine's dispatch. */
export function parseArgs<Name extends CommandName>(name: Name, arg: string): Args<Name> {
  const { args, mistake } = meaningOf(commandNamed(name), arg);
  if (!args) throw badArguments(mistake);
  return args as Args<Name>;
}

export function helpFor(name: CommandName, prefix = `/${name}`): string {
  return describeForms(commandNamed(name), prefix);
}

/** For what only a handler can find wrong: the problem, and then the right form. */
export function misuse(name: CommandName, verb: string, problem: string, prefix = `/${name}`): RequestError {
  return badArguments(explain(problem, commandNamed(name), verb, prefix));
}

export { offersAfter } from '../base/grammar/describe.js';
