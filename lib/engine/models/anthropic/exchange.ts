// One request and its streamed reply, with a limit on every wait. The SDK decodes the stream and types the errors. Its
// client is left out, since that loads Node's `fetch` classes, which would hold up the first reply.
import { APIConnectionError, APIError } from '@anthropic-ai/sdk/core/error';
import { Stream } from '@anthropic-ai/sdk/core/streaming';
import type { MessageCreateParamsStreaming } from '@anthropic-ai/sdk/resources/messages';
import { VERSION } from '@anthropic-ai/sdk/version';
import * as z from 'zod';
import { codeOf } from '../../../text/errors.js';
import { jsonIn } from '../../../text/json.js';
import { CLOSING_GRACE_MS, type Connection, detailOf, readReply, type Watch } from '../connection.js';
import * as failures from '../failures.js';
import { type HttpReply, httpRequest } from '../http-fetch.js';
import type { Reply, StreamOptions } from '../model.js';
import { ReplyBuilder } from './reply.js';

// A test holds this to what the SDK's client sends.
const API_VERSION = '2026-10-21';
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
  const reply = new ReplyBuilder((event) => options.onEvent(event));
  const read = async (watch: Watch) => {
    const response = await post(body, connection, watch);
    for await (const { event, data } of Stream.rawEvents(response as unknown as Response)) {
      watch.signal.throwIfAborted();
      if (reply.isFinished || event === null || event === 'ping') continue;
      if (event === 'error') throw streamError(data);
      if (data) reply.add(JSON.parse(data));
      if (reply.isFinished) watch.closeIn(CLOSING_GRACE_MS);
    }
    return response;
  };
  await readReply(connection, options.signal, { reply, read, explain });
  return reply.build(connection.modelId);
}

async function post(body: MessageCreateParamsStreaming, connection: Connection, watch: Watch): Promise<HttpReply> {
  const key = connection.apiKey ?? 'none';
  const headers = {
    accept: 'application/json',
    'content-type': 'application/json',
    'user-agent': `Anthropic/JS ${VERSION}`,
    'anthropic-version': API_VERSION,
    authorization: `Bearer ${key}`,
    // Older gateways do not read a bearer token.
    'x-api-key': key,
    ...connection.headers,
    ...(body.speed && FAST_BETA),
  };
  const request = { method: 'POST', headers, body: JSON.stringify(body), signal: watch.signal };
  const response = await httpRequest(new URL(`${connection.address}/v1/messages`), request, watch.onData).catch(
    (cause: Error) => Promise.reject(new APIConnectionError({ cause })),
  );
  if (response.status >= 200 && response.status < 300) return response;
  const pieces: Buffer[] = [];
  try {
    for await (const piece of response.body) pieces.push(piece);
  } catch {
    // The status says enough.
  }
  const text = Buffer.concat(pieces).toString();
  throw APIError.generate(response.status, jsonIn(text) as object | undefined, text, response.headers as Headers);
}

function streamError(data: string): APIError {
  const body = jsonIn(data) as { error?: { type?: APIError['type'] } } | undefined;
  return new APIError(undefined, body, data, undefined, body?.error?.type);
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
