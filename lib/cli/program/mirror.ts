// Makes a subcommand from a slash command's declaration. Commander sorts the words; the values are read as in a session.
import { type Command, Option } from 'commander';
import { UsageError } from '../../base/errors.js';
import { explain } from '../../base/grammar/describe.js';
import { formsOf, type FullForm } from '../../base/grammar/grammar.js';
import { type Flag, flagName } from '../../base/grammar/parameters.js';
import { type Given, valuesOf } from '../../base/grammar/parse.js';
import { type Args, type CommandName, commandNamed, lacking } from '../../protocol/commands.js';
import { repeated } from '../options.js';

interface Mirror<Name extends CommandName, Verb> {
  /** Where the shell's name is another. */
  as?: string;
  /** Those that the shell has; by default all. */
  verbs?: Verb[];
  /** Meant when none is given, in place of the slash command's. */
  defaultVerb?: NoInfer<Verb>;
  run: (args: Args<Name, NoInfer<Verb>>, command: Command) => Promise<void>;
}

export function mirror<Name extends CommandName, const Verb extends string = string>(
  parent: Command,
  name: Name,
  { as = name, verbs, defaultVerb, run }: Mirror<Name, Verb>,
): Command {
  const spec = commandNamed(name);
  const top = parent.command(as).description(inShellStyle(spec.summary));
  addOptions(top, spec.flags);
  const forms = formsOf(spec).filter(({ verb }) => verbs?.includes(verb as Verb) ?? true);
  for (const form of forms) {
    const command = form.verb ? addVerb(top, form, form.verb === defaultVerb) : top;
    if (form.verb) addOptions(command, spec.verbs?.[form.verb]?.flags);
    for (const { label, isOptional, isMany } of Object.values(form.args)) {
      const operand = label.toLowerCase() + (isMany ? '...' : '');
      command.argument(isOptional ? `[${operand}]` : `<${operand}>`);
    }
    // Free text may be many words, and may start with a dash.
    command.allowExcessArguments().allowUnknownOption();
    command.action(() => run(argsOf(command, form) as never, command));
  }
  return top;

  function argsOf(command: Command, form: FullForm) {
    const prefix = ['hermes-tui', parent.parent && parent.name(), as].filter(Boolean).join(' ');
    const [first = ''] = command.args;
    const isVerbMissing = spec.verbs && top.args.length === command.args.length && /^[^-]/.test(first);
    if (isVerbMissing)
      throw new UsageError(lacking(spec, first) ?? `There is no verb "${first}"; see ${prefix} --help.`);
    try {
      return valuesOf(form, givenTo(command, form));
    } catch (error) {
      throw error instanceof UsageError ? new UsageError(explain(error.message, spec, form.verb, prefix)) : error;
    }
  }
}

const inShellStyle = (summary: string) => summary.charAt(0).toLowerCase() + summary.slice(1);

function addVerb(top: Command, { verb, aliases = [], summary }: FullForm, isDefault: boolean): Command {
  const [first = '', second] = verb.split(' ');
  const group = second ? (top.commands.find((each) => each.name() === first) ?? top.command(first)) : top;
  const alone = second ? first : '';
  if (second && aliases.includes(alone)) group.description(inShellStyle(summary));
  return group
    .command(second ?? first, { isDefault: isDefault || aliases.includes(alone) })
    .aliases(aliases.filter((alias) => alias !== alone))
    .description(inShellStyle(summary));
}

function addOptions(command: Command, flags: Record<string, Flag> = {}): void {
  for (const [key, { short, label, summary, isMany, isHidden, takes, choices }] of Object.entries(flags)) {
    if (isHidden) continue;
    const names = `${short ? `-${short}, ` : ''}${flagName(key)}`;
    const option = new Option(takes === 'switch' ? names : `${names} <${label.toLowerCase()}>`, inShellStyle(summary));
    // For help and completion only: the declaration does the checking.
    option.argChoices = choices && [...choices];
    command.addOption(isMany ? option.argParser<string[]>(repeated) : option);
  }
}

function givenTo(command: Command, { args, flags }: FullForm): Given {
  // The program's own --json, --model and --provider take their word wherever it stands.
  const options = command.optsWithGlobals<Record<string, string | string[] | true | undefined>>();
  const given: Given = new Map(Object.keys(flags).map((key) => [key, [options[key] ?? []].flat().map(String)]));
  const words = [...command.args];
  const stray = words.find((word) => /^--[a-z][a-z-]*(=|$)/.test(word));
  if (stray) throw new UsageError(`There is no option ${stray}.`);
  for (const [key, { takes, isMany }] of Object.entries(args)) {
    const isFree = takes === 'phrase' || takes === 'text';
    const taken = words.splice(0, isMany || isFree ? Infinity : 1);
    if (taken.length > 0) given.set(key, isFree ? [taken.join(' ')] : taken);
  }
  if (words.length > 0) throw new UsageError(`"${words[0]}" is a word too many.`);
  return given;
}
