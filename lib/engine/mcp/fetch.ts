// Node's own `fetch` takes no certificates, and sets no limit on a reply.
import { readFileSync } from 'node:fs';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { resolve } from 'node:path';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { expandTilde } from '../../config/home.js';
import { MAX_MESSAGE_BYTES, type Site, TOO_LARGE } from './site.js';

const BODILESS_STATUSES = new Set([204, 205, 304]);

/** The entry's headers, client certificate and `ssl_verify: false` apply to the server's own origin alone. */
export function fetchFor(
  { entry, config }: Pick<Site, 'entry' | 'config'>,
  lifetime: AbortSignal,
  onTooLarge?: () => void,
): FetchLike {
  const read = (path: string | undefined) => path && readFileSync(resolve(config.home.root, expandTilde(path)));
  const ca = typeof entry.ssl_verify === 'string' ? read(entry.ssl_verify) : undefined;
  const cert = read(entry.client_cert);
  const ownTls = { ca, cert, key: read(entry.client_key) ?? cert, rejectUnauthorized: entry.ssl_verify !== false };
  const { origin } = new URL(entry.url ?? '');

  return async (address, { method, headers, body, signal } = {}) => {
    const url = new URL(address);
    const isOwn = url.origin === origin;
    const options = {
      method,
      headers: {
        'user-agent': `hermes-tui/${PACKAGE_VERSION}`,
        ...(isOwn && Object.fromEntries(new Headers(entry.headers))),
        ...Object.fromEntries(new Headers(headers)),
      },
      signal: signal ?? lifetime,
      ...(isOwn ? ownTls : { ca }),
    };
    const request = url.protocol === 'https:' ? secureRequest : plainRequest;
    const incoming = await new Promise<IncomingMessage>((answered, failed) => {
      request(url, options, answered)
        .on('error', failed)
        .end(body instanceof URLSearchParams ? body.toString() : body);
    });
    const init = { status: incoming.statusCode ?? 0, headers: incoming.headers as Record<string, string> };
    if (!BODILESS_STATUSES.has(init.status)) return new Response(limited(incoming, onTooLarge), init);
    incoming.resume();
    return new Response(null, init);
  };
}

async function* limited(incoming: IncomingMessage, onTooLarge?: () => void): AsyncGenerator<Buffer> {
  const isStream = incoming.headers['content-type']?.includes('text/event-stream');
  let size = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    const endsEvent = isStream && (chunk.includes('\n\n') || chunk.includes('\r\n\r\n'));
    size = endsEvent ? 0 : size + chunk.length;
    if (size > MAX_MESSAGE_BYTES) {
      // The SDK takes a broken stream for one that may yet resume, and would leave its call waiting.
      onTooLarge?.();
      throw new Error(TOO_LARGE);
    }
    yield chunk;
  }
}
