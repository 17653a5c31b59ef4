// Scopes, issuers and refreshes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { configure, logIn, reaches, useTool } from '../support/mcp.js';
import { startGuarded } from '../support/oauth-server.js';
import { run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { makeWorld } from '../support/world.js';

t.jobs = 2;

async function setUp(t, habits, oauth) {
  const world = await makeWorld(t);
  const guarded = Object.assign(await startGuarded(t), habits);
  configure(world, { it: { url: guarded.url, oauth } });
  return { world, guarded, login: () => logIn(world, 'it'), check: () => run(world, ['mcp', 'test', 'it']) };
}

t.test('a call that needs a wider scope gets it at the next login, beside the old one', async (t) => {
  const { world, guarded, login } = await setUp(t, { scope: 'read', scopeOfCalls: 'write' });
  await login();
  t.match(guarded.registration, { application_type: 'native' });
  const session = await openSession(t, world);
  await reaches(session, { it: 'connected' });
  const whoami = () => useTool(world, session, 'it__whoami');
  t.match(await whoami(), /allow the scope "write": run "hermes-tui mcp login it"/);
  t.match(await session.command('/mcp'), /connected/);
  t.match(await login(), { code: 0, stdout: /asks for: read write\n/ });
  t.equal(await whoami(), 'you');

  Object.assign(guarded, { scopeOfCalls: 'admin', withheld: 'admin' });
  await whoami();
  await login();
  t.match(await whoami(), /"admin", which the last login asked for in vain/);
  guarded.answer = { code: '', error: 'invalid_scope' };
  t.match(await login(), { code: 2, stderr: /refused: invalid_scope/ });
  guarded.answer = {};
  await login();
  t.same(guarded.asked, ['read', 'read write', 'read write admin', 'read write admin', 'read']);
});

t.test('a challenge that only a later request meets is remembered', async (t) => {
  const { guarded, login, check } = await setUp(t, { scope: 'read', open: ['initialize', 'ping'] });
  guarded.metadata = { scopes_supported: ['read', 'offline_access'] };
  t.match(await check(), { stderr: /mcp login it/ });
  await login();
  t.same(guarded.asked, ['read offline_access']);
  t.match(await check(), { code: 0 });
});

for (const metadataAt of ['oauth-authorization-server', 'openid-configuration']) {
  t.test(`only the issuer's own answer is used, by ${metadataAt}`, async (t) => {
    const { guarded, login } = await setUp(t, { metadataAt });
    const { origin } = new URL(guarded.url);
    const promise = { authorization_response_iss_parameter_supported: true };
    const refused = [
      [promise, {}, /lacks the name \(iss\)/],
      [promise, { iss: `${origin}/` }, /came from .*\/, not from/],
      [{}, { iss: 'https://other.test' }, /came from https:..other.test/],
      [{}, { iss: 'https://other.test', code: '', error: 'Call this number' }, /^(?!.*Call this).*came from/],
      [{ issuer: 'https://other.test' }, {}, /calls itself https:..other.test.*oauth\.issuer/],
    ];
    for (const [metadata, answer, stderr] of refused) {
      Object.assign(guarded, { metadata, answer });
      t.match(await login(), { code: 2, stderr });
    }
    t.same(guarded.grants, [], 'no code was handed on');
    Object.assign(guarded, { metadata: promise, answer: { iss: origin } });
    t.match(await login(), { code: 0 });
  });
}

t.test('the user can vouch for an issuer, and name a client metadata document', async (t) => {
  const [issuer, client_metadata_url] = ['https://other.test', 'https://mine.test/client.json'];
  const metadata = { issuer, client_id_metadata_document_supported: true };
  const { guarded, login } = await setUp(t, { metadata, answer: { iss: issuer } }, { issuer, client_metadata_url });
  t.match(await login(), { code: 0 });
  t.same([guarded.clientId, guarded.registration], [client_metadata_url, undefined]);
});

t.test("the release's login is refreshed: once, not during an outage, and never elsewhere", async (t) => {
  const { world, guarded, check } = await setUp(t, { open: ['initialize'], isDown: true });
  const issuer = new URL(guarded.url).origin;
  const it = {
    url: guarded.url,
    redirect_uri: 'http://127.0.0.1:1/callback',
    client: { client_id: 'registered', issuer },
    tokens: { access_token: 'old', token_type: 'Bearer', refresh_token: guarded.refresh, issuer },
  };
  writeFiles(world.hermesHome, { 'tui/mcp-tokens.json': JSON.stringify({ version: 1, logins: { it } }) });
  t.match(await check(), { stderr: /login service .* answered HTTP 503; try again later/ });
  guarded.isDown = false;
  t.match(await check(), { code: 0 });
  t.same(guarded.grants, ['refresh_token'], 'though tools and prompts were refused together');
  t.match(readFileSync(join(world.hermesHome, 'tui/mcp-tokens.json'), 'utf8'), guarded.refresh);

  const successor = await startGuarded(t);
  Object.assign(guarded, { access: 'expired', service: new URL(successor.url).origin });
  t.match(await check(), { stderr: /mcp login it/ });
  t.same(successor.grants, []);
});
