// Plain connections, for what is not a request of our own.
import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { type ClientRequest, type IncomingMessage, request, type RequestOptions } from 'node:http';
import { request as requestOverTls } from 'node:https';
import { connect, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { HANDSHAKE, refusedBy, unreachable } from './send.js';

export const portOf = (url: URL) => Number(url.port) || (url.protocol === 'https:' ? 443 : 80);

/** To one of these addresses, and never to what a second look-up might give. */
export async function dial(addresses: LookupAddress[], port: number, signal: AbortSignal): Promise<Socket> {
  const socket = connect({
    ...HANDSHAKE,
    host: 'resolved',
    port,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_name, _options, found) => process.nextTick(found, null, addresses),
  });
  // It may fail before whoever takes it listens.
  socket.on('error', () => {});
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** A request to the user's proxy, with their login. */
export function askProxy(proxy: URL, { headers, ...options }: RequestOptions): ClientRequest {
  const login = Buffer.from(unescape(`${proxy.username}:${proxy.password}`)).toString('base64');
  return (proxy.protocol === 'https:' ? requestOverTls : request)(proxy.origin, {
    ...options,
    agent: false,
    // Node would take it from the Host header.
    ...(!/^[\d.]+$|^\[/.test(proxy.hostname) && { servername: proxy.hostname }),
    headers: Object.assign({}, headers, proxy.username && { 'proxy-authorization': `Basic ${login}` }),
  });
}

export async function tunnelThrough(proxy: URL, url: URL, signal: AbortSignal): Promise<Socket> {
  const path = `${url.hostname}:${portOf(url)}`;
  const asking = askProxy(proxy, { method: 'CONNECT', path, headers: { host: path }, signal });
  const answer = await once(asking.end(), 'connect').catch((error: Error) => {
    throw unreachable(proxy, url, error);
  });
  const [{ statusCode = 0 }, socket, early] = answer as [IncomingMessage, Socket, Buffer];
  if (statusCode !== 200) {
    socket.destroy();
    throw refusedBy(proxy, url, statusCode);
  }
  socket.unshift(early);
  return socket;
}

/** Joins two connections until both have ended, one has failed, or `signal` aborts. */
export function splice(one: Socket, other: Socket, signal: AbortSignal): void {
  const end = () => {
    signal.removeEventListener('abort', end);
    one.destroy();
    other.destroy();
  };
  signal.addEventListener('abort', end);
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.allowHalfOpen = true;
    from.on('error', end).on('close', () => (to.destroyed ? end() : to.destroySoon()));
    from.pipe(to);
  }
  if (signal.aborted || one.destroyed || other.destroyed) end();
}
