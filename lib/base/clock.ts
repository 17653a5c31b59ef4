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
