import { join } from 'node:path';
import t from 'tap';
import { AWS_KEYS, frame, NO_METADATA, startBedrock, startVertex } from '../support/clouds.js';
import { openSession } from '../support/engine.js';
import { call, fail, think } from '../support/model-server.js';
import { run } from '../support/program.js';
import { behindTls, certificateFor, startProxy } from '../support/proxy.js';
import { writeFiles } from '../support/scratch.js';
import { makeWorld } from '../support/world.js';

const CLAUDE = 'us.anthropic.claude-sonnet-4-6-v1:0';
const INVOKE = `/model/${CLAUDE}/invoke-with-response-stream`;
const USER = { AWS_ACCESS_KEY_ID: 'AKIDDUMMY', AWS_SECRET_ACCESS_KEY: AWS_KEYS.AKIDDUMMY };
const look = [think('Hm.'), call('read_file', { path: 'a.txt' })];

/** The clouds' real names lead, through a proxy of the test's own, to the stand-in and nowhere else. */
async function onCloud(t, start, hosts, config, env) {
  const world = await makeWorld(t, { files: { 'a.txt': 'A' }, home: { 'config.yaml': config } });
  const cloud = await start(t, world.model);
  const certificate = certificateFor(t, ...hosts);
  const port = await behindTls(t, cloud.url, certificate);
  const proxy = await startProxy(t, Object.fromEntries(hosts.map((host) => [host, port])));
  Object.assign(world.env, NO_METADATA, { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: certificate.certFile }, env);
  return { world, cloud, model: world.model };
}

function onBedrock(t, env) {
  const hosts = ['bedrock-runtime', 'sts'].map((service) => `${service}.eu-west-1.amazonaws.com`);
  const config = `model: {provider: bedrock, default: "${CLAUDE}"}\nbedrock: {region: eu-west-1}`;
  return onCloud(t, startBedrock, hosts, config, env);
}

async function onVertex(t, model) {
  const hosts = ['aiplatform.googleapis.com', 'tokens.test'];
  const made = await onCloud(t, startVertex, hosts, `model: {provider: vertex, default: "${model}"}`);
  // As Windows saves it.
  writeFiles(made.world.root, { 'account.json': `\ufeff${made.cloud.account('https://tokens.test/token')}\r\n` });
  made.world.env.VERTEX_CREDENTIALS_PATH = join(made.world.root, 'account.json');
  return made;
}

t.test('Claude on Bedrock: signed requests, a call, and damaged streams', async (t) => {
  const { world, cloud, model } = await onBedrock(t);
  writeFiles(world.hermesHome, {
    '.env': Object.entries(USER)
      .map((pair) => pair.join('='))
      .join('\n'),
  });
  const session = await openSession(t, world);
  model.add(look, 'Seen.');
  t.match(await session.turn('look'), { text: 'Seen.' });
  t.same(cloud.seen, Array(2).fill(`AKIDDUMMY eu-west-1 bedrock ${INVOKE}`));
  t.match(model.requests[0], { thinking: { type: 'adaptive' } });
  t.match(await session.command('/usage'), /Cost +\$/);

  cloud.damage.push(
    (frames) => [frames[0], frame('exception', 'throttlingException', { message: 'Slow down' })],
    (frames) => [frames[0], frames[1].subarray(0, 30)],
  );
  model.add('Lost.', 'Lost.', 'Whole.', fail(400, 'The provided model identifier is invalid.'));
  t.match(await session.turn('again'), { text: 'Whole.' });
  await session.turn('once more');
  t.match(session.notices(), [/Slow down/, /lost mid-reply/, /model identifier is invalid/]);
});

t.test("a profile's role is assumed through the proxy, once", async (t) => {
  const { world, cloud, model } = await onBedrock(t, { AWS_PROFILE: 'work' });
  writeFiles(world.env.HOME, {
    '.aws/config': '[profile work]\nrole_arn = arn:aws:iam::1:role/r\nsource_profile = base\n',
    '.aws/credentials': `[base]\naws_access_key_id = AKIDDUMMY\naws_secret_access_key = ${AWS_KEYS.AKIDDUMMY}\n`,
  });
  model.add(look, 'Seen.');
  t.match(await run(world, ['-z', 'look']), { code: 0, stdout: 'Seen.' });
  t.same(cloud.seen, ['AKIDDUMMY eu-west-1 sts /', ...Array(2).fill(`AKIDROLE eu-west-1 bedrock ${INVOKE}`)]);
});

t.test('a Bedrock API key outranks the chain, and other models need one', async (t) => {
  const { world, cloud, model } = await onBedrock(t);
  const other = ['-z', 'go', '-m', 'openai.gpt-oss-120b-1:0'];
  t.match(await run(world, ['-z', 'go']), { code: 2, stderr: /AWS gave no credentials.*AWS_PROFILE/ });
  t.match(await run(world, ['doctor']), { code: 2, stdout: /FAIL +Credentials +AWS gave no credentials/ });
  Object.assign(world.env, USER);
  t.match(await run(world, other), { code: 2, stderr: /set AWS_BEARER_TOKEN_BEDROCK/ });
  world.env.AWS_BEARER_TOKEN_BEDROCK = 'dummy-bearer';
  model.add('Claude.', 'Other.');
  t.match(await run(world, ['-z', 'go']), { code: 0, stdout: 'Claude.' });
  t.match(await run(world, other), { code: 0, stdout: 'Other.' });
  t.same(cloud.seen, [`Bearer dummy-bearer ${INVOKE}`, 'Bearer dummy-bearer /openai/v1/chat/completions']);
});

t.test('the first run takes the AWS login that is there, and asks only for the model', async (t) => {
  const world = await makeWorld(t, {
    replies: ['In.'],
    env: { ANTHROPIC_API_KEY: undefined, ...NO_METADATA, ...USER },
  });
  world.env.BEDROCK_BASE_URL = (await startBedrock(t, world.model)).url;
  const session = await openSession(t, world);
  for (const answer of ['Amazon Bedrock', CLAUDE]) {
    const { prompt_id } = await session.next('clarify.request');
    await session.request('clarify.respond', { prompt_id, answer });
  }
  t.match(await session.turn('go'), { text: 'In.' });
});

t.test('Vertex: one token serves Claude and Gemini, and is renewed when refused', async (t) => {
  const { world, cloud, model } = await onVertex(t, 'claude-sonnet-4-5@20250929');
  const session = await openSession(t, world);
  model.add(look, 'Seen.', 'Gemini.');
  t.match(await session.turn('look'), { text: 'Seen.' });
  cloud.revoke();
  await session.command('/model gemini-3.8-flash');
  t.match(await session.turn('again'), { text: 'Gemini.' });
  const place = 'projects/own-project/locations/global';
  t.same(cloud.seen, [
    ...Array(2).fill(
      `Bearer dummy-token-1 /v1/${place}/publishers/anthropic/models/claude-sonnet-4-5@20250929:streamRawPredict`,
    ),
    ...[1, 2].map((n) => `Bearer dummy-token-${n} /v1beta1/${place}/endpoints/openapi/chat/completions`),
  ]);
  t.same([model.requests[2].model, session.notices()], ['google/gemini-3.8-flash', []]);
});

t.test("Google's missing or wrong credentials are named", async (t) => {
  const { world } = await onVertex(t, 'claude-sonnet-4-6');
  t.match(await run(world, ['doctor']), { stdout: /ok +Credentials +your login/ });
  writeFiles(world.root, { 'account.json': 'SECRET TEXT' });
  t.match(await run(world, ['-z', 'go']), { code: 2, stderr: /account.json is not a file of Google credentials/ });
  delete world.env.VERTEX_CREDENTIALS_PATH;
  t.match(await run(world, ['-z', 'go']), { code: 2, stderr: /default credentials.*gcloud auth application-default/ });
});
