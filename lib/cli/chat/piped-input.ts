import { fstatSync } from 'node:fs';
import { decodeText, describeInvalid } from '../../base/decode.js';
import { UsageError } from '../../base/errors.js';
import type { LateInput } from '../../headless/one-shot.js';

const MAX_BYTES = 4 * 1024 * 1024;
const SILENCE_MS = 3000;

interface PipedInput {
  text: string;
  late?: LateInput & { ignore(): void };
}

/**
 * A shell's pipe is read to its end, however slow its writer. A socket is what a parent program leaves open without
 * meaning to write, so with a prompt in hand the work starts without a silent one, which is still listened to.
 */
export function readPipedInput(hasPrompt: boolean): Promise<PipedInput> {
  const { stdin, stderr } = process;
  const hasBegun = () => stdin.bytesRead > 0;
  const text = readToEnd()
    .finally(() => stdin.destroy())
    .then(async (whole) => (whole && hasPrompt ? (await import('./piped-secrets.js')).withoutSecrets(whole) : whole));

  return new Promise((resolve, reject) => {
    const silence = setTimeout(() => {
      if (hasBegun()) return;
      if (hasPrompt && fstatSync(0).isSocket()) {
        stderr.write(`hermes-tui: No input came on standard input in ${SILENCE_MS / 1000} s; starting without it.\n`);
        resolve({ text: '', late: { hasBegun, text, ignore: () => stdin.destroy() } });
      } else {
        stderr.write('hermes-tui: Waiting for standard input; add </dev/null if there is none.\n');
      }
    }, SILENCE_MS);
    text.finally(() => clearTimeout(silence)).then((whole) => resolve({ text: whole }), reject);
  });
}

function readToEnd(): Promise<string> {
  const { stdin, stderr } = process;
  const chunks: Buffer[] = [];
  let size = 0;

  return new Promise((resolve, reject) => {
    stdin.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BYTES)
        reject(new UsageError('The piped input is over 4 MiB; save it to a file and name the file.'));
    });
    const finish = () => {
      const { text, invalid } = decodeText(Buffer.concat(chunks));
      if (invalid) stderr.write(`hermes-tui: ${describeInvalid('The piped input', invalid)}\n`);
      resolve(text.trimEnd());
    };
    stdin.on('end', finish).on('error', finish);
  });
}
