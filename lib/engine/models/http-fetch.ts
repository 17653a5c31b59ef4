// The part of `fetch` that a model client needs, on node:http. Node's own compiles a WebAssembly parser, which costs
// about 10 MB, and takes more processor time for a long stream. This one never follows a redirect.
import type { IncomingMessage } from 'node:http';

// Long enough to spare a TLS handshake after a test run or an approval.
const KEEP_ALIVE = { keepAlive: true, timeout: 60_000 };
const BODILESS_STATUSES = new Set([204, 205, 304]);

const transports = new Map<string, ReturnType<typeof loadTransport>>();

async function loadTransport(protocol: string) {
  const { request, Agent } = protocol === 'https:' ? await import('node:https') : await import('node:http');
  return { request, agent: new Agent(KEEP_ALIVE) };
}

interface HttpRequest {
  method?: string;
  headers: Record<string, string>;
  body?: unknown;
  signal?: AbortSignal;
}

export interface HttpReply {
  status: number;
  headers: Pick<Headers, 'get'>;
  body: AsyncIterable<Buffer>;
}

async function send(url: URL, { body, ...options }: HttpRequest): Promise<IncomingMessage> {
  const transport = transports.get(url.protocol) ?? loadTransport(url.protocol);
  transports.set(url.protocol, transport);
  const { request, agent } = await transport;
  return new Promise((resolve, reject) => {
    request(url, { ...options, agent }, resolve)
      .on('error', reject)
      .end(body);
  });
}

/** `onData` hears of every sign of life from the server, with its size in bytes. Request bodies must be strings. */
export async function httpRequest(url: URL, request: HttpRequest, onData: (bytes: number) => void): Promise<HttpReply> {
  const incoming = await send(url, request);
  onData(0);
  const get = (name: string) => incoming.headers[name]?.toString() ?? null;
  return { status: incoming.statusCode ?? 0, headers: { get }, body: metered(incoming, onData) };
}

/** The same for a library that wants `fetch`. */
export function httpFetch(onData: (bytes: number) => void): typeof fetch {
  return async (input, { method, headers, body, signal } = {}) => {
    const url = new URL(input instanceof Object && 'url' in input ? input.url : input);
    const plainHeaders = Object.fromEntries(new Headers(headers));
    const incoming = await send(url, { method, headers: plainHeaders, body, signal: signal ?? undefined });
    onData(0);
    const status = incoming.statusCode ?? 0;
    const init = { status, headers: incoming.headers as Record<string, string> };
    if (!BODILESS_STATUSES.has(status)) return new Response(metered(incoming, onData), init);
    incoming.resume();
    return new Response(null, init);
  };
}

async function* metered(chunks: AsyncIterable<Buffer>, onData: (bytes: number) => void): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    onData(chunk.length);
    yield chunk;
  }
}
