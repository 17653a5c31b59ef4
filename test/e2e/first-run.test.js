import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { fail, startModel } from '../support/model-server.js';
import { run } from '../support/program.js';
import { startProxy } from '../support/proxy.js';
import { launch } from '../support/terminal.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const NO_KEY = { ANTHROPIC_API_KEY: undefined };
const OWN_KEY = 'dummy-key-of-another-provider';

const stored = ({ hermesHome }, name) =>
  existsSync(join(hermesHome, name)) ? readFileSync(join(hermesHome, name), 'utf8') : '';

/** A session whose `reply` answers the next question, and resolves with that. */
async function answering(t, world, options) {
  const session = await openSession(t, world, options);
  const reply = async (answer) => {
    const question = await session.next('clarify.request');
    await session.request('clarify.respond', { prompt_id: question.prompt_id, answer });
    return question;
  };
  return { ...session, reply };
}

t.test('without a key the screen asks for one, masks it and saves it', async (t) => {
  const world = await makeWorld(t, { env: NO_KEY, replies: ['Hello.'] });
  const app = await launch(t, world);
  await app.sees('API key', 'try the demo');
  app.paste(`${DUMMY_KEY}\n`);
  await app.sees('•'.repeat(DUMMY_KEY.length));
  app.press('Enter');
  await app.seesNo('API key');
  await app.ask('hi');
  await app.sees('Hello.');
  const saved = join(world.hermesHome, '.env');
  t.match(readFileSync(saved, 'utf8'), DUMMY_KEY);
  t.equal(statSync(saved).mode & 0o777, 0o600);
  t.notMatch(app.raw, DUMMY_KEY);
});

t.test('a running local server comes first, a prompt waits for the choice, and the choice lasts', async (t) => {
  const local = await startModel(t, ['Local.', 'Again.'], { keyless: true, models: ['nomic-embed', 'small', 'coder'] });
  const world = await makeWorld(t, { env: { ...NO_KEY, LM_BASE_URL: `${local.url}/v1` } });
  const app = await launch(t, world, { args: ['-q', 'my prompt'] });
  await app.sees('LM Studio (running)', 'OpenAI', 'MiniMax', 'Azure', 'Another address');
  app.press('Down', 'Enter');
  await app.sees('Which model?', '1 small', '2 coder', 'try the demo');
  app.press('2', 'Enter');
  await app.sees('Local.');
  t.match(local.requests, [{ model: 'coder', messages: { 1: { content: /my prompt/ } } }]);
  t.match(await run(world, ['-z', 'next']), { code: 0, stdout: 'Again.' });
  t.same([stored(world, '.env'), world.model.requests], ['', []]);
});

t.test('plain mode offers the same, by number or by name', async (t) => {
  const groq = await startModel(t, ['Quick.'], { key: OWN_KEY, models: ['llama'] });
  const world = await makeWorld(t, { env: { ...NO_KEY, TERM: 'dumb', GROQ_BASE_URL: groq.url } });
  const app = await launch(t, world, { ready: false, rows: 200 });
  await app.sees(/\d+\. Groq/, 'unseen');
  app.type(`${/(\d+)\. Groq/.exec(app.text)[1]}\r`);
  await app.sees('Paste your Groq API key');
  app.type(`${OWN_KEY}\r`);
  await app.sees('Using llama (groq)');
  app.type('hi\r');
  await app.sees('Hermes: Quick.');
  t.equal(stored(world, '.env'), `GROQ_API_KEY=${OWN_KEY}\n`);
  t.notMatch(app.raw, OWN_KEY);
});

t.test('a refused key is not saved, at the first question, after a refusal or by /login', async (t) => {
  const world = await makeWorld(t, { env: NO_KEY, replies: [fail(401, 'revoked'), fail(401, 'revoked')] });
  const session = await answering(t, world);
  await session.reply('fix the bug');
  t.match((await session.reply('wrong')).question, 'not a key');
  t.match((await session.reply(DUMMY_KEY)).question, /refused, and is not saved.*invalid x-api-key/);
  const turn = session.turn('go');
  await session.reply('wrong');
  t.match((await session.reply(null)).question, 'not saved');
  await turn;
  const login = session.command('/login');
  await session.reply('wrong');
  await session.reply(null);
  t.equal(await login, 'No key was saved.');
  t.equal(stored(world, '.env'), `ANTHROPIC_API_KEY=${DUMMY_KEY}\n`);
});

t.test('where anyone may list the models, a request tries the key; its form tells whose it is', async (t) => {
  const models = [...Array.from({ length: 30 }, (_, n) => `lab/m${n}`), 'lab/coder-a', 'lab/coder-b'];
  const router = await startModel(t, ['OK', 'Routed.'], { key: 'sk-or-right', models, isListPublic: true });
  const world = await makeWorld(t, { env: { ...NO_KEY, OPENROUTER_BASE_URL: router.url } });
  const session = await answering(t, world);
  const turn = session.turn('go');
  await session.reply('sk-or-wrong');
  t.match((await session.reply('sk-or-right')).question, 'not saved');
  t.match(await session.reply('coder'), { question: /12 more/, choices: { length: 20 } });
  t.same((await session.reply('lab/coder-b')).choices, ['lab/coder-a', 'lab/coder-b']);
  t.match(await turn, { text: 'Routed.' });
  t.equal(stored(world, '.env'), 'OPENROUTER_API_KEY=sk-or-right\n');
  t.match(stored(world, 'config.yaml'), /provider: openrouter\s+default: lab\/coder-b/);
  t.same(world.model.requests, []);
});

t.test('a key of no known form goes nowhere until its provider is chosen', async (t) => {
  const deep = await startModel(t, [], { key: OWN_KEY, models: ['deepseek-v4-pro'] });
  const proxy = await startProxy(t, {});
  const env = { ...NO_KEY, ANTHROPIC_BASE_URL: undefined, DEEPSEEK_BASE_URL: deep.url, HTTPS_PROXY: proxy.url };
  const world = await makeWorld(t, { env });
  const session = await answering(t, world);
  await session.reply('vllm');
  t.match((await session.reply(OWN_KEY)).question, 'vLLM does not answer');
  t.match((await session.reply('DeepSeek')).question, 'Whose key');
  await session.next('notice', ({ text }) => text.startsWith('Using deepseek-v4-pro (deepseek)'));
  t.same([stored(world, '.env'), proxy.seen], [`DEEPSEEK_API_KEY=${OWN_KEY}\n`, []]);
});

t.test('an endpoint of your own may want a key, and list no models', async (t) => {
  const lab = await startModel(t, ['Mine.'], { key: OWN_KEY });
  const world = await makeWorld(t, { env: NO_KEY });
  const app = await launch(t, world, { cols: 80, rows: 24 });
  await app.sees('choose a provider');
  app.press('Up', 'Enter');
  await app.sees("endpoint's address");
  app.type(`${lab.url}/v1\r`);
  await app.sees('Paste your');
  app.type(`${OWN_KEY}\r`);
  await app.sees('Which is its name?');
  app.type('house-model\r');
  await app.sees('Using house-model');
  t.match(await run(world, ['-z', 'go']), { code: 0, stdout: 'Mine.' });
  t.match(stored(world, '.env'), /^HERMES_KEY_127_0_0_1_\d+=/);
});

t.test('a key that cannot be tried is saved only on a yes', async (t) => {
  const proxy = await startProxy(t, {});
  const world = await makeWorld(t, { env: { HTTPS_PROXY: proxy.url } });
  const session = await answering(t, world);
  const login = session.command('/login kimi');
  await session.reply('sk-ant-misplaced');
  t.match((await session.reply('sk-kimi-first')).question, 'not sent to Kimi');
  t.match(await session.reply('no'), { kind: 'confirm', question: /could not be tried.*proxy/ });
  await session.reply('sk-kimi-second');
  await session.reply('yes');
  await login;
  t.equal(stored(world, '.env'), 'KIMI_API_KEY=sk-kimi-second\n');
  t.same([...new Set(proxy.seen)], ['CONNECT api.kimi.com:443']);
});

t.test('without a choice the prompt comes back, and only who may approve can name an address', async (t) => {
  const world = await makeWorld(t, { env: NO_KEY });
  const session = await answering(t, world, { capabilities: ['create', 'read', 'submit', 'respond'] });
  await session.reply('custom');
  await t.rejects(session.reply(world.model.url), /session:approve/);

  const other = await answering(t, world);
  await other.submit('my prompt');
  await other.next('message.start');
  await other.reply(null);
  t.match(await other.next('prompt.returned'), { inputs: [{ text: 'my prompt' }] });
  t.equal(stored(world, 'config.yaml'), '');
});

t.test('a refused key is traced to its source and asked for again; the prompt is not lost', async (t) => {
  const world = await makeWorld(t, { env: { ANTHROPIC_API_KEY: 'a-wrong-dummy-key' }, replies: ['Hello.'] });
  const app = await launch(t, world, { args: ['-q', 'my prompt'] });
  await app.sees('was refused', 'ANTHROPIC_API_KEY');
  app.press('Esc');
  await app.hasDraft('my prompt');
  await app.idle();
  app.press('Enter');
  await app.sees('Key: ');
  app.type(DUMMY_KEY);
  app.press('Enter');
  await app.sees('Hello.');
  t.equal(world.model.requests.at(-1).messages.length, 1);
});

t.test('the demo, reached from the key question, fixes its bug with no key and no network', async (t) => {
  const world = await makeWorld(t, { env: NO_KEY });
  const app = await launch(t, world, { cols: 80, rows: 24 });
  await app.sees('try the demo');
  app.press('Ctrl+T');
  await app.hasDraft('Fix the failing test');
  t.match(app.statusBar, 'scripted demo');
  app.press('Enter');
  await app.approve('Make this edit?');
  await app.approve('$ node --test');
  await app.sees(/all \d+ tests pass/, '✓ terminal node --test');
  t.equal(await app.quit(), 0);
  t.same([app.text.trim(), world.model.requests], ['', []]);
});

t.test('--demo opens it directly', async (t) => {
  const app = await launch(t, await makeWorld(t, { env: NO_KEY }), { args: ['--demo'] });
  await app.sees('This is a scripted demo', 'Fix the failing test');
  t.equal(await app.quit(), 0);
});

t.test('a broken config gets one line on the main screen, and the prompt is printed', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'model: [unclosed\n' } });
  const app = await launch(t, world, { args: ['-q', 'my prompt'], ready: false, cols: 300 });
  t.equal(await app.exited(), 2);
  t.match(app.text.trim(), /^Not sent:\nmy prompt\nhermes-tui: .*config\.yaml.*$/);
});
