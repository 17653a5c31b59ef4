import { setTimeout as sleep } from 'node:timers/promises';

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
