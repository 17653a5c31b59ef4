import { setTimeout as sleep } from 'node:timers/promises';

/** Rejects with the signal's own reason, as `Model.stream` must; Node's timers wrap it in an AbortError. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}
