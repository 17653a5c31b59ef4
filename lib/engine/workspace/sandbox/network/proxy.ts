// The sandbox's only way out. It never looks into a tunnel, and adds nothing to a request.
import { createServer, type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { codeOf, messageOf } from '../../../../base/errors.js';
import { proxyFor } from '../../../../config/proxies.js';
import { isLoopback } from '../../../net/destination.js';
import { proxyAt, refusedBy, unreachable } from '../../../net/send.js';
import { askProxy, dial, portOf, splice, tunnelThrough } from '../../../net/tunnel.js';
import { type Pass, Refusal } from './pass.js';

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|upgrade|expect)$/;
const LOGIN_NEEDED = 407;

/** Returns what takes the connections of one command. `inside` connects to the sandbox's own loopback. */
export function createProxy(pass: Pass, inside: (port: number) => Promise<Socket>): (socket: Socket) => void {
  const { signal, settings } = pass;

  /** A connection to the host, or else the user's proxy. */
  async function routeTo(url: URL): Promise<Socket | URL> {
    if (isLoopback(url)) return inside(portOf(url));
    const addresses = await pass.clear(url);
    return proxyAt(proxyFor(url, settings.proxies), url) ?? dial(addresses ?? [], portOf(url), signal);
  }

  function explain(error: unknown, url: URL | undefined): { status: number; text: string } {
    if (error instanceof Refusal) return { status: 403, text: error.message };
    if (!url) return { status: 400, text: "The sandbox's proxy takes CONNECT HOST:PORT, or a whole http URL." };
    const text = `The sandbox's proxy could not reach ${url.host}: ${codeOf(error) ?? messageOf(error)}`;
    pass.tell(text);
    return { status: 502, text };
  }

  async function tunnel({ url: target = '' }: IncomingMessage, client: Socket, early: Buffer): Promise<void> {
    let url: URL | undefined;
    try {
      if (!/^[^\s/@?#\\]+:\d+$/.test(target)) throw new Error('malformed');
      url = new URL(`${target.endsWith(':80') ? 'http' : 'https'}://${target}`);
      const route = await routeTo(url);
      const onward = route instanceof URL ? await tunnelThrough(route, url, signal) : route;
      client.write('HTTP/1.1 200 Connected\r\n\r\n');
      client.unshift(early);
      splice(client, onward, signal);
    } catch (error) {
      const { status, text } = explain(error, url);
      client.resume().end(`HTTP/1.1 ${status} Blocked by the sandbox\r\nConnection: close\r\n\r\n${text}\n`);
    }
  }

  async function forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url: target = '' } = incoming;
    const url = /^http:/i.test(target) && URL.canParse(target) ? new URL(target) : undefined;
    const fail = (error: unknown) => {
      if (response.headersSent || response.destroyed) return void response.destroy();
      const { status, text } = explain(error, url);
      response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(`${text}\n`);
    };
    try {
      if (!url) throw new Error('malformed');
      const route = await routeTo(url);
      // The host that was judged is the host that is asked.
      const headers = { ...endToEnd(incoming.headers), host: url.host };
      const path = url.pathname + url.search;
      const onward =
        route instanceof URL
          ? askProxy(route, { method, headers, path: url.origin + path })
          : request({ method, headers, path, createConnection: () => route });
      onward.on('error', (error) => fail(route instanceof URL ? unreachable(route, url, error) : error));
      onward.on('response', (answer) => {
        try {
          if (route instanceof URL && answer.statusCode === LOGIN_NEEDED) throw refusedBy(route, url, LOGIN_NEEDED);
          pipeline(answer, response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers)), () => {});
        } catch (error) {
          fail(error);
        }
      });
      response.on('close', () => onward.destroy());
      if (response.destroyed) onward.destroy();
      else incoming.pipe(onward);
    } catch (error) {
      fail(error);
    }
  }

  const server = createServer((incoming, response) => void forward(incoming, response));
  server.on(
    'connect',
    (incoming: IncomingMessage, client: Socket, early: Buffer) => void tunnel(incoming, client, early),
  );
  return (socket) => {
    const end = () => socket.destroy();
    signal.addEventListener('abort', end);
    socket.on('close', () => signal.removeEventListener('abort', end)).setNoDelay();
    socket.allowHalfOpen = true;
    server.emit('connection', socket);
  };
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}
