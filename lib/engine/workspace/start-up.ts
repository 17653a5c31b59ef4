// What the user's shell start-up files export. They are read once for each engine, before its first command.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, resolve } from 'node:path';
import { fillScript } from '../../base/escape.js';
import { expandTilde } from '../../base/paths.js';
import { rememberSecretVariables } from '../../base/secrets/redact.js';
import { timeLimit } from '../../base/waiting.js';
import type { Config } from '../../config/config.js';
import { environmentForCommands } from '../../config/providers/credentials.js';
import type { Settings } from '../../config/settings.js';
import { findShell } from '../process/launch.js';
import { runPiped } from '../process/piped.js';
import { type Changes, changesBetween, LIST_VARIABLES, parseVariables, withChanges } from './variables.js';
import READ_FILES from './start-up.sh';

const USUAL_FILES = ['~/.profile', '~/.bash_profile', '~/.bashrc'];
export const PATIENCE_MS = 30_000;
const MOST_CHARACTERS = 2_000_000;

const readings = new WeakMap<Config, { key: string; changes: Promise<Changes> }>();

/** The user's environment, as their start-up files leave it. Never rejects. */
export async function usersEnvironment(config: Config, warn: (text: string) => void): Promise<NodeJS.ProcessEnv> {
  const { settings, shellEnv } = config;
  const named = settings['terminal.shell_init_files'];
  const files = startUpFiles(settings);
  const key = JSON.stringify(files);
  let reading = readings.get(config.saved);
  if (reading?.key !== key) {
    const changes = read(files, config).then(
      (found) => (named.length > 0 ? found : onlyAdditions(found, shellEnv)),
      () => {
        warn(describeUnread(files));
        return {};
      },
    );
    readings.set(config.saved, (reading = { key, changes }));
  }
  return withChanges(shellEnv, await reading.changes);
}

export function startUpFiles(settings: Settings): string[] {
  const named = settings['terminal.shell_init_files'];
  return named.length > 0 ? named : settings['terminal.auto_source_bashrc'] ? USUAL_FILES : [];
}

export function pathsOfFiles(names: string[], env: NodeJS.ProcessEnv, home: string): string[] {
  const filled = (name: string) => name.replace(/\$\{(\w+)\}/g, (whole, variable: string) => env[variable] ?? whole);
  return names.map((name) => resolve(home, expandTilde(filled(name), home)));
}

export const describeUnread = (names: string[]) =>
  `Commands go without ${names.join(', ')}: the shell left or hung there. See terminal.shell_init_files.`;

async function read(names: string[], config: Config): Promise<Changes> {
  const env = environmentForCommands(config);
  const files = pathsOfFiles(names, env, env.HOME || homedir()).filter((path) => existsSync(path));
  if (files.length === 0) return {};
  let printed = '';
  // Not in the project, where a tool such as direnv would run what it finds.
  const launch = {
    argv: [...findShell(env), '-c', fillScript(READ_FILES, { LIST_VARIABLES }), 'bash', ...files],
    cwd: '/',
    env,
  };
  const keep = (text: string) => (printed = (printed + text).slice(0, MOST_CHARACTERS));
  await runPiped(launch, keep, timeLimit(PATIENCE_MS));
  return changesPrinted(printed);
}

/** From what start-up.sh prints. */
export function changesPrinted(printed: string): Changes {
  const [before, after] = printed.split(/(?<=\0)\0/).map(parseVariables);
  if (!before || !after) throw new Error('The variables were not reported.');
  rememberSecretVariables(after);
  return changesBetween(before, after);
}

/** The user's terminal has mostly read these files already, and what was chosen since, such as a virtualenv, stands. */
function onlyAdditions(changes: Changes, env: NodeJS.ProcessEnv): Changes {
  const added = Object.fromEntries(Object.entries(changes).filter(([name]) => env[name] === undefined));
  if (!env.PATH || !changes['PATH']) return added;
  return {
    ...added,
    PATH: [...new Set([env.PATH, changes['PATH']].flatMap((path) => path.split(delimiter)))].join(delimiter),
  };
}
