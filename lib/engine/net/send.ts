// Every HTTP request that we make leaves through here, directly or by the user's proxy. None follows a redirect.
import type { Agent, IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { type Proxies, proxyFor } from '../../config/proxies.js';
import { codeOf } from '../../base/errors.js';

// Node gives each address but the last 250 ms, which a slow link misses.
export const HANDSHAKE = { autoSelectFamilyAttemptTimeout: 2000 };
// Long enough to spare a TLS handshake after a test run or an approval.
const KEEP_ALIVE = { keepAlive: true, timeout: 60_000 };
const PROXY_LOGIN_NEEDED = 407;

export interface Outgoing extends Omit<RequestOptions, 'agent'> {
  proxies: Proxies;
  body?: string | Uint8Array;
  /** On a connection of its own, which is closed afterwards. */
  isAlone?: boolean;
}

/** The request got no further than the proxy. The message is a whole sentence, without the proxy's password. */
export class ProxyError extends Error {
  constructor(
    message: string,
    readonly isTransient: boolean,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const ignore = () => {};
const pools = new Map<string, Promise<Agent>>();

/** Resolves once the reply's headers are in. */
export async function send(url: URL, outgoing: Outgoing): Promise<IncomingMessage> {
  const { proxies, body, isAlone, ...options } = outgoing;
  const proxy = proxyAt(proxyFor(url, proxies), url);
  const { request } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const agent = await (isAlone ? makeAgent(url, proxy, {}) : poolFor(url, proxy));
  options.signal?.throwIfAborted();

  return new Promise((resolve, reject) => {
    let isAnswered = false;
    const sent = request(url, { ...HANDSHAKE, ...options, agent });
    const fail = (error: unknown) => {
      isAnswered = true;
      reject(error);
    };
    // A request that waits for its proxy has no socket yet, and would not notice.
    const abort = () => fail(options.signal?.reason);
    options.signal?.addEventListener('abort', abort);
    // An abort that meets a whole but unread reply fails the socket after Node has taken its own listener off.
    sent.on('socket', (socket) => socket.off('error', ignore).on('error', ignore));
    sent.on('proxyConnect', ({ statusCode = 200 }: { statusCode?: number }) => {
      if (proxy && statusCode !== 200) fail(refusedBy(proxy, url, statusCode));
    });
    sent.on('response', (incoming) => {
      if (proxy && incoming.statusCode === PROXY_LOGIN_NEEDED) fail(refusedBy(proxy, url, PROXY_LOGIN_NEEDED));
      if (isAnswered) return void incoming.destroy();
      isAnswered = true;
      resolve(incoming);
    });
    sent.on('error', (error) => {
      if (isAnswered) return;
      isAnswered = true;
      // The server had closed this kept connection, as llama.cpp does after each stream, so it never read the request.
      if (sent.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? '')) resolve(send(url, outgoing));
      else reject(proxy && !sent.socket ? unreachable(proxy, url, error) : error);
    });
    sent.on('close', () => {
      options.signal?.removeEventListener('abort', abort);
      if (!isAnswered) fail(new Error('closed without an answer'));
    });
    sent.end(body);
  });
}

function poolFor(url: URL, proxy: URL | undefined): Promise<Agent> {
  const key = `${url.protocol} ${proxy?.href}`;
  const pool = pools.get(key) ?? makeAgent(url, proxy, KEEP_ALIVE);
  pools.set(key, pool);
  return pool;
}

async function makeAgent(url: URL, proxy: URL | undefined, pooling: Partial<typeof KEEP_ALIVE>): Promise<Agent> {
  const options = { ...HANDSHAKE, ...pooling };
  const isSecure = url.protocol === 'https:';
  if (!proxy) return new (isSecure ? await import('node:https') : await import('node:http')).Agent(options);
  if (isSecure) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
}

const variableFor = (url: URL) => (url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');

export function proxyAt(address: string | undefined, url: URL): URL | undefined {
  if (address === undefined) return undefined;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new ProxyError(`${variableFor(url)} is not an http or https URL, and no other kind of proxy works.`, false);
}

export function refusedBy(proxy: URL, url: URL, status: number): ProxyError {
  const message =
    status === PROXY_LOGIN_NEEDED
      ? `The proxy ${proxy.host} wants a login (407). Write it in ${variableFor(url)}, as http://USER:PASSWORD@HOST.`
      : `The proxy ${proxy.host} did not connect to ${url.host} (${status}). Check ${variableFor(url)} and NO_PROXY.`;
  return new ProxyError(message, status >= 500);
}

export function unreachable(proxy: URL, url: URL, cause: Error): ProxyError {
  const message = `Cannot reach the proxy ${proxy.host} (${codeOf(cause) ?? cause.message}). Check ${variableFor(url)}.`;
  return new ProxyError(message, true, { cause });
}
