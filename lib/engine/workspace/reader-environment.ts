// A command that runs unasked was judged by its text. No setting may make it do more than that text says.
import { accessSync, constants, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { fillScript, shellQuote } from '../../base/escape.js';
import { isWithin } from '../../base/paths.js';
import { findProgram } from '../process/launch.js';
import GIT_GUARD from './git-guard.sh';

const READER_SETTINGS = new RegExp(
  '^(RIPGREP_CONFIG_PATH|GREP_OPTIONS|ACKRC|ACK_OPTIONS|BAT_CONFIG_PATH|BAT_OPTS|LESS.*|MORE|MANOPT|AWKPATH|' +
    'AWKLIBPATH|TAR_OPTIONS|GZIP|BZIP2?|XZ_OPT|XZ_DEFAULTS|UNZIP(OPT)?|ZIPINFO(OPT)?|POSIXLY_CORRECT|' +
    'GIT_(EXTERNAL_DIFF|EXEC_PATH|CONFIG|CONFIG_PARAMETERS|TRACE.*))$',
);

const ASKS_ABOUT_PATH = /\b(which|whereis|type|command|PATH)\b/;

export const CANNOT_GUARD = 'Nothing ran: git needs a temporary folder from which programs can run; set TMPDIR to one.';

/** The environment for such a command. `guardGit` returns the folder with the stand-in for the git on a PATH. */
export function readerEnvironment(
  env: NodeJS.ProcessEnv,
  command: string,
  workspace: string,
  guardGit: (path: string) => string | undefined,
): NodeJS.ProcessEnv {
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !READER_SETTINGS.test(name)));
  const all = (env.PATH ?? '/usr/bin:/bin').split(delimiter).filter((folder) => isAbsolute(folder));
  // Some readers are scripts, which must not find the project's programs.
  const installed = all.filter((folder) => !isWithin(workspace, resolve(folder)));
  const folders = ASKS_ABOUT_PATH.test(command) ? all : installed;
  const guard = guardGit(installed.join(delimiter));
  if (guard) folders.unshift(guard);
  return { ...kept, PATH: folders.join(delimiter) || '/usr/bin:/bin' };
}

/** `folder` is private, and lasts as long as the command does. */
export function installGuard(path: string, folder: string, command: string): string | undefined {
  const git = findProgram('git', { PATH: path });
  if (!git) return undefined;
  if (folder.includes(delimiter)) throw new Error(CANNOT_GUARD);
  const guard = join(folder, 'git');
  writeFileSync(guard, fillScript(GIT_GUARD, { GIT: shellQuote(git), FOLDER: shellQuote(folder) }), { mode: 0o700 });
  try {
    accessSync(guard, constants.X_OK);
  } catch {
    if (/\bgit\b/.test(command)) throw new Error(CANNOT_GUARD);
    // However git is spelt, the search of PATH must not go on to the real one.
    rmSync(guard);
    symlinkSync(findProgram('false', {}) ?? '/usr/bin/false', guard);
  }
  return folder;
}
