import { buffer } from 'node:stream/consumers';
import { timeLimit } from '../../../base/waiting.js';
import type { Route } from '../../../config/providers/resolve-route.js';
import { type Outgoing, send } from '../../net/send.js';

const LARGEST_ANSWER = 1e6;

/** For the clouds' credential libraries, so that their requests too take the proxy, end in time and follow no redirect. */
export async function tokenRequest(route: Route, url: URL, request: Pick<Outgoing, 'method' | 'headers' | 'body'>) {
  const signal = timeLimit(route.stallTimeoutMs);
  const incoming = await send(url, { ...request, signal, proxies: route.proxies, isAlone: true });
  const body = await buffer(limited(incoming));
  const headers = Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]));
  return { status: incoming.statusCode ?? 0, headers, body };
}

async function* limited(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > LARGEST_ANSWER) throw new Error('The answer is too large to be a token');
    yield chunk;
  }
}
