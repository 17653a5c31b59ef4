import { Countdown } from '../../base/countdown.js';
import { type CommandOutput, OutputBuffer } from './output.js';
import type { BackgroundProcess } from './background.js';
import { SAVED_BYTES } from './saved-output.js';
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
  /** What still runs at its end or its time-out becomes a background process, if there is room for one. */
  adopts?: boolean;
  onOutput: (tail: string, whole: CommandOutput) => void;
  /** Called only if there is somebody to type: at the start, and when it begins or ceases to wait. */
  onInteractive: (isWaiting: boolean) => void;
}

type Stop = 'cancelled' | 'timed-out' | 'unanswered' | 'needs-input';

export type CommandResult = { output: string; isCut?: boolean; wantedInput?: boolean; adopted?: BackgroundProcess } & (
  ({ ending: 'exited' } & CommandExit) | { ending: Stop }
);

/** Runs shell text to its end, its time-out or its cancellation. All that it started is then adopted or ended. */
export async function runCommand(request: ForegroundRequest, terminals: Terminals): Promise<CommandResult> {
  const { signal, onInteractive } = request;
  if (signal.aborted) return { ending: 'cancelled', output: '' };

  const hasInput = terminals.isAttended;
  const capacity = Math.max(request.maxBytes, request.adopts ? SAVED_BYTES.whole : 0);
  const output = new OutputBuffer(request.maxBytes, undefined, capacity);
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

  // Only a sandbox or a mount has something to report once nothing runs.
  const ended = command.returned.then((returned) =>
    returned.leftovers.length > 0 || !command.isChecked ? { ...returned, warnings: [] } : command.checked,
  );
  let outcome = await Promise.race([stopped, ended]);
  const goesOn =
    typeof outcome === 'string' ? outcome === 'timed-out' || outcome === 'unanswered' : outcome.leftovers.length > 0;
  const adopted =
    goesOn && request.adopts ? terminals.adopt(request, command, output, typeof outcome !== 'string') : undefined;
  if (!adopted) command.end();
  if (!adopted && goesOn && typeof outcome !== 'string') outcome = await command.exited;
  terminals.keyboards.delete(request.id);
  signal.removeEventListener('abort', cancel);
  deadline.cancel();
  live.finish();
  const ending = typeof outcome === 'string' ? { ending: outcome } : { ending: 'exited' as const, ...outcome };
  const isCut = output.size > capacity;
  const kept = isCut ? Math.max(request.maxBytes, Math.min(capacity, SAVED_BYTES.ends)) : capacity;
  return { ...ending, output: output.text(kept), isCut, wantedInput: endsOfInput > 0, adopted };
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
