import { findShell } from '../process/launch.js';
import { OutputBuffer } from './output.js';
import { runPiped } from '../process/piped.js';

const MAX_OUTPUT_BYTES = 50_000;

export interface CaptureOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  seconds: number;
  input?: string;
}

/** Runs shell text that the user wrote, with no terminal. Without an exit code, it was stopped. */
export async function captureShell(command: string, { cwd, env, signal, seconds, input }: CaptureOptions) {
  const output = new OutputBuffer(MAX_OUTPUT_BYTES);
  const stop = new AbortController();
  const abort = () => stop.abort();
  const timer = setTimeout(abort, seconds * 1000);
  signal.addEventListener('abort', abort);
  if (signal.aborted) abort();
  try {
    const launch = { argv: [...findShell(env), '-c', command], cwd, env };
    const { exitCode, stderr } = await runPiped(launch, (text) => output.push(text), stop.signal, { input });
    return { stdout: output.text(), stderr, exitCode };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
}
