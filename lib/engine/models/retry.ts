import { type Model, ModelError } from './model.js';
import { pause } from './pause.js';

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 16_000;
/** Past this, the user is better off with an error than with a turn that seems to hang. */
const LONGEST_RETRY_AFTER_MS = 60_000;

/** Tries again after `transient` errors, and announces each try with a `retry` event. */
export function withRetries(model: Model, maxRetries: number): Model {
  return {
    id: model.id,
    contextWindow: model.contextWindow,
    async stream(request, options) {
      for (let retry = 1; ; retry++) {
        try {
          return await model.stream(request, options);
        } catch (error) {
          options.signal.throwIfAborted();
          if (!(error instanceof ModelError) || error.kind !== 'transient') throw error;
          const { retryAfterMs = 0 } = error.details;
          if (retryAfterMs > LONGEST_RETRY_AFTER_MS) {
            const message = `${causeOf(error)} Try again in ${inWords(retryAfterMs)}.`;
            throw new ModelError('transient', message, { retryAfterMs, cause: error });
          }
          if (retry > maxRetries) throw error;
          const delay = Math.max(retryAfterMs, backOff(retry));
          const reason = `${causeOf(error)} Retry ${retry} of ${maxRetries} in ${inWords(delay)}.`;
          options.onEvent({ type: 'retry', reason });
          await pause(delay, options.signal);
        }
      }
    },
  };
}

function backOff(retry: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (retry - 1), LONGEST_DELAY_MS) * (1 - Math.random() / 4);
}

/** The first sentence names the cause. The rest is advice, which can wait until the retries have run out. */
export function causeOf({ message }: ModelError): string {
  return /^.*?\.(?= )/.exec(message)?.[0] ?? message;
}

function inWords(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  if (seconds < 120) return `${seconds} s`;
  const minutes = Math.ceil(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.ceil(minutes / 60)} h`;
}
