import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate as nextTask } from 'node:timers/promises';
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

interface PipedOptions {
  input?: string;
  encoding?: BufferEncoding;
  /** With this, the program is done when it exits, and the jobs that it leaves may run until this aborts. */
  jobsLastUntil?: AbortSignal;
}

/** Runs a program without a terminal. On abort it ends the program and resolves at once. */
export async function runPiped(
  { argv, cwd, env }: Launch,
  onText: (text: string) => void,
  signal: AbortSignal,
  { input, encoding = 'utf8', jobsLastUntil }: PipedOptions = {},
): Promise<PipedResult> {
  if (signal.aborted) return { stderr: '' };
  const how = input === undefined ? 'no-input' : 'input';
  const { spawn } = builtIn('node:child_process');
  const program = spawn('/bin/sh', ['-c', GO_AHEAD, 'sh', how, ...argv], { cwd, env, detached: true });
  if (program.pid === undefined) throw (await once(program, 'error'))[0];
  const child = watchChild(program.pid);

  let stderr = '';
  let isDone = false;
  program.stdout.setEncoding(encoding).on('data', (text: string) => isDone || signal.aborted || onText(text));
  program.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(0, MAX_STDERR)));
  // An early death shows in the exit status.
  program.stdin.on('error', () => {});
  try {
    const [[exitCode]] = await Promise.all([
      once(program, jobsLastUntil ? 'exit' : 'close', { signal }),
      child.registered.then(() => program.stdin.end(`\n${input ?? ''}`, encoding)),
    ]);
    // What it wrote is in the pipes by now, and one whole round of the event loop reads it.
    if (jobsLastUntil) await nextTask().then(() => nextTask());
    return { exitCode: (exitCode as number | null) ?? undefined, stderr };
  } catch (error) {
    if (signal.aborted) return { stderr };
    throw error;
  } finally {
    isDone = true;
    if (jobsLastUntil && !signal.aborted) {
      // A job that writes to a closed pipe would die of it.
      for (const pipe of [program.stdout, program.stderr]) (pipe as Socket).unref();
      child.endWith(jobsLastUntil);
    } else {
      child.end();
      program.stdout.destroy();
    }
  }
}
