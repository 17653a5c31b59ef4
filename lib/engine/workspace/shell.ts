// Turns a command's text into a launch of the shell, and learns where the command left off.
import { closeSync, constants, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fillScript, shellQuote } from '../../base/escape.js';
import { SYSTEM_GITS } from '../policy/protected-paths.js';
import { type Launch, findShell } from '../process/launch.js';
import {
  type Carried,
  type Changes,
  changesBetween,
  LIST_VARIABLES,
  parseVariables,
  withChanges,
} from './variables.js';
import GIT_FIRST from './git-first.sh';
import WRAPPER from './command.sh';

const LONGEST_REPORT = 1024 * 1024;
const onOneLine = (script: string) =>
  script
    .replace(/^#.*\n/gm, '')
    .trim()
    .replaceAll('\n', '; ');
const ON_ONE_LINE = onOneLine(WRAPPER);

/** These would run code before the command, change what its text means, or refer to the user's own terminal. */
const DROPPED =
  /^(BASH_ENV|ENV|BASH_FUNC_.*|SHELLOPTS|BASHOPTS|CDPATH|GLOBIGNORE|OPTIND|PS4|COLUMNS|LINES|GPG_TTY|GIT_SEQUENCE_EDITOR)$/;

/** A reader without any of these is spared the program that reports its variables. */
const MAY_SET_VARIABLES = /=|\b(export|unset|read|for|printf|set|declare|typeset|source)\b|(^|\s)\.\s/;

// Callers run an editor as `$EDITOR FILE`, with or without a shell, so it has to be a plain program name.
const NO_EDITOR = 'false';

const UNATTENDED = {
  TERM: 'dumb',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  PSQL_PAGER: 'cat',
  SYSTEMD_PAGER: 'cat',
  AWS_PAGER: '',
  BAT_PAGER: '',
  EDITOR: NO_EDITOR,
  VISUAL: NO_EDITOR,
  GIT_EDITOR: `echo 'No editor can open here. Pass the message with -m or --no-edit, or set GIT_EDITOR=true.' >&2; false`,
  GIT_MERGE_AUTOEDIT: 'no',
  GIT_TERMINAL_PROMPT: '0',
};

interface ShellRequest {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  carried?: Carried;
  /** Its standard input is the terminal, and not empty. */
  hasInput: boolean;
  /** Every part of it is known only to read. */
  unasked?: boolean;
  /** With these, the script's folder holds a stand-in for git, which must come first on any PATH. */
  gitCalls?: unknown[] | undefined;
}

/** Where the script is to run. */
export interface ScriptSide {
  shell: [string, ...string[]];
  /** Shell text that prints what `env -0` does. */
  listVariables: string;
  write(path: string, text: string): void;
  read(path: string): string;
}

export interface ShellScript {
  readonly launch: Launch;
  /** What the next two read. */
  readonly reportFiles: string[];
  /** Unknown if the shell was killed or replaced itself. */
  finalFolder(): string | undefined;
  /** Likewise. `given` is the environment that it was launched with in the end. */
  changes(given: NodeJS.ProcessEnv): Changes;
}

/** The text travels in a private file, since an argument's length is limited. The folder comes back in another. */
export function createShellScript(request: ShellRequest, folder: string, side = thisMachine(request.env)): ShellScript {
  const { command, cwd, env, carried, hasInput, gitCalls } = request;
  const { trusted = {}, confined = {} } = carried ?? {};
  // The folder may be on the command's PATH, so these have names that no program has.
  const scriptFile = join(folder, '.script');
  const folderFile = join(folder, '.folder');
  const variablesFile = join(folder, '.variables');
  // The shell sets these, since the programs that launch it are outside the sandbox.
  const ownPath = gitCalls && confined['PATH'] ? { PATH: `${folder}:${confined['PATH']}` } : {};
  const { shell } = side;
  const name = basename(shell[0]);
  // Bash counts a command's lines from the one on which its `eval` ends.
  const quote = (text: string) => shellQuote(text).replaceAll('\n', name === 'bash' ? String.raw`'$$'\n''` : '\n');
  const settings = Object.entries({ ...confined, ...ownPath }).map(([name, value]) =>
    value === null ? `unset ${name}` : `export ${name}=${quote(value)}`,
  );
  if (gitCalls && name === 'bash')
    settings.push(fillScript(onOneLine(GIT_FIRST), { FOLDER: shellQuote(folder), SYSTEM_GITS: SYSTEM_GITS.join(' ') }));

  const script = fillScript(ON_ONE_LINE, {
    FOLDER_FILE: shellQuote(folderFile),
    VARIABLES_FILE: shellQuote(variablesFile),
    LIST_VARIABLES: side.listVariables,
    SET_VARIABLES: settings.join('; ') || ':',
    MAY_EXPORT: String(!request.unasked || MAY_SET_VARIABLES.test(command)),
    HAS_INPUT: String(hasInput),
    // The space keeps a leading dash from being an option of `eval`.
    COMMAND: quote(` ${command}`),
  });
  side.write(scriptFile, script);

  const load = `eval "$(${name === 'bash' ? '<' : 'command -p cat '}${shellQuote(scriptFile)})"`;
  return {
    launch: { argv: [...shell, '-c', load, name], cwd, env: commandEnvironment(withChanges(env, trusted)) },
    reportFiles: [folderFile, variablesFile],
    finalFolder: () => /^(\/.*)\n$/s.exec(side.read(folderFile))?.[1],
    changes(given) {
      const after = parseVariables(side.read(variablesFile));
      // The folder goes with this command, so no later one may look into it.
      const lasting = ({ PATH, ...rest }: NodeJS.ProcessEnv) => ({
        ...rest,
        PATH: PATH?.split(':')
          .filter((each) => each !== folder)
          .join(':'),
      });
      return after ? changesBetween(lasting(withChanges(given, confined)), lasting(after)) : {};
    },
  };
}

/** The shell is never found by a PATH that a command has set. */
function thisMachine(env: NodeJS.ProcessEnv): ScriptSide {
  return { shell: findShell(env), listVariables: LIST_VARIABLES, write: writeFileSync, read: readReport };
}

function commandEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name, value]) => value !== undefined && !DROPPED.test(name));
  return { ...Object.fromEntries(kept), ...UNATTENDED };
}

/** The command could have put anything there, so it follows no link and waits for no pipe. */
export function readReport(path: string, encoding: BufferEncoding = 'utf8'): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    const buffer = Buffer.alloc(fstatSync(descriptor).size > LONGEST_REPORT ? 0 : fstatSync(descriptor).size);
    return buffer.toString(encoding, 0, readSync(descriptor, buffer));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
