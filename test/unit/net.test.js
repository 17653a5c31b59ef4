import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { proxiesIn, proxyFor } from '#lib/config/proxies.js';
import { send } from '#lib/engine/net/send.js';
import { behindTls, certificateFor, listenOnLoopback, startProxy } from '../support/proxy.js';

const get = async (url, options) => text(await send(new URL(url), { proxies: {}, ...options }));
const echoing = () => createServer(({ headers, url }, response) => response.end(headers.host + url));

t.test('the variables are read as curl reads them', async (t) => {
  const via = (url, env) => proxyFor(new URL(url), proxiesIn(env));
  t.equal(via('https://a.test', { HTTPS_PROXY: 'proxy:3128' }), 'http://proxy:3128');
  t.equal(via('https://a.test', { https_proxy: 'http://one', HTTPS_PROXY: 'http://other' }), 'http://one');
  t.equal(via('https://a.test', { https_proxy: '', HTTPS_PROXY: ' http://other ' }), 'http://other');
  t.equal(via('http://a.test', { HTTPS_PROXY: 'http://one' }), undefined);
  t.equal(via('http://a.test', { HTTP_PROXY: 'http://one' }), 'http://one');
  for (const [url, NO_PROXY, isDirect] of [
    ['https://localhost', '', true],
    ['https://127.8.0.1', '', true],
    ['https://[::1]:8080', '', true],
    ['https://a.test', '*', true],
    ['https://api.corp.test', 'other, CORP.test', true],
    ['https://corp.test', '.corp.test', true],
    ['https://api.corp.test.', '*.corp.test', true],
    ['https://notcorp.test', 'corp.test,,', false],
    ['https://a.test', 'a.test:443', true],
    ['https://a.test:8443', 'a.test:443', false],
    ['https://10.1.2.3', '10.0.0.0/8', true],
    ['https://11.1.2.3', '10.0.0.0/8,10.0.0.0/99,2.3', false],
    ['https://[fd00::1]', 'fd00::/8', true],
  ])
    t.equal(via(url, { HTTPS_PROXY: 'proxy', NO_PROXY }) === undefined, isDirect, `${url} with ${NO_PROXY}`);
});

t.test('a proxy carries plain and secure requests, with its login', async (t) => {
  const port = await listenOnLoopback(t, echoing());
  const certificate = certificateFor(t, 'secure.test');
  const hosts = { 'plain.test': port, 'secure.test': await behindTls(t, `http://127.0.0.1:${port}`, certificate) };
  const proxy = await startProxy(t, hosts, { login: 'me:p@ss' });
  const through = (address) => ({ proxies: { http: address, https: address }, ca: certificate.cert });
  const known = through(proxy.url.replace('//', '//me:p%40ss@'));
  t.equal(await get('http://plain.test/a?b', known), 'plain.test/a?b');
  t.equal(await get('https://secure.test/a', known), 'secure.test/a');
  t.equal(await get('https://secure.test/b', known), 'secure.test/b');
  t.same(proxy.seen, ['GET http://plain.test/a?b', 'CONNECT secure.test:443'], 'a tunnel is kept');

  for (const url of ['http://plain.test', 'https://secure.test'])
    await t.rejects(get(url, through(proxy.url)), { message: /wants a login \(407\)/, isTransient: false });
  await t.rejects(get('https://other.test', known), {
    message: /^The proxy 127\S+ did not connect to other.test \(403/,
  });
  await t.rejects(get('https://secure.test', through('socks5://127.0.0.1:1')), /HTTPS_PROXY is not an http or https/);
});

t.test('a proxy that is gone or silent', async (t) => {
  const gone = createTcpServer();
  const https = `http://me:secret@127.0.0.1:${await listenOnLoopback(t, gone)}`;
  const stop = new AbortController();
  gone.once('connection', () => stop.abort(new Error('stop')));
  await t.rejects(get('https://a.test', { proxies: { https }, signal: stop.signal }), { message: 'stop' });
  gone.close();
  await t.rejects(get('https://a.test', { proxies: { https } }), {
    message: /^Cannot reach the proxy 127.0.0.1:\d+ \(ECONNREFUSED\)\. Check HTTPS_PROXY\.$/,
  });
});

t.test('a kept connection that the server closed is replaced at once', async (t) => {
  const used = new WeakSet();
  const server = createServer(({ socket }, response) =>
    used.has(socket) ? socket.destroy() : used.add(socket) && response.end('ok'),
  );
  const url = `http://127.0.0.1:${await listenOnLoopback(t, server)}`;
  for (let round = 0; round < 3; round++) t.equal(await get(url, { method: 'POST', body: '{}' }), 'ok');
  const rude = createServer(({ socket }) => socket.destroy());
  await t.rejects(get(`http://127.0.0.1:${await listenOnLoopback(t, rude)}`), { code: 'ECONNRESET' });
});

t.test('an abort that meets a whole but unread reply costs only that request', async (t) => {
  const url = `http://127.0.0.1:${await listenOnLoopback(t, echoing())}/`;
  const stop = new AbortController();
  const incoming = await send(new URL(url), { proxies: {}, signal: stop.signal });
  for await (const _ of incoming) stop.abort();
  t.match(await get(url), '127.0.0.1');
});

t.test('a connection that breaks beyond the proxy is not blamed on it', async (t) => {
  const rude = createServer(({ socket }) => socket.destroy());
  const proxy = await startProxy(t, { 'rude.test': await listenOnLoopback(t, rude) });
  await t.rejects(get('http://rude.test', { proxies: { http: proxy.url } }), { code: 'ECONNRESET' });
});
