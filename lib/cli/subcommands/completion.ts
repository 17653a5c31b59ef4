// Each script walks the words typed so far to find the subcommand, then offers what that one takes.
import type { Command, Option } from 'commander';
import { fillScript, shellQuote } from '../../base/escape.js';
import BASH from './completion-scripts/bash.sh';
import FISH from './completion-scripts/fish.fish';
import OFFERS from './completion-scripts/offers.sh';
import ZSH from './completion-scripts/zsh.zsh';
import type { ValueKind } from './completion-values.js';
import { print } from '../output.js';

export type Shell = 'bash' | 'zsh' | 'fish';

/** A command, under the words that lead to it, such as `/cron/edit`. */
interface Place {
  path: string;
  /** Subcommands, or the choices of an operand. */
  words: { name: string; description: string }[];
  /** Its own and those of the commands above it. */
  options: Option[];
  /** Each `PATH/WORD` that leads here. */
  entrances: string[];
}

/** What an option's value, or a subcommand's first operand, is one of. */
const KINDS: Record<string, ValueKind | undefined> = {
  '--resume': 'sessions',
  '--model': 'models',
  '--provider': 'providers',
  '--profile': 'profiles',
  '--reasoning': 'levels',
  '/attach': 'sessions',
  '/sessions/export': 'sessions',
  '/sessions/delete': 'sessions',
  '/config/get': 'settings',
  '/config/set': 'settings',
  '/config/unset': 'settings',
  '/profile/use': 'profiles',
  '/profile/delete': 'profiles',
  '/profile/export': 'profiles',
  '/mcp/remove': 'servers',
  '/mcp/test': 'servers',
  '/mcp/login': 'servers',
  '/man': 'pages',
  '/help': 'commands',
};

/** Prints the script or, as the script asks, the values of one `kind`. */
export async function printCompletion(program: Command, shell: Shell, kind: string | undefined): Promise<void> {
  if (kind === undefined) return void process.stdout.write({ bash, zsh, fish }[shell](placesOf(program)));
  const lines = await (await import('./completion-values.js')).valuesOf(kind, program);
  print(lines.map((line) => (shell === 'fish' ? line : line.replace(/\t.*/, ''))).join('\n'));
}

function placesOf(command: Command, path = '', entrances: string[] = [], inherited: Option[] = []): Place[] {
  const options = [...command.createHelp().visibleOptions(command), ...inherited].filter(
    (option, index, all) => all.findIndex(({ flags }) => flags === option.flags) === index,
  );
  const words = [
    ...command.commands.flatMap((child) =>
      [child.name(), ...child.aliases()].map((name) => ({ name, description: child.description() })),
    ),
    ...command.registeredArguments.flatMap(({ argChoices = [] }) =>
      argChoices.map((name) => ({ name, description: '' })),
    ),
  ];
  const below = command.commands.flatMap((child) => {
    const ways = [child.name(), ...child.aliases()].map((name) => `${path}/${name}`);
    return placesOf(child, `${path}/${child.name()}`, ways, options);
  });
  return [{ path, words, options, entrances }, ...below];
}

const flagsOf = ({ short, long }: Option) => [short, long].filter((flag) => flag !== undefined);

function valuedOptions(places: Place[]): Option[] {
  return [...new Set(places.flatMap(({ options }) => options))].filter(
    ({ required, optional }) => required || optional,
  );
}

function offersFunction(places: Place[]): string {
  const valued = valuedOptions(places);
  const steps = places.slice(1).map(({ path, entrances }) => `      ${entrances.join('|')}) at=${path} ;;`);
  const values = valued.flatMap((option) => {
    const kind = KINDS[option.long ?? ''];
    const offer = kind ? `kind=${kind}` : option.argChoices && `offers=${shellQuote(option.argChoices.join(' '))}`;
    return offer ? `    ${flagsOf(option).join('|')}) ${offer} ;;` : [];
  });
  const operands = places.flatMap(({ path }) => (KINDS[path] ? `    ${path}) kind=${KINDS[path]} ;;` : []));
  const listing = (namesOf: (place: Place) => string[]) =>
    places
      .filter((place) => namesOf(place).length > 0)
      .map((place) => `    ${shellQuote(place.path)}) offers=${shellQuote(namesOf(place).join(' '))} ;;`)
      .join('\n');
  return fillScript(OFFERS, {
    VALUED_FLAGS: [...new Set(valued.flatMap(flagsOf))].join('|'),
    STEPS: steps.join('\n'),
    VALUES: [...new Set(values)].join('\n'),
    OPERANDS: operands.join('\n'),
    FLAGS: listing(({ options }) => options.flatMap(flagsOf)),
    WORDS: listing(({ words }) => words.map(({ name }) => name)),
  });
}

const bash = (places: Place[]) => fillScript(BASH, { OFFERS: offersFunction(places) });
const zsh = (places: Place[]) => fillScript(ZSH, { OFFERS: offersFunction(places) });

function fish(places: Place[]): string {
  const valued = [...new Set(valuedOptions(places).flatMap(flagsOf))];
  const steps = places.slice(1).map(({ path, entrances }) => `      case ${entrances.join(' ')}; set at ${path}`);
  const offers = places.flatMap(({ path, words, options }) => {
    const start = `complete -c hermes-tui -n ${shellQuote(`__hermes_tui_at "${path}"`)}`;
    const asking = (kind: ValueKind | undefined) =>
      kind && `-a '(command hermes-tui completion fish --values ${kind} 2>/dev/null)'`;
    return [
      ...(KINDS[path] ? [`${start} -f ${asking(KINDS[path])}`] : []),
      ...words.map(({ name, description }) => `${start} -f -a ${name} -d ${shellQuote(description)}`),
      ...options.map(({ short, long, required, argChoices, description }) => {
        const offered = asking(KINDS[long ?? '']) ?? (argChoices && `-a ${shellQuote(argChoices.join(' '))}`);
        const value = offered ? `-x ${offered}` : required && '-r';
        const flags = [short && `-s ${short.slice(1)}`, long && `-l ${long.slice(2)}`, value];
        return `${start} ${flags.filter(Boolean).join(' ')} -d ${shellQuote(description)}`;
      }),
    ];
  });
  return fillScript(FISH, { VALUED_FLAGS: valued.join(' '), STEPS: steps.join('\n'), OFFERS: offers.join('\n') });
}
