import { setMaxListeners } from 'node:events';
import { RequestError } from '../../../protocol/errors.js';
import type { SessionWork, Work } from '../running-work.js';

interface ActivityEvents {
  onChange(): void;
  /** The session is free again, and whatever has waited may take it. */
  onFree(): void;
  /** It was stopped from the list of running work. */
  onStop(): void;
}

/** The one turn or command that has a session to itself, and the signal that interrupts it. */
export class Activity {
  private interrupted: Work | undefined;
  private interruption = newInterruption();

  constructor(
    private readonly work: SessionWork,
    private readonly lifetime: AbortSignal,
    private readonly events: ActivityEvents,
  ) {}

  get current(): Work | undefined {
    return this.work.list('turn')[0];
  }

  /** What has the session was interrupted, and is winding up. */
  get isStopping(): boolean {
    return this.interrupted !== undefined && this.interrupted === this.current;
  }

  /** Aborts at the next interrupt. */
  get untilInterrupted(): AbortSignal {
    return this.interruption.signal;
  }

  /** While the task runs the session shows as running, inputs queue behind it, and an interrupt ends it. */
  async occupy<Outcome>(title: string, task: (signal: AbortSignal) => Promise<Outcome>): Promise<Outcome> {
    if (this.current) throw new RequestError('session_busy', 'A turn is running; wait for it to end, or stop it.');
    const listing = this.work.add({ kind: 'turn', title }, () => this.events.onStop());
    try {
      const running = task(this.untilInterrupted);
      this.events.onChange();
      return await running;
    } finally {
      listing.end();
      this.events.onFree();
      if (!this.current) this.events.onChange();
    }
  }

  abort(): void {
    this.interrupted = this.current;
    this.interruption.abort();
    if (!this.lifetime.aborted) this.interruption = newInterruption();
  }
}

function newInterruption(): AbortController {
  const controller = new AbortController();
  // One listener for each call of a reply is no leak.
  setMaxListeners(0, controller.signal);
  return controller;
}
