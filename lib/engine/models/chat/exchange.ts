// One request and its streamed reply.
import { OpenAI } from 'openai/client';
import { APIConnectionError, APIError } from 'openai/core/error';
import type { Stream } from 'openai/core/streaming';
import * as z from 'zod';
import { codeOf } from '../../../text/errors.js';
import { CLOSING_GRACE_MS, type Connection, detailOf, LONGEST_TIMER_MS, readReply, type Watch } from '../connection.js';
import * as failures from '../failures.js';
import { httpFetch } from '../http-fetch.js';
import type { Reply, StreamOptions } from '../model.js';
import { ReplyBuilder } from './reply.js';

// The usage follows the finish reason, in a chunk of its own.
const USAGE_GRACE_MS = 3000;

class Client extends OpenAI {
  /** The SDK keeps only a body's `error` field, which some servers do not have. */
  protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
    return new APIError(status, body, message, headers);
  }
}

export async function exchange(
  body: object,
  connection: Connection,
  origin: string,
  options: StreamOptions,
): Promise<Reply> {
  const reply = new ReplyBuilder((event) => options.onEvent(event));
  const read = async (watch: Watch) => {
    const { data: chunks, response } = await clientFor(connection, watch.onData)
      .post<Stream<unknown>>('/chat/completions', { body, stream: true, signal: watch.signal })
      .withResponse();
    for await (const chunk of response.body ? chunks : []) {
      watch.signal.throwIfAborted();
      reply.add(chunk);
      const grace = reply.hasUsage ? CLOSING_GRACE_MS : USAGE_GRACE_MS;
      watch.closeIn(reply.isFinished ? grace : undefined);
    }
    return response;
  };
  await readReply(connection, options.signal, { reply, read, explain });
  return reply.build(connection.modelId, origin);
}

function clientFor({ apiKey, address, headers: extra }: Connection, onData: (bytes: number) => void): Client {
  // These replace the SDK's headers, which it fills from OPENAI_* variables whoever the provider is.
  const headers = {
    'content-type': 'application/json',
    'user-agent': `hermes-tui/${PACKAGE_VERSION}`,
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    ...extra,
  };
  const send = httpFetch(onData);
  return new Client({
    apiKey: 'replaced',
    baseURL: address,
    fetch: (url, init) => send(url, { ...init, headers }),
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    logLevel: 'off',
  });
}

function explain(error: unknown, connection: Connection): unknown {
  if (error instanceof APIConnectionError) return failures.connectionError(error, connection);
  if (error instanceof SyntaxError || error instanceof z.ZodError) return failures.unreadableError(connection, error);
  if (!(error instanceof APIError)) return codeOf(error) ? failures.connectionError(error, connection) : error;
  const { status, code, type, headers, error: body } = error as APIError;
  // An error inside a stream has no status, but often one for a code.
  const stated = Number(code) >= 400 && Number(code) < 600 ? Number(code) : undefined;
  const implied = type === 'invalid_request_error' ? 400 : 500;
  const detail = detailOf(status ? body : { error: body }, connection);
  return failures.refusalError({ status: status ?? stated ?? implied, detail, headers, cause: error }, connection);
}
