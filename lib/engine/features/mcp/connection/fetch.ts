// Node's own `fetch` takes no certificates or proxy, and sets no limit on a reply.
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { resolve } from 'node:path';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { expandTilde } from '../../../../base/paths.js';
import { codeOf, messageOf } from '../../../../base/errors.js';
import { isRecord, jsonIn } from '../../../../base/json.js';
import { ProxyError, send } from '../../../net/send.js';
import { MAX_MESSAGE_BYTES, NotDelivered, TOO_LARGE, Unreached } from '../failures.js';
import type { ServerContext } from '../entry.js';

const BODILESS_STATUSES = new Set([204, 205, 304]);
const REPEATABLE = /^(initialize|ping|server\/discover|notifications\/.+|.+\/list)$/;

/** The entry's headers, client certificate and `ssl_verify: false` apply to the server's own origin alone. */
export function fetchFor(
  { entry, config }: Pick<ServerContext, 'entry' | 'config'>,
  lifetime: AbortSignal,
  onTooLarge?: () => void,
): FetchLike {
  const read = (path: string | undefined) => path && readFileSync(resolve(config.home.root, expandTilde(path)));
  const ca = typeof entry.ssl_verify === 'string' ? read(entry.ssl_verify) : undefined;
  const cert = read(entry.client_cert);
  const ownTls = { ca, cert, key: read(entry.client_key) ?? cert, rejectUnauthorized: entry.ssl_verify !== false };
  const { origin } = new URL(entry.url ?? '');

  return async (address, init = {}) => {
    const url = new URL(address);
    const isOwn = url.origin === origin;
    const body = init.body instanceof URLSearchParams ? init.body.toString() : (init.body as string | undefined);
    const signal = init.signal ?? lifetime;
    const hasEffect = init.method === 'POST' && !isRepeatable(body);
    const explain = (error: unknown) => (signal.aborted ? error : explainFailure(error, url, hasEffect));
    const incoming = await send(url, {
      method: init.method,
      headers: {
        'user-agent': `hermes-tui/${PACKAGE_VERSION}`,
        ...(isOwn && Object.fromEntries(new Headers(entry.headers))),
        ...Object.fromEntries(new Headers(init.headers)),
      },
      body,
      signal,
      proxies: config.proxies,
      // A kept connection that had gone stale looks just like one that broke after the request was read, and `send`
      // then tries again. On a new connection it never does.
      isAlone: hasEffect,
      ...(isOwn ? ownTls : { ca }),
    }).catch((error: unknown) => Promise.reject(explain(error)));

    const head = { status: incoming.statusCode ?? 0, headers: incoming.headers as Record<string, string> };
    if (BODILESS_STATUSES.has(head.status) || incoming.headers['content-length'] === '0') {
      incoming.resume();
      return new Response(null, head);
    }
    return new Response(bodyOf(incoming, explain, onTooLarge), head);
  };
}

function isRepeatable(body = ''): boolean {
  const message = jsonIn(body);
  return isRecord(message) && typeof message.method === 'string' && REPEATABLE.test(message.method);
}

function explainFailure(cause: unknown, { host }: URL, hasEffect: boolean): Error {
  const code = codeOf(cause instanceof ProxyError ? cause.cause : cause) ?? '';
  const doubt = hasEffect && /ECONNRESET|EPIPE/.test(code) ? ' The request may have had an effect.' : '';
  if (cause instanceof ProxyError) return new Unreached(cause.message + doubt, { cause });
  if (/CERT|SIGNATURE/.test(code)) {
    return new Unreached(`TLS with ${host} failed (${code}); check ssl_verify and client_cert in config.yaml.`);
  }
  if (code === 'ECONNREFUSED') return new NotDelivered(`Nothing listens at ${host}; check that the server is running.`);
  return new Unreached(`The connection to ${host} failed (${code || messageOf(cause)}).${doubt}`, { cause });
}

function bodyOf(incoming: IncomingMessage, explain: (error: unknown) => unknown, onTooLarge?: () => void) {
  const isStream = incoming.headers['content-type']?.includes('text/event-stream');
  const chunks: AsyncIterator<Buffer, undefined> = incoming[Symbol.asyncIterator]();
  let size = 0;
  return new ReadableStream<Uint8Array>({
    async pull(stream) {
      const { value: chunk } = await chunks.next().catch((error: unknown) => Promise.reject(explain(error)));
      if (!chunk) return stream.close();
      const endsEvent = isStream && (chunk.includes('\n\n') || chunk.includes('\r\n\r\n'));
      size = endsEvent ? 0 : size + chunk.length;
      if (size <= MAX_MESSAGE_BYTES) return stream.enqueue(chunk);
      incoming.destroy();
      // The SDK takes a broken stream for one that may yet resume, and would leave its call waiting.
      onTooLarge?.();
      throw new Unreached(TOO_LARGE);
    },
    cancel: () => void incoming.destroy(),
  });
}
