// Programs that run the command which follows them.
import { operandStarts } from '../../command-text.js';
import { pathOf, setOf, type Arg, type Command } from '../../survey.js';
import type { Context } from '../context.js';
import { has, parseOptions, spec, valuesFor, type OptionSpec, type Parsed } from './options.js';
import { always, isHarmlessSetting, scopeAt, type Outcome, type Spot } from '../scope.js';
import { checkUnknown } from './unknown.js';

export type Invocation = Pick<Command, 'program' | 'args' | 'settings' | 'span'>;

/** How a command has what it runs judged in turn. */
export interface Runner {
  context: Context;
  spot: Spot;
  /** The shell itself runs the outer command. */
  builtin: boolean;
  run(inner: Invocation, where?: { cwd: string | undefined; shell?: boolean }): Outcome;
}

interface Wrapper {
  options: OptionSpec;
  /** How many operands of its own come before the command. */
  skip?: number;
}

/** These add nothing to what their command does. */
const TRANSPARENT = new Map<string, Wrapper>([
  ['command', { options: spec('pvV') }],
  ['exec', { options: spec('') }],
  ['env', { options: spec('u:C:', 'unset: chdir:') }],
  ['nice', { options: spec('#n:', 'adjustment:') }],
  ['time', { options: spec('pvlf:', 'portability verbose format:') }],
  ['stdbuf', { options: spec('i:o:e:', 'input: output: error:') }],
  ['timeout', { options: spec('vk:s:', 'foreground preserve-status verbose kill-after: signal:'), skip: 1 }],
  ['xargs', { options: spec('0rtxa<d:E:I:L:n:P:s:', 'null no-run-if-empty verbose delimiter: max-args: max-procs:') }],
]);

const OTHERS = setOf(`
  sudo doas su runuser pkexec builtin nohup setsid ionice watch busybox toybox strace ltrace unshare nsenter caffeinate
  parallel script systemd-run fakeroot unbuffer xvfb-run npx bunx pnpx uvx gtimeout flock chroot taskset chrt rtk`);
const WITH_OWN_OPERAND = setOf('timeout gtimeout flock chroot taskset chrt su');
const RUNS_AFTER_SUBCOMMAND = /^((uv|poetry|pipenv|pdm|conda|hatch) run|(npm|pnpm|yarn|bundle|bun|mise) (exec|dlx|x))$/;

export function invocationOf([program, ...args]: Arg[], settings: Arg[] = []): Invocation | undefined {
  return program && { program, args, settings, span: [program.span[0], (args.at(-1) ?? program).span[1]] };
}

/** Undefined when the command is not a wrapper. */
export function checkWrapper(command: Command, runner: Runner): Outcome | undefined {
  const { name, args } = command;
  const unchanged = always(scopeAt(runner.spot));
  const wrapper = TRANSPARENT.get(name);
  const parsed = wrapper && parseOptions(args, wrapper.options, true);
  const own = parsed?.operands.slice(0, wrapper?.skip ?? 0) ?? [];
  if (parsed && !parsed.problem && parsed.operands[0]?.value !== '-' && own.every((arg) => arg.known && !arg.many)) {
    command.isTransparent = name !== 'xargs';
    return runTransparent(command, parsed, parsed.operands.slice(own.length), runner) ?? unchanged;
  }

  const subcommand = RUNS_AFTER_SUBCOMMAND.test(`${name} ${args[0]?.value}`);
  if (!wrapper && !subcommand && !OTHERS.has(name)) return undefined;
  const { survey } = runner.context;
  checkUnknown(command, survey);
  if (name === 'builtin' || name === 'command') {
    survey.flagCommand('unresolved', `Uses ${name} in a way that cannot be followed.`, command);
  }
  if (name === 'xargs' || name === 'parallel') command.runsInput = true;
  survey.guess(command, () => guessInner(command, args.slice(subcommand ? 1 : 0), runner));
  return unchanged;
}

function runTransparent(command: Command, parsed: Parsed, rest: Arg[], runner: Runner): Outcome | undefined {
  const { name } = command;
  const { survey } = runner.context;
  if (name === 'command' && has(parsed, '-v', '-V')) return undefined;

  if (name === 'command' && has(parsed, '-p'))
    survey.flagCommand('program', 'Runs a program without regard to PATH.', command);

  let { cwd } = command;
  const settings = [];
  if (name === 'env') {
    for (let next = rest[0]; next?.value.includes('=') && !next.many; next = rest[0]) {
      const [variable = '', ...value] = next.value.split('=');
      if (!next.known || !isHarmlessSetting(variable, value.join('='))) settings.push(next);
      rest = rest.slice(1);
    }
    const folder = valuesFor(parsed, '-C', '--chdir').at(-1);
    if (folder) cwd = pathOf(folder, cwd);
    if (folder && cwd) survey.read(cwd, 'names', { span: folder.span, command });
    if (folder && cwd) cwd = survey.places.resolve(cwd);
    if (rest.length === 0) survey.flagCommand('program', 'Prints the environment, which may hold keys.', command);
    else if (has(parsed, '-u', '--unset')) survey.flagCommand('program', 'Takes variables from a program.', command);
  }
  if (name === 'xargs' && rest.length > 0) rest = withInput(command, rest, parsed);
  if (name === 'xargs' && has(parsed, '-a')) checkUnknown(command, survey);

  const inner = invocationOf(rest, settings);
  const shell = name === 'command' && runner.builtin;
  const outcome = inner && runner.run(inner, { cwd, shell });
  return shell ? outcome : undefined;
}

/** The arguments of a command once `xargs` has added what it reads. */
function withInput({ span }: Command, args: Arg[], parsed?: Parsed): Arg[] {
  const mark = parsed && valuesFor(parsed, '-I').at(-1)?.value;
  const marked = args.map((arg) => (mark && arg.value.includes(mark) ? { ...arg, known: false } : arg));
  const end = args.at(-1)?.span ?? span;
  return [...marked, { value: '…', written: '…', known: false, many: true, span: end }];
}

/** Without knowing a wrapper's options, tries each place where its command may start, for the floor and deny rules. */
function guessInner(command: Command, all: Arg[], runner: Runner): void {
  const { context, spot } = runner;
  const args = all.filter((arg) => !/^\w+=/.test(arg.value));
  const starts = operandStarts(args);
  if (WITH_OWN_OPERAND.has(command.name)) {
    const after = (starts.at(-1) ?? 0) + 1;
    starts.push(...operandStarts(args.slice(after)).map((start) => start + after));
  }
  for (const start of starts) {
    const words = args.slice(start);
    const inner = invocationOf(command.runsInput ? withInput(command, words) : words);
    if (inner && /\s/.test(inner.program.value)) context.walker.payload(words, scopeAt(spot), context);
    else if (inner) runner.run(inner, { cwd: spot.cwd, shell: command.name === 'builtin' });
    // These options take no value, so in `sudo -n grep reboot log` the program is certain.
    if (command.name === 'sudo' && /^-[nEHik]+$/.test(args[start - 1]?.value ?? '')) break;
  }
  for (const arg of all) {
    const value = /^(?:--(?:command|split-string)=|-[Sc](?=.))(.*)/s.exec(arg.value)?.[1];
    if (value) context.walker.payload([{ ...arg, value }], scopeAt(spot), context);
  }
}
