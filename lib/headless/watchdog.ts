import { EXIT } from '../protocol/conventions.js';

const SHORTEST_POLL_S = 0.05;
const LONGEST_S = 2_000_000;

/** Ends this process once its parent has gone. Node is given no signal for that, so it has to look. */
export class Watchdog {
  private isBusy = false;
  private isOrphaned = false;

  constructor(env: NodeJS.ProcessEnv) {
    const parent = process.ppid;
    const pollSeconds = Math.max(SHORTEST_POLL_S, seconds(env.HERMES_SLASH_WATCHDOG_POLL_S, 2));
    const timer = setInterval(() => {
      if (process.ppid === parent) return;
      clearInterval(timer);
      this.isOrphaned = true;
      setTimeout(leave, this.isBusy ? Math.max(0, seconds(env.HERMES_SLASH_WATCHDOG_GRACE_S, 5)) * 1000 : 0);
    }, pollSeconds * 1000);
  }

  /** Work that gets the grace period. No more starts after it. */
  async during<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
    this.isBusy = true;
    const outcome = await work();
    this.isBusy = false;
    return this.isOrphaned ? leave() : outcome;
  }
}

function leave(): never {
  process.exit(EXIT.success);
}

function seconds(text: string | undefined, fallback: number): number {
  return text?.trim() && Number.isFinite(Number(text)) ? Math.min(Number(text), LONGEST_S) : fallback;
}
