// Each script walks the words typed so far to find the subcommand, then offers what that one takes.
import type { Command, Option } from 'commander';
import type { Shell } from './upkeep-commands.js';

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

export function printCompletion(program: Command, shell: Shell): void {
  process.stdout.write({ bash, zsh, fish }[shell](placesOf(program)));
}

function placesOf(command: Command, path = '', entrances: string[] = [], inherited: Option[] = []): Place[] {
  const options = [...command.createHelp().visibleOptions(command), ...inherited].filter(
    (option, index, all) => all.findIndex(({ flags }) => flags === option.flags) === index,
  );
  const words = [
    ...command.commands.map((child) => ({ name: child.name(), description: child.description() })),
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
const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

function valuedOptions(places: Place[]): Option[] {
  return [...new Set(places.flatMap(({ options }) => options))].filter(({ required }) => required);
}

/** Shared by bash and zsh. From the words before the cursor it sets `offers`; none means file names. */
function offersFunction(places: Place[]): string {
  const valued = valuedOptions(places);
  const steps = places.slice(1).map(({ path, entrances }) => `      ${entrances.join('|')}) at=${path} ;;`);
  const values = valued.flatMap((option) =>
    option.argChoices ? `    ${flagsOf(option).join('|')}) offers=${quoted(option.argChoices.join(' '))} ;;` : [],
  );
  const listing = (namesOf: (place: Place) => string[]) =>
    places
      .filter((place) => namesOf(place).length > 0)
      .map((place) => `    ${quoted(place.path)}) offers=${quoted(namesOf(place).join(' '))} ;;`)
      .join('\n');
  return `_hermes_tui_offers() {
  local typed=$1 at= flag= word
  shift
  for word in "$@"; do
    if [ -n "$flag" ]; then [ "$word" = '=' ] || flag=; continue; fi
    case $word in ${[...new Set(valued.flatMap(flagsOf))].join('|')}) flag=$word ;; esac
    case $at/$word in
${steps.join('\n')}
    esac
  done
  if [ -n "$flag" ]; then case $flag in
${values.join('\n')}
  esac; elif [[ $typed == -* ]]; then case $at in
${listing(({ options }) => options.flatMap(flagsOf))}
  esac; else case $at in
${listing(({ words }) => words.map(({ name }) => name))}
  esac; fi
}`;
}

function bash(places: Place[]): string {
  return `# In ~/.bashrc: eval "$(hermes-tui completion bash)"
${offersFunction(places)}
_hermes_tui() {
  local offers= typed=\${COMP_WORDS[COMP_CWORD]}
  _hermes_tui_offers "$typed" "\${COMP_WORDS[@]:1:COMP_CWORD-1}"
  COMPREPLY=($(compgen -W "$offers" -- "$typed"))
}
complete -o default -F _hermes_tui hermes-tui
`;
}

function zsh(places: Place[]): string {
  return `# In ~/.zshrc, after compinit: eval "$(hermes-tui completion zsh)"
${offersFunction(places)}
_hermes_tui() {
  local offers=
  _hermes_tui_offers "$PREFIX" "\${(@)words[2,CURRENT-1]}"
  if [ -n "$offers" ]; then compadd -- \${=offers}; else _files; fi
}
compdef _hermes_tui hermes-tui
`;
}

function fish(places: Place[]): string {
  const valued = [...new Set(valuedOptions(places).flatMap(flagsOf))];
  const steps = places.slice(1).map(({ path, entrances }) => `      case ${entrances.join(' ')}; set at ${path}`);
  const offers = places.flatMap(({ path, words, options }) => {
    const start = `complete -c hermes-tui -n ${quoted(`__hermes_tui_at "${path}"`)}`;
    return [
      ...words.map(({ name, description }) => `${start} -f -a ${name} -d ${quoted(description)}`),
      ...options.map(({ short, long, required, argChoices, description }) => {
        const value = argChoices ? `-x -a ${quoted(argChoices.join(' '))}` : required && '-r';
        const flags = [short && `-s ${short.slice(1)}`, long && `-l ${long.slice(2)}`, value];
        return `${start} ${flags.filter(Boolean).join(' ')} -d ${quoted(description)}`;
      }),
    ];
  });
  return `# hermes-tui completion fish > ~/.config/fish/completions/hermes-tui.fish
function __hermes_tui_at
  set -l at ''
  set -l flag ''
  for word in (commandline -opc)[2..-1]
    if test -n "$flag"; set flag ''; continue; end
    if contains -- $word ${valued.join(' ')}; set flag $word; end
    switch "$at/$word"
${steps.join('\n')}
    end
  end
  test "$at" = "$argv[1]"
end
${offers.join('\n')}
`;
}
