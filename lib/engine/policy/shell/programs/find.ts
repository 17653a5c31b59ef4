import { compileGlob } from '../../glob.js';
import { pathOf, setOf, valuesOf, type Arg, type Command } from '../../survey.js';
import { isVital } from './dangers.js';
import { checkLinksBelow, readOperand } from './operands.js';
import { checkUnknown } from './unknown.js';
import { invocationOf, type Runner } from './wrappers.js';

const PLAIN = setOf(`
  ( ) ! , -a -and -o -or -not -print -print0 -ls -prune -quit -true -false -empty -depth -xdev -mount -noleaf -daystart
  -readable -writable -executable -nouser -nogroup -follow -nowarn -ignore_readdir_race`);
const WITH_VALUE = setOf(`
  -name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -maxdepth
  -mindepth -size -perm -user -group -uid -gid -links -inum -fstype -mtime -atime -ctime -mmin -amin -cmin -used -newer
  -anewer -cnewer -newermt -newerat -newerct -samefile -printf`);
const RUNS = setOf('-exec -execdir -ok -okdir');
const NARROWS = /^-(i?(name|path|wholename|regex)|empty|size|[mac](time|min)|newer\w*|user)$/;

export function checkFind(command: Command, runner: Runner): true {
  const { survey } = runner.context;
  const { args, cwd } = command;
  const values = valuesOf(args);
  let at = 0;
  while (/^-[HLPEsx]$/.test(values[at] ?? '')) at++;
  const roots: Arg[] = [];
  for (let arg = args[at]; arg && !/^(-|[(!]$)/.test(arg.value); arg = args[++at]) roots.push(arg);
  if (roots.length === 0) roots.push({ value: '.', written: '.', known: true, span: command.span });

  let problem: Arg | undefined;
  let deletes = false;
  for (let arg = args[at]; arg; arg = args[++at]) {
    if (arg.known && RUNS.has(arg.value)) {
      const start = at + 1;
      at = values.findIndex(
        (value, end) => end > start && (value === ';' || (value === '+' && values[end - 1] === '{}')),
      );
      if (at < 0) at = args.length;
      const words = args.slice(start, at);
      // An unknown word could be the `;` that ends the command, and what follows it would go unread.
      problem ??= words.find((word) => !word.known);
      deletes ||= /(^|\/)rm$/.test(words[0]?.value ?? '');
      const inner = invocationOf(words.flatMap((word) => withFound(word, roots, pickedBy(values.slice(0, start)))));
      if (inner) runner.run(inner, { cwd: arg.value.endsWith('dir') ? undefined : cwd });
    } else if (arg.known && WITH_VALUE.has(arg.value)) {
      const value = args[++at];
      if (value && (!value.known || value.many)) problem ??= value;
    } else if (!arg.known || !PLAIN.has(arg.value)) problem ??= arg;
  }

  if (values.includes('-delete')) {
    survey.flagCommand('destructive', 'Deletes every file that it finds.', command);
    for (const root of roots) {
      const path = pathOf(root, cwd);
      if (path) survey.write(path, { span: root.span, command }, { implied: true });
    }
  }
  const wholesale = (deletes || values.includes('-delete')) && !values.some((value) => NARROWS.test(value));
  if (wholesale && roots.some((root) => isVital(root, cwd, survey))) {
    survey.flagCommand('floor', 'Deletes all of a folder that the system or your account cannot do without.', command);
  }
  if (problem) checkUnknown(command, survey, `Runs find with ${problem.written}, which is not known to be read-only.`);
  for (const root of roots) {
    readOperand(root, 'names', command, survey);
    if (values.includes('-L') || values.includes('-follow')) checkLinksBelow(root, 'names', command, survey);
  }
  return true;
}

/** Where all tests must pass, `-name` says which files a command gets. */
function pickedBy(tests: string[]): Arg['isPicked'] {
  if (tests.some((test) => /^(-o|-or|,)$/.test(test))) return undefined;
  const isNegated = (at: number) => /^(!|-not)$/.test(tests[at - 1] ?? '');
  if (tests.some((test, at) => test === '(' && isNegated(at))) return undefined;
  const globs = tests.flatMap((test, at) => (/^-i?name$/.test(test) && !isNegated(at) ? (tests[at + 1] ?? []) : []));
  const matchers = globs.map((glob) => compileGlob(glob.toLowerCase()));
  return (name) => matchers.every((matches) => matches(name.toLowerCase()));
}

function withFound(word: Arg, roots: Arg[], isPicked: Arg['isPicked']): Arg[] {
  if (word.value !== '{}') return [word.value.includes('{}') ? { ...word, known: false } : word];
  return roots.map((root) => ({
    ...word,
    value: `${root.value}/{}`,
    known: root.known,
    many: true,
    below: true,
    isPicked,
  }));
}
