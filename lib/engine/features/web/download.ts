// One GET, bounded in size and time. It sends no cookie and follows no redirect.
import type { LookupAddress } from 'node:dns';
import type { IncomingMessage, RequestOptions } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { withTimeLimit } from '../../../base/waiting.js';
import type { Proxies } from '../../../config/proxies.js';
import { codeOf, messageOf } from '../../../base/errors.js';
import { ProxyError, send } from '../../net/send.js';

const MAX_BYTES = 5_000_000;
const TIME_LIMIT_MS = 30_000;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const HEADERS = {
  'user-agent': 'hermes-tui',
  accept: 'text/markdown, text/html;q=0.9, application/json;q=0.8, text/*;q=0.8, */*;q=0.1',
  'accept-encoding': 'gzip, br',
};

export interface Download {
  status: number;
  redirect: string | undefined;
  contentType: string;
  body: Buffer;
  /** There was more than the limit. */
  isCut: boolean;
}

export interface DownloadOptions {
  signal: AbortSignal;
  proxies: Proxies;
  /** Connect to one of these, without looking the name up again. A proxy looks it up by itself. */
  addresses?: LookupAddress[];
  timeLimitMs?: number;
}

export async function download(url: URL, options: DownloadOptions): Promise<Download> {
  const { signal, timeLimitMs = TIME_LIMIT_MS } = options;
  signal.throwIfAborted();
  return withTimeLimit(timeLimitMs, signal, (limit) =>
    get(url, { ...options, signal: limit }).catch((cause: unknown) => {
      signal.throwIfAborted();
      if (limit.aborted) throw new Error(`${url.host} took more than ${timeLimitMs / 1000} s.`, { cause });
      if (cause instanceof ProxyError) throw cause;
      throw new Error(`The request to ${url.host} failed (${codeOf(cause) ?? messageOf(cause)}).`, { cause });
    }),
  );
}

async function get(url: URL, { signal, proxies, addresses }: DownloadOptions): Promise<Download> {
  const lookup = addresses && lookUpAs(addresses);
  // A pooled connection could lead to another address than those that were checked.
  const response = await send(url, { proxies, headers: HEADERS, signal, lookup, isAlone: true });
  try {
    const { statusCode: status = 0, headers } = response;
    const redirect = REDIRECTS.has(status) ? headers.location : undefined;
    const content = redirect ? { body: Buffer.alloc(0), isCut: false } : await readBounded(unpacked(response));
    // A body that ends with its connection looks whole when we are the ones who ended it.
    signal.throwIfAborted();
    return { status, redirect, contentType: headers['content-type'] ?? '', ...content };
  } finally {
    response.destroy();
  }
}

function lookUpAs(addresses: LookupAddress[]): RequestOptions['lookup'] {
  const [first] = addresses;
  return (_name, { all }, done) =>
    setImmediate(() => (all || !first ? done(null, addresses) : done(null, first.address, first.family)));
}

function unpacked(response: IncomingMessage): Readable {
  const encoding = response.headers['content-encoding']?.toLowerCase() ?? '';
  const unpacker = encoding === 'br' ? createBrotliDecompress() : /gzip|deflate/.test(encoding) && createUnzip();
  // An error reaches whoever reads the result.
  return unpacker ? pipeline(response, unpacker, () => {}) : response;
}

async function readBounded(stream: AsyncIterable<Buffer>): Promise<{ body: Buffer; isCut: boolean }> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_BYTES) break;
  }
  return { body: Buffer.concat(chunks, Math.min(size, MAX_BYTES)), isCut: size > MAX_BYTES };
}
