import { OutputBuffer } from './output.js';
import { openPty } from './pty.js';
import { createShellScript } from './shell.js';

const LIVE_INTERVAL_MS = 100;

export interface CommandRequest {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  maxBytes: number;
  signal: AbortSignal;
  onOutput: (tail: string) => void;
}

export type CommandResult = { output: string } & (
  { ending: 'exited'; exitCode: number; cwd: string | undefined } | { ending: 'cancelled' | 'timed-out' }
);

/** Runs shell text to its end, its time-out or its cancellation. Whichever it is, all that it started is ended. */
export async function runCommand(request: CommandRequest): Promise<CommandResult> {
  const { signal, onOutput } = request;
  if (signal.aborted) return { ending: 'cancelled', output: '' };

  const output = new OutputBuffer(request.maxBytes);
  const live = throttle(() => onOutput(output.liveTail()));
  const script = createShellScript(request.command, request.cwd, request.env);
  try {
    const running = await openPty(script.launch, (text) => {
      if (!text) return;
      output.push(text);
      live.request();
    });
    if (!signal.aborted) running.begin();
    const outcome = await firstOf(running.exited, request.timeoutMs, signal);
    running.end();
    if (typeof outcome === 'string') return { ending: outcome, output: output.text() };
    return { ending: 'exited', exitCode: outcome, cwd: await script.finalFolder(), output: output.text() };
  } finally {
    live.finish();
    script.dispose();
  }
}

function firstOf(exited: Promise<number>, timeoutMs: number, signal: AbortSignal) {
  return new Promise<number | 'cancelled' | 'timed-out'>((resolve) => {
    const settle: typeof resolve = (outcome) => {
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
      resolve(outcome);
    };
    const cancel = () => settle('cancelled');
    const timer = setTimeout(settle, timeoutMs, 'timed-out');
    signal.addEventListener('abort', cancel);
    if (signal.aborted) cancel();
    void exited.then(settle);
  });
}

/** The first request acts at once, later ones once an interval, and the last is never dropped. */
function throttle(act: () => void) {
  let timer: NodeJS.Timeout | undefined;
  let isDue = false;
  const tick = () => {
    timer = isDue ? setTimeout(tick, LIVE_INTERVAL_MS) : undefined;
    if (!isDue) return;
    isDue = false;
    act();
  };
  return {
    request() {
      isDue = true;
      if (!timer) tick();
    },
    finish() {
      clearTimeout(timer);
      if (isDue) act();
    },
  };
}
