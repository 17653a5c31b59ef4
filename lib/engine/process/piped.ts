import { once } from 'node:events';
import { builtIn } from '../../base/built-in.js';
import { watchChild } from './children.js';
import type { Launch } from './launch.js';
import GO_AHEAD from './go-ahead.sh';

const MAX_STDERR = 2000;

export interface PipedResult {
  /** Missing if the program was stopped. */
  exitCode?: number;
  stderr: string;
}

/** Runs a program without a terminal. On abort it ends the program and resolves at once. */
export async function runPiped(
  { argv, cwd, env }: Launch,
  onText: (text: string) => void,
  signal: AbortSignal,
  { input, encoding = 'utf8' }: { input?: string; encoding?: BufferEncoding } = {},
): Promise<PipedResult> {
  if (signal.aborted) return { stderr: '' };
  const how = input === undefined ? 'no-input' : 'input';
  const { spawn } = builtIn('node:child_process');
  const program = spawn('/bin/sh', ['-c', GO_AHEAD, 'sh', how, ...argv], { cwd, env, detached: true });
  if (program.pid === undefined) throw (await once(program, 'error'))[0];
  const child = watchChild(program.pid);

  let stderr = '';
  program.stdout.setEncoding(encoding).on('data', (text: string) => signal.aborted || onText(text));
  program.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(0, MAX_STDERR)));
  // An early death shows in the exit status.
  program.stdin.on('error', () => {});
  try {
    const [[exitCode]] = await Promise.all([
      once(program, 'close', { signal }),
      child.registered.then(() => program.stdin.end(`\n${input ?? ''}`, encoding)),
    ]);
    return { exitCode: (exitCode as number | null) ?? undefined, stderr };
  } catch (error) {
    if (signal.aborted) return { stderr };
    throw error;
  } finally {
    child.end();
    program.stdout.destroy();
  }
}
