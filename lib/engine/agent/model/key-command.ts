import { timeLimit } from '../../../base/waiting.js';
import type { Config } from '../../../config/config.js';
import type { Credential } from '../../../config/providers/credentials.js';
import { rememberSecret } from '../../../base/secrets/redact.js';
import { runPiped } from '../../process/piped.js';
import { ModelError } from '../../models/model.js';
import MARKING_THE_END from './key-command.sh';

export const KEY_SHAPE = /^[!-~]+$/;
const COMMAND_PATIENCE_MS = 30_000;
const LONGEST_PRINTED_KEY = 16_384;
const ENDED = /^([^\0]*)\0(\d+)\0/;

/** It runs in the Hermes home, so that a project cannot supply the program. */
export async function runKeyCommand(
  config: Config,
  command: string,
  provider: string,
  signal: AbortSignal,
): Promise<Credential> {
  const source = `key_cmd of the provider ${provider}`;
  const patience = timeLimit(COMMAND_PATIENCE_MS);
  const done = new AbortController();
  let output = '';
  await runPiped(
    { argv: ['/bin/sh', '-c', MARKING_THE_END, 'sh', command], cwd: config.home.root, env: config.env },
    (text) => {
      output += text;
      if (ENDED.test(output) || output.length > LONGEST_PRINTED_KEY) done.abort();
    },
    AbortSignal.any([signal, patience, done.signal]),
  );
  signal.throwIfAborted();
  const [, printed = '', status = '0'] = ENDED.exec(output) ?? [];
  const key = printed.trim();
  if (status === '0' && KEY_SHAPE.test(key)) {
    rememberSecret(key);
    return { key, source };
  }
  const failure = status === '0' ? 'did not print just a key' : `failed (exit status ${status})`;
  const what = patience.aborted ? `took over ${COMMAND_PATIENCE_MS / 1000} s` : failure;
  throw new ModelError('auth', `The ${source} ${what}. Run it in a shell to see why.`);
}
