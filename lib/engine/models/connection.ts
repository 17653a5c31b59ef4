// What both adapters need to reach an endpoint, with a limit on every wait.
import * as z from 'zod';
import * as failures from './failures.js';
import { ModelError } from './model.js';

// Several times what the longest allowed reply takes as events.
const LARGEST_REPLY_MB = 32;
// Reading on to the end of the stream lets the connection be used again.
export const CLOSING_GRACE_MS = 250;
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface AdapterOptions {
  id: string;
  /** The name that the endpoint knows, where it differs. */
  apiModel?: string;
  /** Undefined for a server that needs none. */
  apiKey: string | undefined;
  baseUrl: string;
  addressSetting?: string;
  /** The well-known provider whose variety of the API is spoken there. */
  dialect?: string;
  headers?: Record<string, string>;
  extraBody?: Record<string, unknown>;
  contextWindow?: number;
  stallTimeoutMs: number;
}

export interface Connection extends failures.Endpoint {
  apiKey: string | undefined;
  headers: Record<string, string>;
  stallTimeoutMs: number;
}

/** `suffix` matches the end of the path that the client adds itself. */
export function connectionOf(options: AdapterOptions, suffix: RegExp): Connection {
  const { id, apiKey, baseUrl, stallTimeoutMs, addressSetting = 'ANTHROPIC_BASE_URL or model.base_url' } = options;
  if (apiKey !== undefined && !/^[!-~]+$/.test(apiKey)) {
    throw new ModelError('auth', 'The API key is empty, or holds a space or another character that no key has.');
  }
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new ModelError('rejected', `The model's address is not an http or https URL. Check ${addressSetting}.`);
  }
  const given = Object.entries(options.headers ?? {});
  const [unfit] = given.find(([name, value]) => !/^[\w-]+$/.test(name) || /[^ -~]/.test(value)) ?? [];
  if (unfit !== undefined) {
    throw new ModelError('rejected', `The header "${unfit}" holds a character that HTTP forbids. Check config.yaml.`);
  }
  const headers = Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), value]));
  const { origin, pathname } = new URL(baseUrl);
  const address = origin + pathname.replace(/\/*$/, '').replace(suffix, '');
  return { address, addressSetting, modelId: id, apiKey, headers, stallTimeoutMs };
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
    /** Undefined calls off an earlier one. */
    closeIn: (ms: number | undefined) => {
      clearTimeout(grace);
      if (ms !== undefined) grace = setTimeout(abort, ms);
    },
    stop: () => {
      clearTimeout(stall);
      clearTimeout(grace);
      callerSignal.removeEventListener('abort', abort);
    },
  };
}

export type Watch = ReturnType<typeof watchOver>;

interface Reading {
  reply: { readonly hasStarted: boolean; readonly isFinished: boolean };
  /** Sends the request, and feeds the stream to the reply. */
  read: (watch: Watch) => Promise<{ status: number; headers: Pick<Headers, 'get'> }>;
  explain: (error: unknown, connection: Connection) => unknown;
}

/** Resolves only with the reply finished. Once it is, a failure of the connection no longer counts. */
export async function readReply(
  connection: Connection,
  signal: AbortSignal,
  { reply, read, explain }: Reading,
): Promise<void> {
  signal.throwIfAborted();
  const watch = watchOver(connection, signal);
  try {
    const { status, headers } = await read(watch);
    // A stream can end silently, on an abort and on an early close.
    const isStream = reply.hasStarted || headers.get('content-type')?.includes('event-stream');
    if (!isStream) throw failures.notAnApiError(status, headers, connection);
    if (!reply.isFinished) throw failures.brokenOffError(connection);
  } catch (error) {
    signal.throwIfAborted();
    if (!reply.isFinished) throw watch.signal.aborted ? watch.signal.reason : explain(error, connection);
  } finally {
    watch.stop();
  }
  signal.throwIfAborted();
}

// OpenRouter passes on what its own provider said as `raw`.
const Explained = z
  .object({ message: z.string(), metadata: z.object({ raw: z.string() }).optional().catch(undefined) })
  .transform(({ message, metadata }) => (metadata ? `${message}: ${metadata.raw}` : message));
// The APIs' shape, then those of common gateways and local servers.
const ErrorDetail = z.union([
  z.object({ error: Explained }).transform(({ error }) => error),
  z.object({ error: z.string() }).transform(({ error }) => error),
  Explained,
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
]);

/** The server's explanation in the body of an error. */
export function detailOf(body: unknown, { apiKey }: Connection): string | undefined {
  const detail = ErrorDetail.safeParse(Array.isArray(body) ? body[0] : body).data;
  return apiKey ? detail?.replaceAll(apiKey, '[redacted]') : detail;
}
