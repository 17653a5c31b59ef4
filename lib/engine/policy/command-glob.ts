// How much of a command says what it does. An offered rule keeps that much, and ends in a star.
import { basename } from 'node:path';
import { type Arg, type Command, setOf } from './survey.js';

/** Programs whose first operand says what they do. Any other is remembered exactly, since its operands might. */
const WITH_SUBCOMMANDS = setOf(`
  make gmake just task rake ninja npm pnpm yarn bun deno cargo go git gh glab docker podman kubectl helm terraform mvn
  gradle ./gradlew ./mvnw dotnet swift mix pip pip3 uv poetry pdm hatch bundle composer brew flutter dart zig bazel ruff
  mise nx turbo next vite playwright cypress prisma biome golangci-lint`);

/** Checkers, whose operands only choose what to check. */
const CHECKERS = setOf(`
  pytest unittest tox nox jest vitest mocha tap ava tsc tsgo vue-tsc eslint oxlint stylelint prettier markdownlint mypy
  pyright pylint flake8 black isort py_compile rspec rubocop phpunit ctest gofmt rustfmt shellcheck actionlint`);

const INTERPRETER = /^(python[\d.]*|node|tsx|ts-node|bun|deno|ruby|php|perl|bash|sh)$/;
const SCRIPT = /^[\w./@][\w./@-]*\.(py|[cm]?[jt]sx?|rb|php|pl|sh)$/;

/** What follows these is another command. */
const RUNNER =
  /^(npx( -y| --yes| --no-install)?|bunx|pnpx|uvx|rtk|python[\d.]* -m|(uv|poetry|pipenv|pdm|hatch) run|(npm|pnpm|yarn|bundle|bun|mise) (exec|x))$/;

/** Options that only choose the project or the package, and whether a value follows. */
const CHOOSERS = new Map([
  ['git', /^(-C)$|^--no-pager$/],
  ['make', /^(-C)$|^-(s|j\d+)$/],
  ['go', /^(-C)$/],
  ['npm', /^(-w|--workspace|--prefix)$|^(-s|--silent|--workspaces|--(workspace|prefix)=.*)$/],
  ['pnpm', /^(-F|--filter|-C|--dir)$|^(-[rsw]|--silent|--recursive|--(filter|dir)=.*)$/],
  ['yarn', /^(workspace|--cwd)$|^(-s|--silent)$/],
  ['bun', /^(-F|--filter|--cwd)$|^--(filter|cwd)=/],
  ['uv', /^(--project|--directory|--package|--extra|--group)$|^(-q|--(quiet|frozen|locked|no-sync|all-extras))$/],
]);

/** These need one more word to say what they do. */
const GROUPS =
  /^(gh \w+|glab \w+|(npm|pnpm|yarn|bun|mise|turbo|nx) run(-script)?|deno task|(docker|podman) (compose|image|container|volume|network|system)|git (stash|remote|worktree|submodule)|go mod|terraform (state|workspace))$/;

/** These run, fetch or remove whatever follows them. */
const OPEN_ENDED = setOf(`
  run exec x dlx eval shell install i add get create init config alias api rebase bisect foreach clone difftool
  mergetool filter-branch rm rmi remove delete destroy uninstall apply tool log diff show grep env workspace`);
const CLOSED = /^(git add|gh (pr|issue) create|(vitest|golangci-lint|cypress) run)$/;

const PLAIN_WORD = /^[\w@%+=:,./^-]+$/;
const SUBCOMMAND = /^[a-z][\w:-]*$/i;

const CHECKING_TASK =
  /^(test|lint|check|typecheck|type-check|build|fmt|format|vet|clippy)(:(fix|check|unit|types|ci))?$/;
const BUILDS = setOf(`
  make gmake just task rake npm pnpm yarn bun deno cargo go mvn gradle ./gradlew ./mvnw dotnet swift mix zig bazel ruff
  mise nx turbo next vite playwright biome`);

/** Whether a glob from `commandGlob` stands for checking or building this project, and no other. */
export function isCheck(glob: string): boolean {
  const words = glob.split(' ').slice(0, -1);
  const last = words.at(-1) ?? '';
  if (!glob.endsWith(' *') || words.some((word) => /(^|=)\/|(^|[=/])\.\.(\/|$)/.test(word) || SCRIPT.test(word)))
    return false;
  return CHECKERS.has(basename(last)) || (CHECKING_TASK.test(last) && words.some((word) => BUILDS.has(word)));
}

/** These go on to any further task that they are given, as in `make test deploy`. */
const RUNS_EVERY_TASK = setOf('make gmake just task rake mvn gradle ./gradlew ./mvnw turbo');

/** Whether what follows the words of a check's glob adds no task, and no variable, of another kind. */
export function onlyChecks({ program, args }: Command, glob: string): boolean {
  const words = glob.split(' ').slice(0, -1);
  if (!words.some((word) => RUNS_EVERY_TASK.has(basename(word)) || RUNS_EVERY_TASK.has(word))) return true;
  return [program, ...args]
    .slice(words.length)
    .every(({ known, value }) => known && (CHECKING_TASK.test(value) || /^(-(?!E|-eval).*|\d+)$/.test(value)));
}

export function commandGlob(command: Command): string | undefined {
  for (let each: Command | undefined = command; each; each = each.parent)
    if (each.settings.length > 0 || (each !== command && !each.isTransparent)) return undefined;
  const all: Arg[] = [command.program, ...command.args];
  const unknown = all.findIndex(({ known, glob, value }) => !known || glob || !PLAIN_WORD.test(value));
  const words = all.slice(0, unknown < 0 ? undefined : unknown).map(({ value }) => value);
  const length = telling(words);
  return length === undefined ? undefined : `${words.slice(0, length).join(' ')} *`;
}

/** How many of the words say what the command does, if any number does. */
function telling(words: string[]): number | undefined {
  const [program = '', next = ''] = words;
  const name = /(^|\/)\.?bin\/[^/]+$/.test(program) ? basename(program) : program;
  const withSubcommand = (length: number) => length + Number(SUBCOMMAND.test(words[length] ?? ''));
  if (CHECKERS.has(name)) return 1;
  if (name === 'node' && next === '--test') return 2;
  if (INTERPRETER.test(name) && SCRIPT.test(next)) return withSubcommand(2);
  if (program.includes('/') && SCRIPT.test(program)) return withSubcommand(1);

  let said = name;
  for (let at = 1; at < words.length; at++) {
    const word = words[at] as string;
    const chooser = CHOOSERS.get(name)?.exec(word);
    if (chooser) at += Number(chooser[1] !== undefined);
    else if (RUNNER.test(said) && !RUNNER.test(`${said} ${word}`)) {
      const start = at + Number(word === '--');
      const inner = telling(words.slice(start));
      return inner === undefined ? undefined : start + inner;
    } else {
      said += ` ${word}`;
      if (RUNNER.test(said)) continue;
      if (said === 'bun run' && SCRIPT.test(words[at + 1] ?? '')) return withSubcommand(at + 2);
      if (!WITH_SUBCOMMANDS.has(name) || !SUBCOMMAND.test(word)) return undefined;
      if (!GROUPS.test(said)) return OPEN_ENDED.has(word) && !CLOSED.test(said) ? undefined : at + 1;
    }
  }
  return undefined;
}
