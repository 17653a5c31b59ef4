// The `openai` package, which makes the requests of both of OpenAI's APIs.
import { OpenAI } from 'openai/client';
import { _iterSSEMessages as serverSentEvents } from 'openai/core/streaming';
import { isRecord, jsonIn } from '../../../base/json.js';
import type { Connection } from '../transport/connection.js';
import { ErrorEvent } from '../transport/exchange.js';
import { LONGEST_TIMER_MS, type Wire } from '../transport/wire.js';

export const DONE = Symbol('[DONE]');

export function openAiClient({ address, query }: Connection, wire: Wire): OpenAI {
  // These replace the SDK's headers, which it fills from OPENAI_* variables whoever the provider is.
  const headers = {
    'content-type': 'application/json',
    'user-agent': `hermes-tui/${PACKAGE_VERSION}`,
    ...wire.headers,
  };
  return new OpenAI({
    apiKey: 'unused',
    baseURL: address,
    defaultQuery: query,
    fetch: (url, init) => wire.fetch(url, { ...init, headers }),
    // Our own retries are visible, and our own time-out covers the stream.
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    logLevel: 'off',
  });
}

/** The SDK's own stream hides `[DONE]`, which from some servers is the only sign of an end. */
export async function* eventsIn(response: Response): AsyncGenerator {
  for await (const { event, data } of serverSentEvents(response, new AbortController())) {
    if (event === 'error') throw new ErrorEvent(jsonIn(data) ?? data);
    if (!data.trim()) continue;
    const value: unknown = data.startsWith('[DONE]') ? DONE : JSON.parse(data);
    if (isRecord(value) && (value.error || value.type === 'error')) throw new ErrorEvent(value);
    yield value;
  }
}
