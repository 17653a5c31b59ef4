import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { print } from '../output.js';
import { UsageError } from '../../base/errors.js';
import { environmentForCommands } from '../../config/providers/credentials.js';
import { captureShell } from '../../engine/workspace/capture.js';
import { loadConfig } from './config.js';

const SECONDS = { record: 120, transcribe: 120, speak: 600 };
// A recorder that was told to stop needs a moment to finish its file.
const CLOSING_MS = 300;

async function run(step: keyof typeof SECONDS, variables: object, signal: AbortSignal, input?: string) {
  const config = await loadConfig();
  const key = `voice.${step}_command` as const;
  const command = config.settings[key];
  if (!command) throw new UsageError(`Voice is unavailable: set ${key} in ${config.home.config}.`);
  if (input === '') return '';
  const env = { ...environmentForCommands(config), ...variables };
  const { stdout, stderr, exitCode } = await captureShell(command, {
    cwd: tmpdir(),
    env,
    signal,
    seconds: SECONDS[step],
    input,
  });
  const hasFailed = exitCode === undefined ? step === 'transcribe' : exitCode !== 0;
  if (hasFailed)
    throw new UsageError(`${key} ${exitCode === undefined ? 'took too long' : `failed (${exitCode})`}: ${stderr}`);
  return stdout;
}

/** Records until the recorder stops or SIGINT comes, and prints what was said. */
export async function listen(): Promise<void> {
  const stop = new AbortController();
  process.on('SIGINT', () => stop.abort());
  if (!(await loadConfig()).settings['voice.enabled']) throw new UsageError('Voice is off; /voice on switches it on.');
  const folder = mkdtempSync(join(tmpdir(), 'hermes-voice-'));
  process.on('SIGTERM', () => process.exit()).on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const variables = { AUDIO_FILE: join(folder, 'speech.wav') };
  await run('record', variables, stop.signal);
  if (stop.signal.aborted) await new Promise((resolve) => setTimeout(resolve, CLOSING_MS));
  print((await run('transcribe', variables, new AbortController().signal)).trim());
}

/** With no input it only checks that a command is set. */
export async function speak(): Promise<void> {
  await run('speak', {}, new AbortController().signal, await text(process.stdin));
}
