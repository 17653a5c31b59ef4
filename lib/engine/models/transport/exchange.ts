// One request to a model's endpoint, by whichever SDK. Every way in which it can fail leaves here as a `ModelError`.
import * as z from 'zod';
import { jsonIn } from '../../../base/json.js';
import type { Connection } from './connection.js';
import * as failures from './failures.js';
import { ModelError } from '../model.js';
import { errorIn } from './server-error.js';
import { isAwsStream, type KeptAnswer, Wire } from './wire.js';

/** Reading on to the end of the stream lets the connection be used again. */
export const CLOSING_GRACE_MS = 250;

/** An error that came as an event of the stream. Anthropic's SDK throws one of the same shape. */
export class ErrorEvent extends Error {
  constructor(readonly error: unknown) {
    super('The stream reported an error');
  }
}

class Unfinished extends Error {}

/** If the key is refused in one header, it is tried in the next, and the one that works is kept. */
export async function exchange<Result>(
  connection: Connection,
  signal: AbortSignal,
  run: (wire: Wire) => Promise<Result>,
): Promise<Result> {
  const [usual, other] = connection.keyHeaders;
  try {
    return await attempt(connection, usual, signal, run);
  } catch (refusal) {
    if (!other || !(refusal instanceof ModelError) || !missesKey(refusal)) throw refusal;
    const result = await attempt(connection, other, signal, run);
    connection.keyHeaders = connection.keyHeaders.toSorted((name) => (name === other ? -1 : 0));
    return result;
  }
}

/** Amazon's API Gateway says no more than "Forbidden" to a request without `x-api-key`. */
const missesKey = ({ kind, details }: ModelError) =>
  kind === 'auth' || (kind === 'rejected' && /x-api-key|^Forbidden$/.test(details.detail ?? ''));

async function attempt<Result>(
  connection: Connection,
  keyHeader: string | undefined,
  signal: AbortSignal,
  run: (wire: Wire) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const wire = new Wire(connection, connection.headersWith(keyHeader), signal);
  try {
    const result = await run(wire);
    signal.throwIfAborted();
    return result;
  } catch (error) {
    signal.throwIfAborted();
    throw wire.signal.aborted ? wire.signal.reason : explain(error, wire, connection);
  } finally {
    wire.release();
  }
}

/** Resolves only with the reply finished. Once it is, a failure of the connection no longer counts. */
export async function readEvents<Event>(
  wire: Wire,
  events: AsyncIterable<Event>,
  reply: { readonly isFinished: boolean },
  take: (event: Event) => void,
): Promise<void> {
  try {
    for await (const event of events) {
      wire.signal.throwIfAborted();
      take(event);
    }
  } catch (error) {
    if (!reply.isFinished) throw error;
  }
  // A stream can end silently, on an abort and on an early close.
  if (!reply.isFinished) throw new Unfinished();
}

function explain(error: unknown, { answer, failure }: Wire, connection: Connection): unknown {
  if (error instanceof ModelError) return error;
  if (answer && answer.status >= 300) return failures.refusalError(connection, answer, errorIn(bodyOf(answer)));
  if (failure) return failures.connectionError(connection, failure);
  if (!answer) return error;
  if (error instanceof SyntaxError || error instanceof z.ZodError) return failures.unreadableError(connection, error);
  if (error instanceof Error && 'error' in error)
    return failures.refusalError(connection, answer, errorIn(error.error));
  if (isAwsStream(answer)) return failures.brokenOffError(connection, error);
  if (!(error instanceof Unfinished)) return error;

  const body = bodyOf(answer);
  const isStream = answer.headers['content-type']?.includes('event-stream');
  // Some servers refuse with status 200.
  if (typeof body === 'object' && errorIn(body).message)
    return failures.refusalError(connection, answer, errorIn(body));
  if (isStream || (typeof body === 'string' && /^data:/m.test(body))) return failures.brokenOffError(connection);
  return failures.notAnApiError(connection, answer);
}

/** JSON, or else text. A web page holds no words worth showing. */
function bodyOf({ start, headers }: KeptAnswer): unknown {
  const text = Buffer.concat(start).toString();
  return jsonIn(text) ?? (headers['content-type']?.includes('html') || /^\s*</.test(text) ? undefined : text);
}
