// A time limit that runs only while this process does. After SIGSTOP or a frozen container, Node fires every timer
// that fell due before it reads what has arrived, so a plain one would call finished work timed out.

const SHORTEST_STEP_MS = 250;
/** A pause costs one step, and so at most this share of the time that is left. */
const STEPS = 20;

export class Countdown {
  private timer: NodeJS.Timeout | undefined;
  private keepsProcess = true;
  private isCancelled = false;

  constructor(
    private readonly ms: number,
    private readonly expire: () => void,
  ) {
    this.restart();
  }

  /** Works after it has expired, but not once it is cancelled. */
  restart(): void {
    if (!this.isCancelled) this.count(this.ms);
  }

  cancel(): void {
    this.isCancelled = true;
    clearTimeout(this.timer);
  }

  unref(): this {
    this.keepsProcess = false;
    this.timer?.unref();
    return this;
  }

  private count(left: number): void {
    clearTimeout(this.timer);
    const step = Math.min(left, Math.max(SHORTEST_STEP_MS, left / STEPS));
    const due = performance.now() + step;
    this.timer = setTimeout(() => {
      const wasPaused = performance.now() - due > SHORTEST_STEP_MS;
      if (wasPaused) this.count(Math.max(left - step, SHORTEST_STEP_MS));
      else if (left > step) this.count(left - step);
      else this.expire();
    }, step);
    if (!this.keepsProcess) this.timer.unref();
  }
}
