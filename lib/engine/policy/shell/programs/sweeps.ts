// Which files a search, a diff or a log prints from, put as a question that the program itself can answer by name.
import { basename, dirname } from 'node:path';
import { compileGlob } from '../../glob.js';
import type { Places } from '../../places.js';
import { everyFileIn, valuesOf, type Arg, type Command, type Selection, type Survey, setOf } from '../../survey.js';
import { has, type Parsed, valuesFor } from './options.js';

const NAMES_ONLY = ['-l', '-c', '-q', '--files-with-matches', '--files-without-match', '--count', '--quiet'];
const SELECTS =
  /^(-[.gtTud]|--(i?glob.*|type(-not|-add)?|(no-)?(hidden|ignore(?!-case).*)|unrestricted|max-?depth|no-require-git))$/;

/** For grep and ripgrep. Null if they print no line of any file. */
export function selectionOfSearch(
  { name, cwd }: Command,
  parsed: Parsed,
  operand: Arg,
  folder: string,
): Selection | null {
  if (has(parsed, ...NAMES_ONLY) && !has(parsed, '--json')) return null;
  if (name === 'rg' && cwd !== undefined) {
    const flags = parsed.options.flatMap(({ name: flag, value }) =>
      SELECTS.test(flag) ? [flag, ...(value ? [value.value] : [])] : [],
    );
    return { listing: { program: 'ripgrep', cwd, args: [...flags, '--', operand.value] } };
  }
  const globs = (option: string) => valuesOf(valuesFor(parsed, option));
  const skipped = globs('--exclude-dir').flatMap((glob) => (/^[\w.*-]+$/.test(glob) ? `--glob=!${glob}/` : []));
  const [includes = [], excludes = []] = ['--include', '--exclude'].map((option) => globs(option).map(compileGlob));
  const isPicky = parsed.options.find((option) => /^--(in|ex)clude$/.test(option.name))?.name === '--include';
  return {
    listing: everyFileIn(folder, skipped),
    shows(path) {
      const isNamed = (matches: (text: string) => boolean) => matches(basename(path));
      return includes.some(isNamed) || !(isPicky || excludes.some(isNamed));
    },
  };
}

const SHOWS_PATCH =
  /^(-[cpuUW]|--(patch.*|unified|cc|diff-merges|word-diff.*|color-words|binary|check|function-context))$/;
const SHOWS_SUMMARY =
  /^(-s|--(no-patch|raw|(num|short|dir)?stat|compact-summary|summary|name-only|name-status|quiet))$/;
const COMPARES = setOf('log show diff whatchanged diff-tree diff-index diff-files reflog stash');
/** These would change how names are printed, or cannot go with `--name-only`. */
const DISPLAY = /^(-s|--(no-patch|graph|oneline|(format|pretty|relative)(=.*)?|check|name-status|quiet|exit-code))$/s;
const MAY_BE_A_BLOB = /^[\da-f]{4,64}$/i;

/** `words` are the subcommand's, as in `stash show`, and `args` all that follows them. */
export function sweepGit(words: string[], args: Arg[], parsed: Parsed, command: Command, survey: Survey): void {
  const { cwd, span } = command;
  const [verb = ''] = words;
  if (cwd === undefined) return;
  const root = repositoryAround(survey.places.resolve(cwd), survey.places);
  // An object's id does not say which file it is of.
  const objects = valuesOf(parsed.operands).filter((value) => verb !== 'grep' && MAY_BE_A_BLOB.test(value));
  const list = (...all: string[]) =>
    survey.sweeps.push({ root, span, listing: { program: 'git', cwd, args: all, objects } });
  const uses = (options: RegExp) => parsed.options.some(({ name }) => options.test(name));

  if (verb === 'grep' && !has(parsed, ...NAMES_ONLY, '-L', '--name-only')) {
    list(
      'grep',
      '-l',
      '-z',
      '--full-name',
      '--no-color',
      ...valuesOf(args).filter((arg) => !/^--(heading|break|color.*)$/.test(arg)),
    );
  } else if (verb === 'status' && has(parsed, '-v', '--verbose')) {
    for (const against of [[], ['--cached']]) list('diff', '-z', '--name-only', ...against);
  } else if (verb === 'cat-file' && objects.length > 0 && !has(parsed, '-t', '-s', '-e')) {
    list();
  } else if (COMPARES.has(verb) && !has(parsed, '--no-index', '-L')) {
    const byDefault = (verb === 'show' || verb === 'diff') && !uses(SHOWS_SUMMARY);
    // `git show HEAD:file` prints that file, which is judged as named.
    const kept = valuesOf(args).filter((arg) => !DISPLAY.test(arg) && !(verb === 'show' && /^[^-].*:/.test(arg)));
    const namesOnlyFiles =
      verb === 'show' && parsed.operands.length > 0 && parsed.operands.every((arg) => !kept.includes(arg.value));
    if (namesOnlyFiles || !(byDefault || uses(SHOWS_PATCH) || (verb === 'show' && objects.length > 0))) return;
    const format = /^diff(-files|-index)?$/.test(verb) ? [] : ['--format='];
    const renames = has(parsed, '--follow') ? [] : ['--no-renames'];
    list(
      ...words,
      '-z',
      '--name-only',
      '--no-relative',
      '--no-ext-diff',
      '--no-textconv',
      ...renames,
      ...format,
      ...kept,
    );
  }
}

export function repositoryAround(folder: string, places: Places): string {
  for (let at = folder; at !== '/'; at = dirname(at)) if (places.kind(`${at}/.git`)) return at;
  return folder;
}
