import { findHome } from '../../config/home.js';
import { SecretsFilter } from '../../engine/secrets/filter.js';
import { describeMasked } from '../../engine/secrets/notes.js';
import { launchFolder } from '../options.js';

/** Beside a prompt, piped input is some program's output. It is filtered here, on the machine whose secrets it may hold. */
export async function withoutSecrets(piped: string): Promise<string> {
  const filter = new SecretsFilter({ workspace: launchFolder(), config: { home: findHome(), shellEnv: process.env } });
  const { text, masked } = await filter.apply(piped, { signal: new AbortController().signal });
  if (masked > 0) process.stderr.write(`hermes-tui: The piped input: ${describeMasked(masked)} for the model.\n`);
  return text;
}
