// Bedrock and Vertex on loopback. Each checks what its cloud would, and hands the request on to the scripted model.
import assert from 'node:assert/strict';
import { createHash, createHmac, createVerify, generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { listenOnLoopback } from './proxy.js';
import { DUMMY_KEY } from './world.js';

/** Without these the clouds' libraries would look for a machine's own credentials. */
export const NO_METADATA = { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' };
export const AWS_KEYS = { AKIDDUMMY: 'dummy-secret-of-the-user', AKIDROLE: 'dummy-secret-of-the-role' };

const VERSION = /\d{4}-\d\d-\d\d$/;

const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const hmac = (key, data) => createHmac('sha256', key).update(data).digest();
const json = (response, status, body) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/** A request that breaks an assertion fails the test. */
async function serve(t, handle) {
  const server = createServer(async (incoming, response) => {
    try {
      await handle(incoming, await text(incoming), response);
    } catch (error) {
      t.error(error);
      json(response, 400, { message: error.message });
    }
  });
  const port = await listenOnLoopback(t, server);
  return { url: `http://127.0.0.1:${port}`, port };
}

function relay(model, path, body) {
  const headers = { 'x-api-key': DUMMY_KEY, 'anthropic-version': '2023-06-01' };
  return fetch(model.url + path, { method: 'POST', headers, body: JSON.stringify(body) });
}

/** Signature Version 4, as AWS documents it. Gives "KEY REGION SERVICE". */
function signerOf({ method, url, headers }, body) {
  const form = /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/;
  const [, id, scope, signed, signature] = form.exec(headers.authorization);
  const names = signed.split(';');
  for (const name of ['host', 'x-amz-date']) assert.ok(names.includes(name), `${name} is signed`);
  const path = url.split('/').map(encodeURIComponent).join('/');
  const canonical = [method, path, '', ...names.map((name) => `${name}:${headers[name]}`), '', signed, sha256(body)];
  const toSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical.join('\n'))].join('\n');
  assert.equal(signature, hmac(scope.split('/').reduce(hmac, `AWS4${AWS_KEYS[id]}`), toSign).toString('hex'));
  return [id, ...scope.split('/').slice(1, 3)].join(' ');
}

const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
// Node 20.0 has no zlib.crc32, but a gzip trailer holds one.
const crc32 = (bytes) => uint32(gzipSync(bytes).subarray(-8).readUInt32LE());

/** One message of application/vnd.amazon.eventstream. */
export function frame(kind, type, payload) {
  const fields = { ':message-type': kind, [`:${kind}-type`]: type, ':content-type': 'application/json' };
  const headers = Buffer.concat(
    Object.entries(fields).flatMap(([name, value]) =>
      [[name.length], name, [7, 0, value.length], value].map((part) => Buffer.from(part)),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const lengths = Buffer.concat([uint32(16 + headers.length + body.length), uint32(headers.length)]);
  const message = Buffer.concat([lengths, crc32(lengths), headers, body]);
  return Buffer.concat([message, crc32(message)]);
}

/** It is also AWS's token service. Each function in `damage` changes the frames of one reply. */
export async function startBedrock(t, model) {
  const [seen, damage] = [[], []];
  const server = await serve(t, async (incoming, raw, response) => {
    const { url, headers } = incoming;
    const isSigned = headers.authorization?.startsWith('AWS4');
    seen.push(`${isSigned ? signerOf(incoming, raw) : headers.authorization} ${decodeURIComponent(url)}`);
    assert.equal(headers['x-api-key'], undefined);
    if (url === '/') {
      const expiry = `<Expiration>${new Date(Date.now() + 3_600_000).toISOString()}</Expiration>`;
      const keys = `<AccessKeyId>AKIDROLE</AccessKeyId><SecretAccessKey>${AWS_KEYS.AKIDROLE}</SecretAccessKey>`;
      const result = `<Credentials>${keys}<SessionToken>dummy-session</SessionToken>${expiry}</Credentials>`;
      return response.end(`<AssumeRoleResponse><AssumeRoleResult>${result}</AssumeRoleResult></AssumeRoleResponse>`);
    }
    if (url === '/openai/v1/chat/completions') return pass(await relay(model, url.slice(7), JSON.parse(raw)), response);
    const [, id] = /^\/model\/([^/]+)\/invoke-with-response-stream$/.exec(url);
    const { anthropic_version, ...body } = JSON.parse(raw);
    assert.match(anthropic_version, VERSION);
    assert.deepEqual([body.model, body.stream], [undefined, undefined]);
    const answer = await relay(model, '/v1/messages', { ...body, model: decodeURIComponent(id), stream: true });
    if (!answer.ok) return json(response, answer.status, { message: (await answer.json()).error.message });
    const frames = [...(await answer.text()).matchAll(/^data: (.*)$/gm)].map(([, event]) =>
      frame('event', 'chunk', { bytes: Buffer.from(event).toString('base64') }),
    );
    const bytes = Buffer.concat(damage.shift()?.(frames) ?? frames);
    response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
    for (let at = 0; at < bytes.length; at += 97) response.write(bytes.subarray(at, at + 97));
    return response.end();
  });
  return { ...server, seen, damage };
}

async function pass(answer, response) {
  response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(await answer.text());
}

/** It is also Google's token service, for the service account that `account(tokenAddress)` writes. */
export async function startVertex(t, model) {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const seen = [];
  let issued = 0;
  let valid;
  const server = await serve(t, async ({ url, headers }, raw, response) => {
    if (url === '/token') {
      const [, signed, signature] = /^(.*)\.(.*)$/.exec(new URLSearchParams(raw).get('assertion'));
      assert.ok(createVerify('RSA-SHA256').update(signed).verify(publicKey, signature, 'base64url'));
      assert.match(Buffer.from(signed.split('.')[1], 'base64url').toString(), /auth\/cloud-platform/);
      valid = `dummy-token-${++issued}`;
      return json(response, 200, { access_token: valid, expires_in: 3600, token_type: 'Bearer' });
    }
    seen.push(`${headers.authorization} ${decodeURIComponent(url)}`);
    assert.equal(headers['x-api-key'], undefined);
    if (headers.authorization !== `Bearer ${valid}`)
      return json(response, 401, [{ error: { code: 401, message: 'Invalid credentials', status: 'UNAUTHENTICATED' } }]);
    if (url.endsWith('/endpoints/openapi/chat/completions'))
      return pass(await relay(model, '/v1/chat/completions', JSON.parse(raw)), response);
    const [, id] = /^\/v1\/projects\/.+\/publishers\/anthropic\/models\/(.+):streamRawPredict$/.exec(url);
    const { anthropic_version, ...body } = JSON.parse(raw);
    assert.match(anthropic_version, VERSION);
    assert.equal(body.model, undefined);
    return pass(await relay(model, '/v1/messages', { ...body, model: id }), response);
  });
  const account = (token_uri) =>
    JSON.stringify({
      type: 'service_account',
      project_id: 'own-project',
      client_email: 'dummy@own-project.test',
      private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
      token_uri,
    });
  return { ...server, seen, account, revoke: () => (valid = undefined) };
}
