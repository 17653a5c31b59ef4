import { Countdown } from '../../base/countdown.js';
import { type CommandOutput, OutputBuffer } from './output.js';
import type { CommandExit, RunningCommand } from './running-command.js';
import type { CommandRequest, Terminals } from './terminals.js';
import { throttle } from '../../base/throttle.js';
import type { Waiting } from './input-wait.js';

const LIVE_INTERVAL_MS = 100;
const END_OF_INPUT = '\x04';
/** A prompt for a password often asks again. */
const MOST_ENDS_OF_INPUT = 3;

export interface ForegroundRequest extends CommandRequest {
  /** The id under which it takes keys. */
  id: string;
  timeoutMs: number;
  /** How long it may wait for the user's next key, if that is longer. */
  patienceMs: number;
  maxBytes: number;
  onOutput: (tail: string, whole: CommandOutput) => void;
  /** Called only if there is somebody to type: at the start, and when it begins or ceases to wait. */
  onInteractive: (isWaiting: boolean) => void;
}

type Stop = 'cancelled' | 'timed-out' | 'unanswered' | 'needs-input';

export type CommandResult = { output: string; wantedInput?: boolean } & (
  ({ ending: 'exited' } & CommandExit) | { ending: Stop }
);

/** Runs shell text to its end, its time-out or its cancellation. Whichever it is, all that it started is ended. */
export async function runCommand(request: ForegroundRequest, terminals: Terminals): Promise<CommandResult> {
  const { signal, onInteractive } = request;
  if (signal.aborted) return { ending: 'cancelled', output: '' };

  const hasInput = terminals.isAttended;
  const output = new OutputBuffer(request.maxBytes);
  const live = throttle(() => request.onOutput(output.liveTail(), output), LIVE_INTERVAL_MS);
  let stop!: (why: Stop) => void;
  const stopped = new Promise<Stop>((resolve) => (stop = resolve));
  const cancel = () => stop('cancelled');
  let endsOfInput = 0;

  const onWaiting = (waiting: Waiting) => {
    if (hasInput) onInteractive(waiting !== 'no');
    if (waiting === 'no') return;
    if (hasInput) deadline.awaitUser();
    else if (endsOfInput++ < MOST_ENDS_OF_INPUT) command.write(END_OF_INPUT);
    else if (waiting === 'yes') stop('needs-input');
  };
  const hooks = { hasInput, isBackground: false, output, onOutput: () => live.request(), onWaiting };
  const command: RunningCommand = await terminals.start(request, hooks);
  const deadline = new Deadline(request, () => stop(command.waiting === 'no' ? 'timed-out' : 'unanswered'));
  signal.addEventListener('abort', cancel);
  if (signal.aborted) cancel();
  if (hasInput) {
    terminals.keyboards.set(request.id, (keys) => {
      deadline.restart();
      command.type(keys);
      if (command.waiting !== 'no') deadline.awaitUser();
    });
    onInteractive(false);
  }

  const outcome = await Promise.race([stopped, command.exited]);
  command.end();
  terminals.keyboards.delete(request.id);
  signal.removeEventListener('abort', cancel);
  deadline.cancel();
  live.finish();
  const ending = typeof outcome === 'string' ? { ending: outcome } : { ending: 'exited' as const, ...outcome };
  return { ...ending, output: output.text(), wantedInput: endsOfInput > 0 };
}

/** A time-out that each key restarts, and that gives the user time to come. */
class Deadline {
  private timer: Countdown | undefined;
  private at = 0;
  private hasWaited = false;

  constructor(
    private readonly limits: { timeoutMs: number; patienceMs: number },
    private readonly expire: () => void,
  ) {
    this.restart();
  }

  restart(): void {
    this.allow(this.limits.timeoutMs);
    this.hasWaited = false;
  }

  /** Counts once between keys, or a watcher that prints and listens by turns would run for ever. */
  awaitUser(): void {
    if (!this.hasWaited) this.allow(this.limits.patienceMs);
    this.hasWaited = true;
  }

  cancel(): void {
    this.timer?.cancel();
  }

  /** Never brings it forward. */
  private allow(ms: number): void {
    if (performance.now() + ms <= this.at) return;
    this.cancel();
    this.at = performance.now() + ms;
    this.timer = new Countdown(ms, this.expire);
  }
}
