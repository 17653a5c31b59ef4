import { fstatSync } from 'node:fs';
import { decodeText, describeInvalid } from '../../base/decode.js';
import { UsageError } from '../../base/errors.js';

const MAX_BYTES = 4 * 1024 * 1024;
const SILENCE_MS = 3000;

/**
 * A shell's pipe is read to its end, however slow its writer. A socket is what a parent program leaves open without
 * meaning to write, so with a prompt in hand a silent one is given up on.
 */
export function readPipedInput(hasPrompt: boolean): Promise<string> {
  const { stdin, stderr } = process;
  const chunks: Buffer[] = [];
  let size = 0;

  return new Promise<string>((resolve, reject) => {
    const silence = setTimeout(() => {
      if (hasPrompt && fstatSync(0).isSocket()) return resolve('');
      stderr.write('hermes-tui: Waiting for standard input; add </dev/null if there is none.\n');
    }, SILENCE_MS);
    stdin.on('data', (chunk: Buffer) => {
      clearTimeout(silence);
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BYTES)
        reject(new UsageError('The piped input is over 4 MiB; save it to a file and name the file.'));
    });
    const finish = () => {
      clearTimeout(silence);
      const { text, invalid } = decodeText(Buffer.concat(chunks));
      if (invalid) stderr.write(`hermes-tui: ${describeInvalid('The piped input', invalid)}\n`);
      resolve(text.trimEnd());
    };
    stdin.on('end', finish).on('error', finish);
  })
    .finally(() => stdin.destroy())
    .then(async (text) => (text && hasPrompt ? (await import('./piped-secrets.js')).withoutSecrets(text) : text));
}
