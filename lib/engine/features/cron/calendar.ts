// The only module that loads croner.
import { Cron } from 'croner';
import { HOUR_MS, MINUTE_MS } from '../../../base/duration.js';
import type { Job, Schedule } from './store.js';

const LONGEST_CLOCK_CHANGE_MS = 2 * HOUR_MS;

/** The first run after `now`, or null. An interval keeps the beat of `previous`. Throws for a bad expression. */
export function nextRun(schedule: Schedule, now: number, zone: string | undefined, previous = now): number | null {
  if (schedule.kind === 'once') return schedule.run_at > now ? schedule.run_at : null;
  if (schedule.kind === 'interval') {
    const period = schedule.ms ?? schedule.minutes * MINUTE_MS;
    return previous + (Math.floor((now - previous) / period) + 1) * period;
  }
  const cron = new Cron(schedule.expr, { timezone: zone });
  // In the second pass through a repeated hour, a time of day can resolve to the first pass, which is over.
  for (let from = now; from <= now + LONGEST_CLOCK_CHANGE_MS; from += MINUTE_MS) {
    const next = cron.nextRun(new Date(from))?.getTime() ?? null;
    if (next === null || next > now) return next;
  }
  return null;
}

/** Sets when the job runs next. Whatever it has missed is passed over. */
export function plan(job: Job, now: number, zone: string | undefined, previous?: number): void {
  const { times, completed } = job.repeat;
  job.next_run_at = times !== null && completed >= times ? null : nextRun(job.schedule, now, zone, previous);
  job.planned = { at: now, zone };
}

/** The moment at which clocks in the zone show `YYYY-MM-DDTHH:MM:SS`. */
export function momentOf(wallTime: string, zone: string | undefined): number {
  if (!zone) return new Date(wallTime).getTime();
  return new Cron(wallTime, { timezone: zone }).nextRun(new Date(0))?.getTime() ?? 0;
}
