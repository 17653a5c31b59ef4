// Finds out whether an endpoint takes a key: by its list of models, which is free, or else by one tiny request.
import { timeLimit } from '../../../base/waiting.js';
import { type Route, routeForKey } from '../../../config/providers/resolve-route.js';
import { messageOf } from '../../../base/errors.js';
import { Endpoint } from '../../models/endpoint.js';
import { listModels } from '../../models/list-models.js';
import { ModelError } from '../../models/model.js';
import { located } from './local-servers.js';

const PATIENCE_MS = 20_000;
// These come only after the key was checked: a model that is not there, no credit, a rate limit.
const PAST_THE_CHECK = [400, 402, 429];
export const NO_CHAT_MODEL = /embed|tts|whisper|transcribe|audio|realtime|image|dall-e|sora|moderation|rerank|guard/i;

export type Verdict = { outcome: 'taken' } | { outcome: 'refused' | 'unknown'; reason: string };

/** Rejects only when `signal` aborts. */
export async function tryKey(wanted: Route, key: string, signal: AbortSignal): Promise<Verdict> {
  const route = routeForKey(await located(wanted, signal), key);
  const patience = timeLimit(PATIENCE_MS);
  const limited = AbortSignal.any([signal, patience]);
  try {
    const models = await listedFor(route, key, limited);
    if (models && (await needsKeyToList(route, limited))) return { outcome: 'taken' };
    const model = models?.includes(route.apiModel) ? undefined : models?.find((name) => !NO_CHAT_MODEL.test(name));
    await greet(model ? { ...route, model, apiModel: model } : route, key, limited);
    return { outcome: 'taken' };
  } catch (error) {
    signal.throwIfAborted();
    if (patience.aborted) return { outcome: 'unknown', reason: `No answer came in ${PATIENCE_MS / 1000} s.` };
    if (isRefusal(error)) return { outcome: 'refused', reason: error.message };
    if (error instanceof ModelError && PAST_THE_CHECK.includes(error.details.status ?? 0)) return { outcome: 'taken' };
    return { outcome: 'unknown', reason: messageOf(error) };
  }
}

const isRefusal = (error: unknown): error is ModelError => error instanceof ModelError && error.kind === 'auth';

/** Undefined where there is no list, or none for a key that may only send requests. */
function listedFor(route: Route, key: string, signal: AbortSignal): Promise<string[] | undefined> {
  return listModels(route, key, signal).catch((error: unknown) => {
    if (isRefusal(error) && !/scope|permission/i.test(error.details.detail ?? '')) throw error;
    return undefined;
  });
}

/** A list that anyone may read, as OpenRouter's, says nothing of the key. */
function needsKeyToList(route: Route, signal: AbortSignal): Promise<boolean> {
  return listModels(route, undefined, signal).then(
    () => false,
    (error: unknown) => error instanceof ModelError && [400, 401, 403].includes(error.details.status ?? 0),
  );
}

/** Hangs up at the first word. */
async function greet(route: Route, key: string, signal: AbortSignal): Promise<void> {
  const heard = new AbortController();
  const request = { system: 'Be brief.', tools: [], messages: [{ role: 'user' as const, text: 'Say OK.' }] };
  try {
    await new Endpoint(route, key).stream(
      { ...request, contextWindow: 8000 },
      { signal: AbortSignal.any([signal, heard.signal]), onEvent: ({ type }) => type !== 'retry' && heard.abort() },
    );
  } catch (error) {
    if (!heard.signal.aborted) throw error;
  }
}
