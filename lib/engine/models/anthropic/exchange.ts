// One request and its streamed reply, with a limit on every wait.
import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import { APIConnectionError, APIError } from '@anthropic-ai/sdk/core/error';
import type { Stream } from '@anthropic-ai/sdk/core/streaming';
import type { MessageCreateParamsStreaming } from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import { codeOf } from '../../../text/errors.js';
import * as failures from '../failures.js';
import { httpFetch } from '../http-fetch.js';
import type { Reply, StreamOptions } from '../model.js';
import { ReplyBuilder } from './reply.js';

// Several times what the longest allowed reply takes as events.
const LARGEST_REPLY_MB = 32;
// Reading on to the end of the stream lets the connection be used again.
const CLOSING_GRACE_MS = 250;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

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

// The API's shape, then those of common gateways.
const ErrorDetail = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);

export interface Connection extends failures.Endpoint {
  apiKey: string;
  stallTimeoutMs: number;
}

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
      .post<Stream<unknown>>('/v1/messages', { body, stream: true, signal: watch.signal })
      .withResponse();
    for await (const event of response.body ? events : []) {
      watch.signal.throwIfAborted();
      if (reply.isFinished) continue;
      reply.add(event);
      if (reply.isFinished) watch.closeSoon();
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
export function clientFor({ apiKey, address }: Connection, onData: (bytes: number) => void): BaseAnthropic {
  // The SDK adds the headers in this variable, which may be another program's credentials, unless they are unset.
  const foreign = (process.env.ANTHROPIC_CUSTOM_HEADERS ?? '').split('\n').map((line) => line.replace(/:.*/s, ''));
  const unset = Object.fromEntries(foreign.map((name) => [name.trim(), undefined]));
  return new BaseAnthropic({
    apiKey,
    baseURL: address,
    // The SDK sends the key as a bearer token, which older gateways do not read.
    defaultHeaders: { ...unset, 'x-api-key': apiKey },
    fetch: httpFetch(onData),
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    streamIdleTimeout: null,
    logLevel: 'off',
    openTelemetry: false,
  });
}

/** Its signal aborts with the caller's, on silence, and on a reply without end. */
export function watchOver(connection: Connection, callerSignal: AbortSignal) {
  const { stallTimeoutMs } = connection;
  const controller = new AbortController();
  const abort = () => controller.abort(callerSignal.reason);
  const stall = setTimeout(() => controller.abort(failures.stallError(connection, stallTimeoutMs)), stallTimeoutMs);
  let grace: NodeJS.Timeout | undefined;
  let received = 0;
  callerSignal.addEventListener('abort', abort);
  return {
    signal: controller.signal,
    onData: (bytes: number) => {
      stall.refresh();
      received += bytes;
      if (received > LARGEST_REPLY_MB * 1e6) controller.abort(failures.oversizeError(connection, LARGEST_REPLY_MB));
    },
    closeSoon: () => void (grace = setTimeout(abort, CLOSING_GRACE_MS)),
    stop: () => {
      clearTimeout(stall);
      clearTimeout(grace);
      callerSignal.removeEventListener('abort', abort);
    },
  };
}

export function explain(error: unknown, connection: Connection): unknown {
  if (error instanceof APIConnectionError || codeOf(error)) return failures.connectionError(error, connection);
  if (error instanceof SyntaxError || error instanceof z.ZodError) return failures.unreadableError(connection, error);
  if (!(error instanceof APIError)) return error;
  const { status, type, headers, error: body } = error as APIError;
  const detail = ErrorDetail.safeParse(body).data?.replaceAll(connection.apiKey, '[redacted]');
  const refusal = { status: status ?? STATUS_OF_TYPE.get(type ?? '') ?? 500, detail, headers, cause: error };
  return failures.refusalError(refusal, connection);
}

/** Whether the API refused to take back its own thinking, as it does when the key or an earlier message has changed. */
export function isThinkingRefusal(error: unknown): boolean {
  const cause = error instanceof Error ? error.cause : undefined;
  return cause instanceof APIError && cause.status === 400 && /signature|thinking\W+block/i.test(cause.message);
}
