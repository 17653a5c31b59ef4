// A forward proxy on loopback, and TLS for the servers behind it. Their names exist only inside the proxy, so a request
// that arrives has gone through it.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { scratch } from './scratch.js';

/** Listens on loopback until the test ends, and resolves with the port. */
export async function listenOnLoopback(t, server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

function splice(one, other) {
  one.on('error', () => other.destroy()).pipe(other);
  other.on('error', () => one.destroy()).pipe(one);
}

/** `hosts` maps a name to a loopback port; any other is refused. `seen` lists what was asked for. */
export async function startProxy(t, hosts, { login } = {}) {
  const seen = [];
  const refusalOf = ({ headers }, name) => {
    if (login && headers['proxy-authorization'] !== `Basic ${btoa(login)}`) return 407;
    return hosts[name] ? undefined : 403;
  };
  const server = createServer((incoming, response) => {
    const { method, url, headers } = incoming;
    const { hostname, pathname, search } = new URL(url);
    seen.push(`${method} ${url}`);
    const refusal = refusalOf(incoming, hostname);
    if (refusal) return void response.writeHead(refusal).end();
    const onward = forward({ host: '127.0.0.1', port: hosts[hostname], method, path: pathname + search, headers });
    onward.on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  server.on('connect', (incoming, socket) => {
    const [name] = incoming.url.split(':');
    seen.push(`CONNECT ${incoming.url}`);
    const refusal = refusalOf(incoming, name);
    if (refusal) return void socket.end(`HTTP/1.1 ${refusal} Refused\r\n\r\n`);
    socket.write('HTTP/1.1 200 Connected\r\n\r\n');
    splice(socket, connect(hosts[name], '127.0.0.1'));
  });
  return { url: `http://127.0.0.1:${await listenOnLoopback(t, server)}`, seen };
}

/** A certificate for these names. A program trusts it through `NODE_EXTRA_CA_CERTS: certFile`. */
export function certificateFor(t, ...names) {
  const [keyFile, certFile] = ['key.pem', 'cert.pem'].map((name) => join(scratch(t), name));
  const subject = ['-subj', '/CN=test', '-addext', `subjectAltName=${names.map((name) => `DNS:${name}`).join()}`];
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', keyFile];
  execFileSync('openssl', ['req', '-x509', ...key, ...subject, '-out', certFile], { stdio: 'ignore' });
  return { certFile, key: readFileSync(keyFile), cert: readFileSync(certFile) };
}

/** Puts TLS before the plain server at `url`, and resolves with the port. */
export function behindTls(t, url, { key, cert }) {
  const server = createTlsServer({ key, cert }, (socket) => splice(socket, connect(new URL(url).port, '127.0.0.1')));
  return listenOnLoopback(t, server);
}
