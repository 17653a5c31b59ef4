// Git's hooks, filters and drivers are the project's code. Git is given stand-ins for them, which call the engine, and
// it runs the real ones in an ordinary sandbox.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { shellQuote } from '../../../../base/escape.js';
import { SYSTEM_GITS } from '../../../policy/protected-paths.js';
import { readReport } from '../../shell.js';
import { realPaths } from '../places.js';
import type { Call } from './channel.js';
import { hooksIn, type Repository } from './repository.js';

export const CALLBACK = 'callback';

const NAMES_PROGRAM =
  /^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|diff\.(external|.*\.(command|textconv))|interactive\.difffilter|trailer\..*\.(cmd|command)|hook\..*\.command)$/s;
/** It is installed, and keeps its files in `.git`. */
const IS_LFS = /^git[- ]lfs [\w %-]+$/;
const PLACEHOLDER = /%[fOABLPSXY]/g;
const EDITS_MESSAGE = /^(prepare-)?commit-msg$/;
/** What git tells its hooks. */
const FROM_GIT = /^GIT_(INDEX_FILE|PREFIX|EDITOR|REFLOG_ACTION|AUTHOR_\w+)$/;

const SWITCHED_OFF = [
  'core.fsmonitor=',
  'core.alternateRefsCommand=true',
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
  ...['program', 'openpgp.program', 'x509.program', 'ssh.program', 'ssh.defaultKeyCommand'].map(
    (key) => `gpg.${key}=false`,
  ),
];

/** Writes the stand-ins into `folder`, and returns the settings that make git use them. */
export function standInsFor({ settings, hooksFolder }: Repository, folder: string, hasHooks: boolean): string[] {
  const callback = shellQuote(join(folder, CALLBACK));
  const hooks = join(folder, 'hooks');
  mkdirSync(hooks);
  for (const name of hasHooks ? hooksIn(hooksFolder) : [])
    writeFileSync(join(hooks, name), `#!/bin/sh\nexec ${callback} hook ${name} "$@"\n`, { mode: 0o700 });

  const programs = [...settings].flatMap(([key, value], index) => {
    if (!NAMES_PROGRAM.test(key) || !value || IS_LFS.test(value)) return [];
    // Git would not take the stand-in for this key.
    if (/[=\ufffd]/.test(key)) throw new Error(`git did not run: the setting ${key} cannot be confined.`);
    return [`${key}=${[callback, 'setting', index, ...(value.match(PLACEHOLDER) ?? [])].join(' ')}`];
  });
  return [...SWITCHED_OFF, `core.hooksPath=${hooks}`, ...programs];
}

/**
 * lint-staged puts Node's folder first on PATH, which is often git's too. So the stand-in in `folder` takes the place
 * of the system's git, which is then called `otherwise`.
 */
export function inPlaceOfGit(program: string, folder: string) {
  const [real = ''] = realPaths([program]);
  if (process.platform !== 'linux' || !SYSTEM_GITS.includes(real)) return { otherwise: program };
  const otherwise = join(folder, 'system/git');
  return {
    otherwise,
    shownAs: [
      [real, otherwise],
      [join(folder, 'git'), real],
    ] as const,
  };
}

/**
 * Writes a script into `folder` that runs what git has called for, with `env`. The sandbox's own shell sets that, since
 * the programs that launch it are outside. `finish` hands git the message that a hook has edited.
 */
export function scriptFor(
  { args: [kind, name = '', ...args], ...call }: Call,
  repository: Repository,
  env: Call['env'],
  folder: string,
) {
  const message = kind === 'hook' && EDITS_MESSAGE.test(name) ? resolve(call.cwd, args[0] ?? '') : undefined;
  const copy = join(folder, 'COMMIT_EDITMSG');
  if (message) writeFileSync(copy, readFileSync(message));

  const setting = () =>
    [...repository.settings.values()][Number(name)]?.replace(PLACEHOLDER, () => shellQuote(args.shift() ?? '')) ??
    'false';
  const words =
    kind === 'hook'
      ? [join(repository.hooksFolder, name), ...(message ? [copy, ...args.slice(1)] : args)]
      : ['/bin/sh', '-c', setting() + (args.length > 0 ? ' "$@"' : ''), 'sh', ...args];
  const variables = [...Object.entries(env), ...Object.entries(call.env).filter(([key]) => FROM_GIT.test(key))];
  const exports = variables.flatMap(([key, value]) =>
    /^(?!PWD$|SHELLOPTS$)[A-Za-z_]\w*$/.test(key) ? `export ${key}=${shellQuote(value)}` : [],
  );
  const script = join(folder, '.script');
  writeFileSync(script, [...exports, `exec ${words.map(shellQuote).join(' ')}`].join('\n'));
  return {
    argv: ['/usr/bin/env', '-i', '/bin/sh', script],
    finish: () => message && writeFileSync(message, readReport(copy, 'latin1'), 'latin1'),
  };
}
