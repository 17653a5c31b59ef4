import { ModelError, type Reply, type StreamOptions } from '../model.js';
import { pause } from '../../../base/waiting.js';
import { formatDuration, MINUTE_MS, SECOND_MS } from '../../../base/duration.js';
import { LONGEST_WAIT_MS } from './server-error.js';

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 16_000;

/** Tries again after `transient` errors, and announces each try with a `retry` event. */
export async function withRetries(send: () => Promise<Reply>, maxRetries: number, options: StreamOptions) {
  for (let retry = 1; ; retry++) {
    try {
      return await send();
    } catch (error) {
      options.signal.throwIfAborted();
      if (!(error instanceof ModelError) || error.kind !== 'transient') throw error;
      const { problem, details } = error;
      const { retryAfterMs = 0 } = details;
      if (retryAfterMs > LONGEST_WAIT_MS)
        throw new ModelError('transient', problem, { ...details, advice: `Try again in ${roundedUp(retryAfterMs)}.` });
      if (retry > maxRetries) throw error;
      const delay = Math.max(retryAfterMs, backOff(retry));
      options.onEvent({ type: 'retry', reason: `${problem} Retry ${retry} of ${maxRetries} in ${roundedUp(delay)}.` });
      await pause(delay, options.signal);
    }
  }
}

function backOff(retry: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (retry - 1), LONGEST_DELAY_MS) * (1 - Math.random() / 4);
}

function roundedUp(ms: number): string {
  const unit = ms < 2 * MINUTE_MS ? SECOND_MS : MINUTE_MS;
  return formatDuration(Math.ceil(ms / unit) * unit);
}
