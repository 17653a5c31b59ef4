import { setTimeout as sleep } from 'node:timers/promises';
import { waitAtMost } from '../../../base/waiting.js';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;
const CATCH_UP_PATIENCE_MS = 400;

/** Lists again when a server announces a change: at once, and then ever more slowly for as long as it keeps on. */
export class Relister {
  private isStale = false;
  private isRunning = false;
  private listing: Promise<void> = Promise.resolve();
  private pause = new AbortController();

  /** `list` must not reject. */
  constructor(private readonly list: () => Promise<void>) {}

  announce(): void {
    this.isStale = true;
    if (!this.isRunning) void this.run();
  }

  /** A call that changed the list should be followed by a request that has the new one. */
  async catchUp(): Promise<void> {
    const current = async () => {
      await this.listing;
      if (!this.isStale) return;
      this.pause.abort();
      await sleep(0);
      await this.listing;
    };
    if (this.isRunning) await waitAtMost(CATCH_UP_PATIENCE_MS, current());
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    for (let pauseMs = FIRST_PAUSE_MS; this.isStale; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      this.isStale = false;
      this.pause = new AbortController();
      await (this.listing = this.list());
      await sleep(pauseMs, undefined, { signal: this.pause.signal, ref: false }).catch(() => {});
    }
    this.isRunning = false;
  }
}
