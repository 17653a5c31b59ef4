// The variables of commands on the far side: its own, and of this machine's only those that the user has named.
import { fillScript } from '../../../base/escape.js';
import { timeLimit } from '../../../base/waiting.js';
import type { Config } from '../../../config/config.js';
import { withoutProviderKeys } from '../../../config/providers/credentials.js';
import { changesPrinted, describeUnread, PATIENCE_MS, pathsOfFiles, startUpFiles } from '../start-up.js';
import { withChanges } from '../variables.js';
import type { Link } from './link.js';
import { words } from './words.js';
import READ_FILES from '../start-up.sh';

/** As `env -0`, which POSIX lacks. */
export const LIST_VARIABLES = String.raw`(IFS=$'\n'; for hermes_name in $(builtin compgen -e); do builtin printf '%s=%s\0' "$hermes_name" "${'$'}{!hermes_name-}"; done)`;

export const asAssignments = (env: NodeJS.ProcessEnv) =>
  Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));

/** No login shell has run there, so all that the start-up files export counts. Never rejects. */
export async function readFarEnvironment(link: Link, config: Config, warn: (text: string) => void) {
  const { bash, home } = link.facts;
  const env = { ...link.facts.variables, HOME: home };
  const names = startUpFiles(config.settings);
  if (names.length === 0) return env;
  const argv = [
    bash,
    '--norc',
    '-c',
    fillScript(READ_FILES, { LIST_VARIABLES }),
    'bash',
    ...pathsOfFiles(names, env, home),
  ];
  try {
    const request = `run ${words(['/', ...asAssignments(env), '--', ...argv])}`;
    const { output } = await link.ask(request, { signal: timeLimit(PATIENCE_MS) });
    return withChanges(env, changesPrinted(String(output)));
  } catch {
    if (!link.lost.aborted) warn(describeUnread(names));
    return env;
  }
}

/** Those of the shell or .env that are named, less the keys of model providers. */
export function passedThrough(config: Config, named = config.settings['terminal.env_passthrough']): NodeJS.ProcessEnv {
  return withoutProviderKeys(
    config,
    Object.fromEntries(Object.entries(config.env).filter(([name]) => named.includes(name))),
  );
}
