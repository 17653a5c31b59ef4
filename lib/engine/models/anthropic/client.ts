import { BaseAnthropic, type ClientOptions } from '@anthropic-ai/sdk/client';
import { Messages } from '@anthropic-ai/sdk/resources/messages/messages';
import type { Connection } from '../transport/connection.js';
import { LONGEST_TIMER_MS, type Wire } from '../transport/wire.js';

/** The SDK's Messages API for one request. The base client leaves its other APIs, two thirds of its code, unloaded. */
export async function messagesClient(connection: Connection, wire: Wire): Promise<Pick<Messages, 'create'>> {
  const { address, query, route } = connection;
  // The SDK adds the headers in this variable, which may be another program's credentials, unless they are unset.
  const foreign = (process.env.ANTHROPIC_CUSTOM_HEADERS ?? '').split('\n').map((line) => line.replace(/:.*/s, ''));
  const unset = Object.fromEntries(foreign.map((name) => [name.trim(), undefined]));
  const options = {
    defaultHeaders: { ...unset, authorization: null, ...wire.headers },
    baseURL: address,
    defaultQuery: query,
    fetch: wire.fetch,
    // Our own retries are visible, and our own time-out covers the stream.
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    streamIdleTimeout: null,
    logLevel: 'off',
    openTelemetry: false,
  } satisfies ClientOptions;
  const { cloud } = route;
  if (cloud?.kind === 'bedrock')
    return (await import('../clouds/bedrock.js')).bedrockMessages(connection, cloud, options);
  if (cloud?.kind === 'vertex') return (await import('../clouds/vertex.js')).vertexMessages(cloud, options);
  // Given no key, the SDK would look for Anthropic's, whoever the provider is. Ours is among the headers.
  return new Messages(new BaseAnthropic({ ...options, apiKey: 'unused' }));
}
