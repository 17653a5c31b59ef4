import { formatDuration } from '../../../base/duration.js';
import type { StandingCard } from '../../../protocol/shapes.js';
import type { Standing } from '../../store/sessions/standing.js';
import type { WorkerHost, Worker } from './worker.js';

const NOTE = '[A heartbeat that the user set. If nothing has changed since the last one, say so in one line.]';

/** Only the next beat has a time, so however many are missed, one is sent. */
export class HeartbeatWorker implements Worker {
  dueAt: number | undefined;

  constructor(private readonly host: WorkerHost) {}

  get card(): StandingCard | undefined {
    const { heartbeat } = this.host.work;
    if (!heartbeat) return undefined;
    const progress = `every ${formatDuration(heartbeat.interval_ms)}`;
    return { kind: 'heartbeat', state: 'active', text: heartbeat.prompt, progress, next_at: this.dueAt };
  }

  /** Sets or resumes it, with a whole interval to go. */
  begin(heartbeat: NonNullable<Standing['heartbeat']>): void {
    this.host.work.heartbeat = { ...heartbeat, paused: undefined };
    this.dueAt = this.host.now() + heartbeat.interval_ms;
  }

  /** Also after each beat, or one that outlasts its interval would never leave the session idle. */
  startClock(): void {
    const { heartbeat } = this.host.work;
    if (heartbeat) this.dueAt ??= this.host.now() + heartbeat.interval_ms;
  }

  step(): void {
    const { heartbeat } = this.host.work;
    if (!heartbeat) return;
    this.dueAt = undefined;
    this.host.inject('heartbeat', `${heartbeat.prompt}\n\n${NOTE}`, `Heartbeat: ${heartbeat.prompt}`);
  }
}
