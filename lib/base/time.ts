/** As 2026-01-31 09:30, in the local zone or the given one. */
export function localTime(epochMs: number, timeZone?: string): string {
  if (timeZone) return new Date(epochMs).toLocaleString('sv', { timeZone }).slice(0, 16);
  // Intl takes tens of milliseconds to start, and is slow for thousands of rows.
  return new Date(epochMs - new Date(epochMs).getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
}

/** The time, as automation sees it. Tests hand in one that only they move. */
export interface Clock {
  now: () => number;
  /** Returns the way to cancel. The wait keeps no process alive. */
  after(ms: number, task: () => void | Promise<void>): () => void;
}

export const SYSTEM_CLOCK: Clock = {
  now: () => Date.now(),
  after(ms, task) {
    const timer = setTimeout(() => void task(), ms).unref();
    return () => clearTimeout(timer);
  },
};
