// Turns a command's text into a launch of the shell, and learns where the command left off.
import { closeSync, constants, openSync, readSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fillScript, shellQuote } from '../../base/escape.js';
import { type Launch, findShell } from '../process/launch.js';
import WRAPPER from './command.sh';

const LONGEST_PATH = 8192;
const ON_ONE_LINE = WRAPPER.replace(/^#.*\n/gm, '')
  .trim()
  .replaceAll('\n', '; ');

/** These would run code before the command, change what its text means, or refer to the user's own terminal. */
const DROPPED =
  /^(BASH_ENV|ENV|BASH_FUNC_.*|SHELLOPTS|BASHOPTS|CDPATH|GLOBIGNORE|OPTIND|PS4|COLUMNS|LINES|GPG_TTY|GIT_SEQUENCE_EDITOR)$/;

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
  /** Its standard input is the terminal, and not empty. */
  hasInput: boolean;
}

export interface ShellScript {
  readonly launch: Launch;
  /** Unknown if the shell was killed or replaced itself. */
  finalFolder(): string | undefined;
}

/** The text travels in a private file, since an argument's length is limited. The folder comes back in another. */
export function createShellScript({ command, cwd, env, hasInput }: ShellRequest, folder: string): ShellScript {
  // The folder may be on the command's PATH, so these have names that no program has.
  const scriptFile = join(folder, '.script');
  const folderFile = join(folder, '.folder');

  const script = fillScript(ON_ONE_LINE, {
    FOLDER_FILE: shellQuote(folderFile),
    HAS_INPUT: String(hasInput),
    // The space keeps a leading dash from being an option of `eval`.
    COMMAND: shellQuote(` ${command}`),
  });
  writeFileSync(scriptFile, script);

  const shell = findShell(env);
  const name = basename(shell[0]);
  const load = `eval "$(${name === 'bash' ? '<' : 'command -p cat '}${shellQuote(scriptFile)})"`;
  return {
    launch: { argv: [...shell, '-c', load, name], cwd, env: commandEnvironment(env) },
    finalFolder: () => readFolder(folderFile),
  };
}

function commandEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name, value]) => value !== undefined && !DROPPED.test(name));
  return { ...Object.fromEntries(kept), ...UNATTENDED };
}

/** The command could have put anything there, so it follows no link and waits for no pipe. */
function readFolder(path: string): string | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    const buffer = Buffer.alloc(LONGEST_PATH);
    return /^(\/.*)\n$/s.exec(buffer.toString('utf8', 0, readSync(descriptor, buffer)))?.[1];
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
