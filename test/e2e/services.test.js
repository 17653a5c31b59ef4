import t from 'tap';
import { openSession } from '../support/engine.js';
import { png } from '../support/images.js';
import { call, fail, startModel, think } from '../support/model-server.js';
import { run } from '../support/program.js';
import { behindTls, certificateFor, startProxy } from '../support/proxy.js';
import { writeFiles } from '../support/scratch.js';
import { launch } from '../support/terminal.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const APIS = ['anthropic_messages', 'codex_responses', 'chat_completions'];
const SUM = {
  'sum.js': 'exports.sum = (a, b) => a - b;\n',
  'check.js': "require('assert').equal(require('./sum').sum(2, 3), 5);\nconsole.log('1 passed');\n",
};
const json = JSON.stringify;
const refusal = (status, error) => fail(status, json({ error }), { 'content-type': 'application/json' });
const count = (request, pattern) => json(request).split(pattern).length - 1;

/** A world with a provider for each API, named after it, all on `server`. */
async function worldOn(t, baseUrl, { config, ...options } = {}) {
  const entry = (api_mode) => [api_mode, { base_url: baseUrl, api_mode, api_key: DUMMY_KEY, model: 'coder' }];
  const settings = {
    model: { provider: 'chat_completions' },
    providers: Object.fromEntries(APIS.map(entry)),
    ...config,
  };
  return makeWorld(t, { ...options, home: { 'config.yaml': json(settings), ...options.home } });
}

for (const api of APIS) {
  t.test(`a failing test is fixed, with approvals, through a proxy: ${api}`, async (t) => {
    const server = await startModel(t, [
      [think('Read it first.'), call('read_file', { path: 'sum.js' })],
      [think('Minus.'), 'Found it.', call('patch', { path: 'sum.js', old_string: 'a - b', new_string: 'a + b' })],
      call('terminal', { command: 'node check.js' }),
      'The test passes now.',
    ]);
    const certificate = certificateFor(t, 'models.test');
    const proxy = await startProxy(
      t,
      { 'models.test': await behindTls(t, server.url, certificate) },
      { login: 'me:pw' },
    );
    const world = await worldOn(t, 'https://models.test/v1', {
      files: SUM,
      home: { '.env': `HTTPS_PROXY=${proxy.url.replace('//', '//me:pw@')}` },
      env: { NODE_EXTRA_CA_CERTS: certificate.certFile },
    });
    const app = await launch(t, world, { args: ['--provider', api] });
    await app.ask('fix the failing test');
    await app.approve('Make this edit?');
    await app.approve('$ node check.js');
    await app.sees('Minus.', 'The test passes now.', 'exit 0');
    t.match(json(server.requests[3]), /Read it first.*Minus.*1 passed/);
    t.same(new Set(proxy.seen), new Set(['CONNECT models.test:443']));
  });
}

t.test('a conversation moves between the three APIs, and each gets only its own thinking', async (t) => {
  const server = await startModel(t);
  const session = await openSession(t, await worldOn(t, server.url, { files: SUM }));
  for (const api of [...APIS, ...APIS]) {
    await session.command(`/model coder --provider ${api}`);
    server.add(
      [think(`thought on ${api}`), 'So.', call('read_file', { path: 'sum.js' }, 'same:id')],
      `Said on ${api}.`,
    );
    t.match(await session.turn('go'), { text: `Said on ${api}.` });
    t.same(new Set(json(server.requests.at(-1)).match(/thought on \w+/g)), new Set([`thought on ${api}`]));
  }
  t.equal(count(server.requests.at(-1), 'Said on'), 5);
});

t.test('a new tool, edited instructions and many images cost no thinking, also after a resume', async (t) => {
  const world = await makeWorld(t, { files: { 'AGENTS.md': 'OLD RULE', 'a.png': png() } });
  const { model } = world;
  const looks = Array.from({ length: 22 }, () => [think('Look.'), call('read_file', { path: 'a.png' })]);
  model.add([think('Search.'), call('tool_search', { query: 'session_search' })], ...looks, 'One.', 'Two.', 'Three.');
  const first = await openSession(t, world);
  await first.turn('one');
  writeFiles(world.project, { 'AGENTS.md': 'NEW RULE' });
  await first.turn('two');
  await first.engine.stop('SIGKILL');
  const session = await openSession(t, world, { resume: { latest: true } });
  await session.turn('three');
  const last = model.requests.at(-1);
  t.same([model.requests.length, count(last, '"signature"'), count(last, '"type":"image"')], [26, 23, 22]);
  t.match(json(last.messages), /two.*has changed.*NEW RULE.*Two\./);
  t.equal(count(last, 'NEW RULE'), 1);
  t.same([...first.notices(), ...session.notices()], []);

  // This must change the prefix. The thinking that it spoils is left out, and costs no request.
  await session.command('/personality pirate');
  model.add([think('Arr.'), call('read_file', { path: 'AGENTS.md' })], 'Four.');
  t.match(await session.turn('four'), { text: 'Four.' });
  t.same([model.requests.length, count(model.requests.at(-1), '"signature"')], [28, 1]);
});

t.test('thinking that was refused is not sent again after a resume', async (t) => {
  const bound = fail(400, 'messages.1.content.0: the block is bound to a different conversation');
  const world = await makeWorld(t, { replies: [[think('OLD'), 'One.'], bound, [think('NEW'), 'Two.'], 'Three.'] });
  for (const args of [[], ['-c'], ['-c']]) t.match(await run(world, [...args, '-z', 'go']), { code: 0 });
  t.same(json(world.model.requests[3]).match(/OLD|NEW/g), ['NEW']);
});

t.test('old images go several at a time, and a message takes twenty', async (t) => {
  const names = ['a.png', ...Array.from({ length: 29 }, (_, n) => `${n}.png`)];
  const replies = [...names.map((path) => call('read_file', { path })), 'Seen.'];
  const world = await makeWorld(t, { files: Object.fromEntries(names.map((name) => [name, png()])), replies });
  await run(world, ['-z', 'look']);
  t.same(
    world.model.requests.slice(19).map((request) => count(request, '"type":"image"')),
    [19, 20, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19],
  );
  const many = Array.from({ length: 21 }, () => ['--image', 'a.png']).flat();
  t.match(await run(world, ['-z', 'look', ...many]), {
    code: 2,
    stderr: /A message takes 20 images and files at most/,
  });
});

t.test('a short wait is waited out, and a spent account goes to the fallback', async (t) => {
  const server = await startModel(t, [
    fail(429, 'Quota is used up; see your plan and billing page. Please retry in 0.1s.'),
    refusal(429, { code: 'insufficient_quota', message: 'You exceeded your quota. Top it up.' }),
    'Spare.',
  ]);
  const config = { fallback_providers: [{ provider: 'codex_responses', model: 'coder' }] };
  t.match(await run(await worldOn(t, server.url, { config }), ['-z', 'go']), {
    code: 0,
    stdout: 'Spare.\n',
    stderr: /billing page.*Retry 1 of 3.*\n.*cannot pay.*Top it up\. Using coder \(codex_responses\)/,
  });
});

t.test('a call that cannot be read is asked for again, a few times', async (t) => {
  const failed = refusal(400, { code: 'tool_use_failed', message: 'missing property: path' });
  const written = '<function=read_file>{"path": "a"}</function>';
  const server = await startModel(t, [failed, written, 'Done.', ...Array(4).fill(written)]);
  const world = await worldOn(t, server.url);
  t.match(await run(world, ['-z', 'go']), { code: 0, stdout: 'Done.\n' });
  t.match(json(server.requests[1].messages), /could not be read.*missing property: path/);
  t.match(await run(world, ['-z', 'go']), { code: 2, stdout: /^$/, stderr: /Check the server's tool parser/ });
  t.equal(server.requests.length, 7);
});

t.test("a server's window is asked for, and its refusal is believed", async (t) => {
  const windowOf = (session) => session.payloads('session.info').at(-1).info.context_window;
  for (const told of [
    { models: [{ id: 'coder', max_model_len: 32_768 }] },
    { props: { default_generation_settings: { n_ctx: 32_768 } } },
  ]) {
    const server = await startModel(t, ['word '.repeat(2000)], told);
    const session = await openSession(t, await worldOn(t, server.url));
    await session.turn('one');
    t.equal(windowOf(session), 32_768);
    server.add(
      refusal(400, { type: 'exceed_context_size_error', message: 'Too much.', n_ctx: 8192 }),
      'Summary.',
      'Two.',
    );
    t.match(await session.turn('two'), { text: 'Two.' });
    t.equal(windowOf(session), 8192);
  }
});

t.test("no turn loads Node's own fetch, which would delay the first reply", async (t) => {
  const server = await startModel(t, ['One.', 'Two.', 'Three.']);
  const probe = "process.on('exit', () => require('fs').appendFileSync('loaded', process.moduleLoadList.join()))";
  const world = await worldOn(t, server.url, {
    files: { 'probe.cjs': probe },
    env: { NODE_OPTIONS: '-r ./probe.cjs' },
  });
  for (const api of APIS) t.match(await run(world, ['-z', 'go', '--provider', api]), { code: 0 });
  t.match(world.read('loaded'), '_http_client');
  t.notOk(world.read('loaded').includes('undici'));
});
