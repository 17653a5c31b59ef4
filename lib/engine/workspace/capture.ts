import { withTimeLimit } from '../../base/waiting.js';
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
  const launch = { argv: [...findShell(env), '-c', command], cwd, env };
  const { exitCode, stderr } = await withTimeLimit(seconds * 1000, signal, (limit) =>
    runPiped(launch, (text) => output.push(text), limit, { input }),
  );
  return { stdout: output.text(), stderr, exitCode };
}
