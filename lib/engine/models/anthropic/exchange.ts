// One request and its streamed reply, with a limit on every wait.
import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import { APIConnectionError, APIError } from '@anthropic-ai/sdk/core/error';
import type { Stream } from '@anthropic-ai/sdk/core/streaming';
import type { MessageCreateParamsStreaming } from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import { codeOf } from '../../../text/errors.js';
import { type Connection, detailOf, LONGEST_TIMER_MS, watchOver } from '../connection.js';
import * as failures from '../failures.js';
import { httpFetch } from '../http-fetch.js';
import type { Reply, StreamOptions } from '../model.js';
import { ReplyBuilder } from './reply.js';

// Reading on to the end of the stream lets the connection be used again.
const CLOSING_GRACE_MS = 250;
const FAST_BETA = { 'anthropic-beta': 'fast-mode-2026-02-01' };

/** An error inside a stream has a type but no status. */
const STATUS_OF_TYPE = new Map([
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
  ['timeout_error', 504],
  ['overloaded_error', 529],
]);

export async function exchange(
  body: MessageCreateParamsStreaming,
  connection: Connection,
  options: StreamOptions,
): Promise<Reply> {
  options.signal.throwIfAborted();
  const watch = watchOver(connection, options.signal);
  const reply = new ReplyBuilder((event) => options.onEvent(event));
  try {
    const { data: events, response } = await clientFor(connection, watch.onData)
      .post<Stream<unknown>>('/v1/messages', {
        body,
        headers: body.speed ? FAST_BETA : {},
        stream: true,
        signal: watch.signal,
      })
      .withResponse();
    for await (const event of response.body ? events : []) {
      watch.signal.throwIfAborted();
      if (reply.isFinished) continue;
      reply.add(event);
      if (reply.isFinished) watch.closeIn(CLOSING_GRACE_MS);
    }
    // The SDK ends the stream silently on an abort and on an early close.
    const isStream = reply.hasStarted || response.headers.get('content-type')?.includes('event-stream');
    if (!isStream) throw failures.notAnApiError(response.status, response.headers, connection);
    if (!reply.isFinished) throw failures.brokenOffError(connection);
  } catch (error) {
    options.signal.throwIfAborted();
    if (!reply.isFinished) throw watch.signal.aborted ? watch.signal.reason : explain(error, connection);
  } finally {
    watch.stop();
  }
  options.signal.throwIfAborted();
  return reply.build(connection.modelId);
}

/** The base client leaves the SDK's other APIs, two thirds of its code, out of the bundle. */
export function clientFor({ apiKey, address, headers }: Connection, onData: (bytes: number) => void): BaseAnthropic {
  // The SDK adds the headers in this variable, which may be another program's credentials, unless they are unset.
  const foreign = (process.env.ANTHROPIC_CUSTOM_HEADERS ?? '').split('\n').map((line) => line.replace(/:.*/s, ''));
  const unset = Object.fromEntries(foreign.map((name) => [name.trim(), undefined]));
  return new BaseAnthropic({
    // Given none, the SDK would look for Anthropic's key, whoever the provider is.
    apiKey: apiKey ?? 'none',
    authToken: null,
    baseURL: address,
    // The SDK sends the key as a bearer token, which older gateways do not read.
    defaultHeaders: { ...unset, 'x-api-key': apiKey ?? 'none', ...headers },
    fetch: httpFetch(onData),
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    streamIdleTimeout: null,
    logLevel: 'off',
    openTelemetry: false,
  });
}

export function explain(error: unknown, connection: Connection): unknown {
  if (error instanceof APIConnectionError || codeOf(error)) return failures.connectionError(error, connection);
  if (error instanceof SyntaxError || error instanceof z.ZodError) return failures.unreadableError(connection, error);
  if (!(error instanceof APIError)) return error;
  const { status, type, headers, error: body } = error as APIError;
  const detail = detailOf(body, connection);
  const refusal = { status: status ?? STATUS_OF_TYPE.get(type ?? '') ?? 500, detail, headers, cause: error };
  return failures.refusalError(refusal, connection);
}

/** Whether the API refused to take back its own thinking, as it does when the key or an earlier message has changed. */
export function isThinkingRefusal(error: unknown): boolean {
  const cause = error instanceof Error ? error.cause : undefined;
  return cause instanceof APIError && cause.status === 400 && /signature|thinking\W+block/i.test(cause.message);
}
