import { pathOf, setOf, valuesOf, type Arg, type Command, type Survey } from '../../survey.js';
import { has, parseOptions, valuesFor, type Parsed } from './options.js';
import { READERS, type Reader } from './reader-table.js';
import { checkCredentialsBelow, checkLinksBelow, checkSearch, readOperand } from './operands.js';
import { awkOnlyPrints, jqOnlyPrints, sedOnlyPrints } from './small-languages.js';
import { isPlainTest } from '../conditionals.js';
import { selectionOfSearch } from './sweeps.js';
import { checkUnknown } from './unknown.js';

/** No argument makes these do anything but print. */
const INERT = setOf(': true false echo basename dirname');
const SEARCHERS = setOf('grep egrep fgrep rg');
/** Asked only for their version, these read nothing from the project that could run. */
const VERSIONED = setOf('node npm python python3 ruby perl gcc g++ clang make cmake java docker gh');
const LANGUAGES = new Map([
  ['sed', sedOnlyPrints],
  ['awk', awkOnlyPrints],
  ['gawk', awkOnlyPrints],
  ['mawk', awkOnlyPrints],
  ['jq', jqOnlyPrints],
]);

/** Judges a program that is known to read only. False when it is not one. */
export function checkReader(command: Command, survey: Survey): boolean {
  const { name, args } = command;
  if (INERT.has(name)) return true;
  const only = args.length === 1 ? args[0]?.value : undefined;
  if (VERSIONED.has(name)) return only === '--version' || (only === '-v' && (name === 'node' || name === 'npm'));
  if (name === 'test' || name === '[' || name === 'printf') {
    if (name === 'printf' ? isPlainPrintf(args) : isPlainTest(name, args)) return true;
    survey.flagCommand('unresolved', `Uses ${name} in a way that can set variables or run hidden commands.`, command);
    return true;
  }

  const reader = READERS.get(name);
  if (!reader) return false;
  const parsed = parseOptions(name === 'jq' ? withoutVariableNames(args) : args, reader.options);
  const refuse = (arg: Arg, reason: string): true => {
    if (arg.known) checkUnknown(command, survey, reason);
    else {
      survey.flag('unresolved', `Gives ${name} an argument that is not known beforehand.`, { span: arg.span, command });
      survey.guess(command, () => checkUnknown(command, survey));
    }
    return true;
  };
  const unsafe = (arg: Arg) =>
    refuse(
      arg,
      name === 'sed' && /^(-[nErsz]*i|--in-place)/.test(arg.value)
        ? 'Edits files in place with sed.'
        : `Runs ${name} with ${arg.value}, which is not known to be read-only.`,
    );
  const problem = parsed.problem ?? parsed.operands.find((arg) => !arg.known);
  if (problem) return unsafe(problem);

  let files = parsed.operands;
  let texts = valuesFor(parsed, '-e', '--regexp', '--expression');
  const onlyPrints = LANGUAGES.get(name);
  if (onlyPrints || SEARCHERS.has(name)) {
    const given = texts.length > 0 || has(parsed, '-f', '--file', '--files');
    if (!given) [texts, files] = [files.slice(0, 1), files.slice(1)];
    // On macOS an option after the first operand is a file, and that operand is the program.
    else if (onlyPrints && parsed.options.some((option) => option.late) && files[0]) return unsafe(files[0]);
    const [first] = texts;
    if (first?.many) return unsafe(first);
    if (first && onlyPrints && !onlyPrints(valuesOf(texts).join('\n'))) {
      return refuse(first, `Gives ${name} a program that may write files, read others or run commands.`);
    }
  }

  const limit = reader.maxOperands ?? Infinity;
  const extra =
    files[limit] ?? (limit === 1 ? files.find((arg) => arg.many) : undefined) ?? oddArgument(command, parsed);
  if (extra) return unsafe(extra);
  if (reader.operands !== 'text') checkFiles(command, reader, parsed, files, valuesOf(texts), survey);
  return true;
}

/** An argument that these programs read otherwise than getopt would. */
function oddArgument({ name, args }: Command, { operands }: Parsed): Arg | undefined {
  if (name === 'date') return operands.find((arg) => !arg.value.startsWith('+'));
  if (name === 'strings') return operands.find((arg) => arg.value.startsWith('@'));
  if (name.endsWith('awk')) return operands.slice(1).find((arg) => arg.value.startsWith('/inet'));
  // In `tree -Lo 1 file`, each letter takes a word of its own.
  if (name === 'tree') return args.find((arg) => /^-[a-zA-Z]*[LPI]\d*\D/.test(arg.value));
  if (name !== 'xxd' && name !== 'uniq') return undefined;
  // These take what follows their input for the file to write, even if it looks like an option; xxd has no clusters.
  const cluster = name === 'xxd' ? args.find((arg) => /^-[a-z]\D/.test(arg.value)) : undefined;
  return cluster ?? (operands[0] && operands[0] !== args.at(-1) ? args.at(-1) : undefined);
}

function checkFiles(
  command: Command,
  reader: Reader,
  parsed: Parsed,
  named: Arg[],
  patterns: string[],
  survey: Survey,
) {
  const { name, cwd } = command;
  const { places } = survey;
  const kindOf = (arg: Arg) => places.kind(places.resolve(pathOf(arg, cwd) ?? '/'));
  for (const { value, reads, late } of parsed.options) {
    if (value && (reads || (late && kindOf(value) === 'file'))) readOperand(value, 'content', command, survey);
  }

  const listsNames = has(parsed, '--files');
  const recursive =
    name === 'rg' || (SEARCHERS.has(name) && has(parsed, '-r', '-R', '--recursive', '--dereference-recursive'));
  const here = { value: '.', written: '.', known: true, span: command.span };
  for (const file of named.length === 0 && (reader.here || recursive) ? [here] : named) {
    const folder = kindOf(file) === 'folder';
    const deep = folder && !listsNames && (recursive || name === 'diff');
    const reach = deep ? 'tree' : listsNames || reader.operands === 'names' ? 'names' : 'content';
    const real = places.resolve(pathOf(file, cwd) ?? '/');
    const selection = deep && name !== 'diff' ? selectionOfSearch(command, parsed, file, real) : undefined;
    // What find hands to a recursive search may be a folder, whose files have other names.
    readOperand(
      recursive || name === 'diff' ? { ...file, isPicked: undefined } : file,
      reach,
      command,
      survey,
      selection,
    );
    if (!folder) continue;
    if (name === 'diff' || has(parsed, ...(reader.follows ?? []))) checkLinksBelow(file, reach, command, survey);
    if (name === 'diff') checkCredentialsBelow(file, command, survey);
    else if (deep && !has(parsed, '-l', '-c', '-q', '--files-with-matches', '--count', '--quiet')) {
      const globs = valuesOf(valuesFor(parsed, '--include', '-g', '--glob', '--iglob'));
      const printsAnything = has(parsed, '-v', '--invert-match', '--passthru', '-f', '--file');
      const search = {
        patterns: printsAnything ? [''] : patterns,
        includes: globs.filter((glob) => !glob.startsWith('!')),
        excludes: [
          ...valuesOf(valuesFor(parsed, '--exclude')),
          ...globs.flatMap((glob) => /^!(.*)/.exec(glob)?.[1] ?? []),
        ],
        skipsHidden: name === 'rg' && !has(parsed, '-.', '--hidden', '-u', '--unrestricted'),
      };
      checkSearch(file, search, command, survey);
    }
  }
}

/** `-v` and `%n` set variables. */
function isPlainPrintf(args: Arg[]): boolean {
  const format = args[0]?.value === '--' ? args[1] : args[0];
  if (!format) return true;
  const option = format === args[0] && format.value.startsWith('-v');
  return format.known && !format.many && !option && !/%[^a-zA-Z%]*[hjlLtz]*n/.test(format.value.replaceAll('%%', ''));
}

/** jq's `--arg NAME VALUE` takes two words; without the name it is an option like any other. */
function withoutVariableNames(args: Arg[]): Arg[] {
  const isName = (arg: Arg, at: number) =>
    /^\w+$/.test(arg.value) && /^--(arg|argjson|slurpfile|rawfile)$/.test(args[at - 1]?.value ?? '');
  return args.filter((arg, at) => !isName(arg, at));
}
