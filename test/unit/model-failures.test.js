import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import t from 'tap';
import { ModelError } from '#lib/engine/models/model.js';
import { withRetries } from '#lib/engine/models/transport/retry.js';
import { KEY, connect, user } from '../support/model-client.js';
import { cut, endEarly, fail, halfCall, rawEvent, say, streamError } from '../support/model-server.js';
import { scratch } from '../support/scratch.js';

const HTML = { 'content-type': 'text/html' };
const SSE = { 'content-type': 'text/event-stream' };

async function failsWith(t, asking, kind, message) {
  const error = await asking.catch((thrown) => thrown);
  t.ok(error instanceof ModelError && !/[\n\x1b]/.test(error.message), 'one line', { error });
  t.match({ kind: error.kind, message: error.message }, { kind, message }, error.message);
}

async function listen(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  return server.address().port;
}

t.test('each failure has its kind, its cause and its fix', async (t) => {
  const { server, ask } = await connect(t);
  for (const [reply, kind, message] of [
    [fail(401, `bad key ${KEY}`), 'auth', /refused the API key \(401\): bad key \[redacted\]/],
    [fail(403, 'This API key has been disabled'), 'auth', /refused the API key/],
    [fail(403, 'Your API key does not have permission to use this'), 'rejected', /Access was denied/],
    [fail(403, '<html>Blocked</html>', HTML), 'rejected', /a web page \(403\).*ANTHROPIC_BASE_URL/],
    [fail(200, '<html>Sign in</html>', HTML), 'rejected', /a web page \(200\)/],
    [fail(204), 'rejected', /something else \(204\)/],
    [fail(502, '<html>\nBad gateway</html>', HTML), 'transient', /failed \(502\)\. Try again/],
    [fail(404, 'model: claude-sonnet-5-6'), 'rejected', /no model "claude-sonnet-5-6".* -m /],
    [fail(404, 'Not found'), 'rejected', /no model API at http:\/\/127.*ANTHROPIC_BASE_URL/],
    [fail(400, 'Your credit balance is too low.'), 'no_funds', /cannot pay.*too low\. Check its credit/],
    [fail(402), 'no_funds', /cannot pay/],
    [fail(429, 'You have reached your spend limit'), 'no_funds', /cannot pay/],
    [fail(429, 'This would exceed the rate limit; see billing'), 'transient', /rate limit/],
    [fail(400, 'prompt is too long: 3 tokens > 2 maximum'), 'too_long', /\/new/],
    [fail(413), 'too_long', /too long/],
    [fail(400, 'odd\n\x1b[2Jthing'), 'rejected', /refused \(400\): odd thing\./],
    [fail(529), 'transient', /overloaded \(529\)/],
    [['a', streamError('overloaded_error')], 'transient', /overloaded \(529\)/],
    [streamError('novel_error'), 'transient', /novel_error/],
    [streamError('invalid_request_error'), 'rejected', /refused/],
    [cut(), 'transient', /connection .* was lost/],
    [[halfCall('a', '{"x'), cut()], 'transient', /connection .* was lost/],
    [['a', endEarly()], 'transient', /connection .* was lost/],
    [fail(200, 'event: message_start\ndata: {"type\n\n', SSE), 'transient', /cannot be read/],
    [rawEvent({ type: 'content_block_delta', delta: {} }), 'transient', /cannot be read/],
    [say(Array(33).fill('x'.repeat(1e6))), 'rejected', /passed 32 MB/],
  ]) {
    // A refused key is tried in the other header too.
    server.add(...Array(kind === 'auth' ? 2 : 1).fill(reply));
    await failsWith(t, ask(), kind, message);
  }
});

t.test('a key or an address that cannot work', async (t) => {
  const askWith = async (options) => (await connect(t, [], options)).ask();
  await failsWith(t, askWith({ apiKey: 'wrong-key' }), 'auth', /refused the API key/);
  for (const apiKey of ['', 'two\nlines', 'curly“']) await failsWith(t, askWith({ apiKey }), 'auth', /no key has/);
  await failsWith(t, askWith({ baseUrl: 'localhost:80' }), 'rejected', /not an http or https URL/);

  const plain = createServer();
  const port = await listen(t, plain);
  await failsWith(t, askWith({ baseUrl: `https://127.0.0.1:${port}` }), 'rejected', /http or https/);
  const { ask } = await connect(t, [], { baseUrl: `http://me:secret@127.0.0.1:${port}` });
  await once(plain.close(), 'close');
  await failsWith(t, ask(), 'transient', `Cannot reach http://127.0.0.1:${port} (connection refused). Check`);
});

t.test('a certificate that nobody vouches for', async (t) => {
  const [keyFile, certFile] = ['key.pem', 'cert.pem'].map((name) => join(scratch(t), name));
  const make = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=test'];
  try {
    execFileSync('openssl', [...make, '-keyout', keyFile, '-out', certFile], { stdio: 'ignore' });
  } catch (error) {
    if (error.code === 'ENOENT') return t.pass('making one needs openssl', { skip: true });
    throw error;
  }
  const port = await listen(t, createTlsServer({ key: readFileSync(keyFile), cert: readFileSync(certFile) }));
  const { ask } = await connect(t, [], { baseUrl: `https://127.0.0.1:${port}` });
  await failsWith(t, ask(), 'rejected', /certificate .* not trusted.*NODE_EXTRA_CA_CERTS/);
});

t.test('one connection serves reply after reply', async (t) => {
  const sockets = new Set();
  const server = createServer((request, response) => {
    sockets.add(request.socket);
    response.writeHead(200, SSE).end('event: message_stop\ndata: {"type":"message_stop"}\n\n');
  });
  const { ask } = await connect(t, [], { baseUrl: `http://127.0.0.1:${await listen(t, server)}` });
  for (let round = 0; round < 3; round++) await ask();
  t.equal(sockets.size, 1);
});

async function retrying(t, replies, maxRetries) {
  const { server, stream } = await connect(t, replies);
  const events = [];
  const ask = (options = { signal: new AbortController().signal, onEvent: (event) => events.push(event) }) =>
    withRetries(() => stream({ messages: [user('hi')] }, options), maxRetries, options);
  return { server, events, ask };
}

t.test('passing failures are retried, visibly', async (t) => {
  const { ask, events } = await retrying(t, [['void', cut()], fail(529, '', { 'retry-after': '1.1' }), 'ok'], 3);
  t.same((await ask()).content, [{ type: 'text', text: 'ok' }]);
  t.match(events, [
    { text: 'void' },
    { type: 'retry', reason: /^The connection to \S+ was lost mid-reply\. Retry 1 of 3 in 1s\.$/ },
    { type: 'retry', reason: 'The model is overloaded (529). Retry 2 of 3 in 2s.' },
    { text: 'ok' },
  ]);
});

t.test('retries end', async (t) => {
  const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
  const replies = [fail(529), fail(529), fail(400), fail(429, '', { 'retry-after': inAnHour })];
  const { server, ask } = await retrying(t, replies, 1);
  await failsWith(t, ask(), 'transient', /overloaded/);
  await failsWith(t, ask(), 'rejected', /refused/);
  await failsWith(t, ask(), 'transient', 'The rate limit is reached (429). Try again in 1h.');
  t.equal(server.requests.length, 4);
});

t.test('the wait for a retry can be cancelled', async (t) => {
  const { ask } = await retrying(t, [fail(429, '', { 'retry-after': '60' })], 3);
  const controller = new AbortController();
  const reason = new Error('stop');
  const options = { signal: controller.signal, onEvent: () => setImmediate(() => controller.abort(reason)) };
  t.equal(await ask(options).catch((error) => error), reason);
});
