import { setOf } from '../survey.js';

/** Variables that the command has set; undefined is a value that cannot be known. */
export type Variables = ReadonlyMap<string, string | undefined>;

/** What may be true of the shell at one point of a script. An undefined folder is one that cannot be known. */
export interface Scope {
  cwds: readonly (string | undefined)[];
  variables: Variables;
}

/** A scope narrowed to one of its folders. */
export interface Spot {
  cwd: string | undefined;
  variables: Variables;
}

/** The scope after a command, by whether it succeeded. */
export interface Outcome {
  ok: Scope;
  failed: Scope;
}

const MAX_FOLDERS = 16;
const MAX_VALUE_LENGTH = 4096;

export const scopeAt = ({ cwd, variables }: Spot): Scope => ({ cwds: [cwd], variables });
export const always = (scope: Scope): Outcome => ({ ok: scope, failed: scope });
export const either = ({ ok, failed }: Outcome): Scope => merge(ok, failed);

export function merge(a: Scope, b: Scope): Scope {
  if (a === b) return a;
  const cwds = [...new Set([...a.cwds, ...b.cwds])];
  const variables = new Map<string, string | undefined>();
  for (const name of [...a.variables.keys(), ...b.variables.keys()]) {
    variables.set(name, a.variables.get(name) === b.variables.get(name) ? a.variables.get(name) : undefined);
  }
  return { cwds: cwds.length > MAX_FOLDERS ? [undefined, ...cwds.slice(0, MAX_FOLDERS - 1)] : cwds, variables };
}

/** Whether `merged`, which includes `scope`, adds nothing to it. */
export function isSettled(scope: Scope, merged: Scope): boolean {
  return (
    (scope.cwds.includes(undefined) ||
      (merged.cwds.length === scope.cwds.length && !merged.cwds.includes(undefined))) &&
    [...merged.variables].every(([name, value]) => scope.variables.has(name) && scope.variables.get(name) === value)
  );
}

export const assign = (variables: Variables, name: string, value?: string): Variables =>
  new Map(variables).set(name, value !== undefined && value.length > MAX_VALUE_LENGTH ? undefined : value);

export const forget = (variables: Variables): Variables =>
  new Map([...variables.keys()].map((name) => [name, undefined]));

/** Bash sets these itself, so the environment does not tell their values. */
export const SET_BY_BASH =
  /^(_|BASH\w*|COMP_\w+|HIST\w+|EPOCH\w+|S?RANDOM|SECONDS|LINENO|OLDPWD|OPT(ARG|IND|ERR)|PIPESTATUS|P?PID|E?UID|GROUPS|REPLY|SHLVL|SHELLOPTS|IFS|PS\d|FUNC\w+|DIRSTACK|HOST\w+|OSTYPE|MACHTYPE|COLUMNS|LINES|MAPFILE)$/;

const STEERS_BASH = setOf(`
  PATH CDPATH HOME PWD ENV GLOBIGNORE GLOBSORT EXECIGNORE POSIXLY_CORRECT TMPDIR TMOUT PROMPT_COMMAND MAILCHECK
  TEXTDOMAIN TEXTDOMAINDIR`);

const HARMLESS = setOf(`
  LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR
  CLICOLOR CI DEBUG VERBOSE LOG_LEVEL PORT NODE_ENV RAILS_ENV RACK_ENV MIX_ENV RUST_BACKTRACE RUST_LOG CGO_ENABLED GOOS
  GOARCH PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED GIT_TERMINAL_PROMPT`);

/** Whether a program may be given this variable without becoming another program. */
export function isHarmlessSetting(name: string, value: string | undefined): boolean {
  if (name === 'PAGER' || name === 'GIT_PAGER') return value === 'cat' || value === '';
  // In a multibyte locale other than UTF-8, bash would read a backslash or a quote as half of a character.
  if (/^(LANG|LC_)/.test(name) && !/^(C|POSIX|\w+\.utf-?8)$/i.test(value ?? '')) return false;
  return HARMLESS.has(name) && value !== undefined && /^([\w*,:.=+-]*|[A-Z]\w+\/\w+)$/.test(value);
}

/** Whether setting this shell variable leaves bash, and the programs that it starts, as they were. */
export function isPrivateVariable(name: string, env: Readonly<Record<string, string | undefined>>): boolean {
  const special = SET_BY_BASH.test(name) || STEERS_BASH.has(name) || /^(LANG|LC_|GIT_|LD_)/.test(name);
  return /^[A-Za-z_]\w*$/.test(name) && (name === '_' || (!special && !Object.hasOwn(env, name)));
}
