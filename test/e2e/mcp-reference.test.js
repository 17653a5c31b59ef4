// Against the protocol's own reference servers.
import { once } from 'node:events';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { configure, everything, filesystem, reaches, serveEverything, useTool } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { spoken } from '../support/program.js';
import { launch } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const world = await makeWorld(t, { files: { 'note.txt': 'a note' }, env: { PRIVATE: 'mine', SHARED: 'given' } });
const { model } = world;
const [http, sse] = await Promise.all([serveEverything(t, 'streamableHttp'), serveEverything(t, 'sse')]);
configure(
  world,
  {
    local: everything({ env: { PASSED: '${SHARED}' } }),
    http: { url: http.url },
    sse: { url: sse.url, transport: 'sse' },
    files: filesystem(),
  },
  { approvals: { allow: ['tool(mcp__http__*)'] }, tools: { budget_bytes: 200_000 } },
);
const session = await openSession(t, world);
await reaches(session, { local: 'connected', http: 'connected', sse: 'connected', files: 'connected' });

async function use(calls, meanwhile) {
  model.add(
    calls.map(([name, input]) => call(`mcp__${name}`, input)),
    'Done.',
  );
  await Promise.all([session.turn('go'), meanwhile?.()]);
  return model.results().map(({ text }) => text);
}

for (const server of ['local', 'http', 'sse']) {
  t.test(`tools, progress, resources and prompts over ${server}`, async (t) => {
    const results = await use([
      [`${server}__get_sum`, { a: 2, b: 3 }],
      [`${server}__get_tiny_image`],
      [`${server}__get_structured_content`, { location: 'Chicago' }],
      [`${server}__trigger_long_running_operation`, { duration: 0.1, steps: 2 }],
      [`${server}__list_resources`],
      [`${server}__read_resource`, { uri: 'demo://resource/dynamic/text/1' }],
      [`${server}__list_prompts`],
      [`${server}__get_prompt`, { name: 'args-prompt', arguments: { city: 'Oslo' } }],
    ]);
    t.match(results, [
      /is 5/,
      /image 1: image\/png/,
      /temperature/,
      /completed/,
      /\{resourceId\}/,
      /Resource 1/,
      /args-prompt/,
      /Oslo/,
    ]);
    await session.next('tool.update', ({ name, output }) => name.includes(server) && output === '1 of 2');
  });
}

t.test('a server gets the baseline environment and its own, and nothing else', async (t) => {
  const env = JSON.parse((await use([['local__get_env']]))[0]);
  const names = Object.keys(env).filter((name) => !/^(PWD|SHLVL|_|__CF.*)$/.test(name));
  t.same(names.sort(), ['HOME', 'LANG', 'PASSED', 'PATH', 'TERM', 'TMPDIR']);
  t.equal(env.PASSED, 'given');
});

t.test('prompts are slash commands', async (t) => {
  t.match(await session.command('/help args_prompt'), /MCP prompts\n +\/mcp__local__args_prompt +city \[state\]/);
  const command = '/mcp__local__args_prompt state=Ohio New Albany';
  t.match(await session.request('slash.exec', { command }), {
    type: 'send',
    display: command,
    message: /New Albany, Ohio/,
  });
  await t.rejects(session.command('/mcp__local__args_prompt'), /city is missing/);
});

t.test('a form with every kind of field', async (t) => {
  const [result] = await use([['http__trigger_elicitation_request']], async () => {
    for (let isLast = false; !isLast;) {
      const { prompt_id, kind, title, choices } = await session.next('clarify.request');
      await session.request('clarify.respond', {
        prompt_id,
        answer: kind === 'confirm' ? 'yes' : (choices?.[0] ?? 'Ada'),
      });
      isLast = /\((\d+) of \1\)/.test(title);
    }
  });
  t.match(result, /"action": "accept"[^]*"name": "Ada"[^]*"check": true[^]*"integer": 42/);
});

t.test('the filesystem server reads unasked, and asks to write', async (t) => {
  const path = `${world.project}/new.txt`;
  const calls = [
    ['files__read_text_file', { path: `${world.project}/note.txt` }],
    ['files__write_file', { path, content: 'written' }],
  ];
  t.match(await use(calls, () => session.answer('once')), ['a note', /Successfully/]);
  t.same(
    session.payloads('approval.request').map(({ tool }) => tool),
    ['mcp__files__write_file'],
  );
  t.equal(world.read('new.txt'), 'written');
});

t.test('a field that is passed over takes its default', async (t) => {
  const [result] = await use([['http__trigger_elicitation_request']], async () => {
    for (let isLast = false; !isLast;) {
      const { prompt_id, kind, title, choices } = await session.next('clarify.request');
      await session.request('clarify.respond', {
        prompt_id,
        answer: kind === 'confirm' ? 'yes' : (choices?.at(-1) ?? 'Ada'),
      });
      isLast = /\((\d+) of \1\)/.test(title);
    }
  });
  t.match(result, /"integer": 42[^]*"untitledMultipleSelectEnum": \[\s*"Guitar"[^]*"titledSingleSelectEnum": "hero-1"/);
  t.notMatch(result, '"check"');
});

t.test('the workspace is the root, but does not replace the folders that a server was given', async (t) => {
  t.match(await use([['local__get_roots_list']]), [`file://${world.project}`]);
  const own = await makeWorld(t, { files: { 'docs/a': '', secret: 'mine' } });
  configure(own, { files: filesystem('docs'), told: { ...filesystem('docs'), roots: ['.'] } });
  const other = await openSession(t, own);
  await reaches(other, { files: 'connected', told: 'connected' });
  const read = (name) => useTool(own, other, `${name}__read_text_file`, { path: `${own.project}/secret` });
  await until(async () => (await read('told')) === 'mine');
  t.match(await read('files'), /Access denied/);
});

t.test('a remote server that restarts is found again', async (t) => {
  http.child.kill('SIGKILL');
  await once(http.child, 'exit');
  await serveEverything(t, 'streamableHttp', http.port);
  t.match(await use([['http__echo', { message: 'back' }]]), [/Echo: back/]);
  sse.child.kill('SIGKILL');
  await reaches(session, { sse: 'connecting' });
});

t.test('the screen submits a prompt, once', async (t) => {
  const own = await makeWorld(t, { replies: ['Sunny.'] });
  configure(own, { local: everything() });
  const app = await launch(t, own);
  await app.ask('/reload-mcp now');
  await app.sees(/local +connected/);
  await app.ask('/mcp__local__args_prompt Oslo');
  await app.sees('Sunny.');
  t.equal(own.model.requests.length, 1);
  t.match(spoken(own.model.requests[0]).at(-1), /user: What's weather in Oslo/);
});
