// Waits that end: on a signal, or when their time is up.
import { setTimeout as sleep } from 'node:timers/promises';
import { Countdown } from './countdown.js';

/** Stops waiting for work that does not heed the signal itself, `graceMs` after the abort. */
export function abortable<Value>(work: Promise<Value>, signal: AbortSignal, graceMs = 0): Promise<Value> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const giveUp = () => {
      timer = setTimeout(
        () => reject(new Error('Interrupted before it finished; it may have had an effect.')),
        graceMs,
      );
    };
    if (signal.aborted) giveUp();
    else signal.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    });
  });
}

/** Rejects with the signal's own reason, as `Model.stream` must; Node's timers wrap it in an AbortError. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}

export class TimedOut extends Error {
  constructor(ms: number) {
    super(`it took more than ${ms / 1000} s`);
  }
}

/** Like `AbortSignal.timeout`, but a pause of this process does not count. */
export function timeLimit(ms: number): AbortSignal {
  const limit = new AbortController();
  new Countdown(ms, () => limit.abort(new TimedOut(ms))).unref();
  return limit.signal;
}

/**
 * The signal that `work` gets follows `signal`, and also aborts, with `reason` or a TimedOut, when the time is up.
 */
export async function withTimeLimit<Value>(
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Value>,
  reason?: Error,
): Promise<Value> {
  const limit = new AbortController();
  const follow = () => limit.abort(signal.reason);
  const timer = new Countdown(ms, () => limit.abort(reason ?? new TimedOut(ms)));
  if (signal.aborted) follow();
  else signal.addEventListener('abort', follow);
  try {
    return await work(limit.signal);
  } finally {
    timer.cancel();
    signal.removeEventListener('abort', follow);
  }
}

/** Waits for the work to settle, but for no longer than this. The work goes on, and its failure is not reported. */
export async function waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
  const settled = work.catch(() => {});
  if (ms <= 0) return;
  let timer: Countdown | undefined;
  await Promise.race([settled, new Promise<void>((resolve) => (timer = new Countdown(ms, resolve)))]);
  timer?.cancel();
}
