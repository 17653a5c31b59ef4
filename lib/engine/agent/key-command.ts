import type { Config } from '../../config/config.js';
import type { Credential } from '../../config/credentials.js';
import { rememberSecret } from '../../text/redact.js';
import { runPiped } from '../exec/piped.js';
import { ModelError } from '../models/model.js';

export const KEY_SHAPE = /^[!-~]+$/;
const COMMAND_PATIENCE_MS = 30_000;
const LONGEST_PRINTED_KEY = 16_384;

/** It runs in the Hermes home, so that a project cannot supply the program. */
export async function runKeyCommand(
  config: Config,
  command: string,
  provider: string,
  signal: AbortSignal,
): Promise<Credential> {
  const source = `key_cmd of the provider ${provider}`;
  const patience = AbortSignal.timeout(COMMAND_PATIENCE_MS);
  let output = '';
  const { exitCode } = await runPiped(
    // An agent that it starts may hold standard error open, as a shared ssh connection does.
    { argv: ['/bin/sh', '-c', `exec 2>/dev/null\n${command}`], cwd: config.home.root, env: config.env },
    (text) => (output = (output + text).slice(0, LONGEST_PRINTED_KEY)),
    AbortSignal.any([signal, patience]),
  );
  signal.throwIfAborted();
  const key = output.trim();
  if (exitCode === 0 && KEY_SHAPE.test(key)) {
    rememberSecret(key);
    return { key, source };
  }
  const failure = exitCode === 0 ? 'did not print just a key' : `failed (exit status ${exitCode ?? 'unknown'})`;
  const what = patience.aborted ? `took over ${COMMAND_PATIENCE_MS / 1000} s` : failure;
  throw new ModelError('auth', `The ${source} ${what}. Run it in a shell to see why.`);
}
