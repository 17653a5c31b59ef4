export class TimedOut extends Error {
  constructor(seconds: number) {
    super(`it took more than ${seconds} s`);
  }
}

/** The signal that `work` gets also aborts, with a TimedOut, when the time is up. */
export async function withDeadline<Value>(
  seconds: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  signal.throwIfAborted();
  const limit = new AbortController();
  const follow = () => limit.abort(signal.reason);
  const timer = setTimeout(() => limit.abort(new TimedOut(seconds)), seconds * 1000);
  signal.addEventListener('abort', follow);
  try {
    return await work(limit.signal);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', follow);
  }
}

/** Waits for the work to settle, but for no longer than this. The work goes on. */
export async function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  if (ms <= 0) return;
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work.catch(() => {}), new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}
