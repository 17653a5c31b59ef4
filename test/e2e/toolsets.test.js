import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { makeWorld } from '../support/world.js';

const offered = (world) => world.model.requests.at(-1).tools.map(({ name }) => name);

t.test('-t offers only what it names, also after a resume, and nothing else can be called', async (t) => {
  const world = await makeWorld(t, { replies: [call('terminal', { command: 'touch m' }), 'ok', 'ok'] });
  await run(world, ['-t', 'file', '--yolo', '-z', 'go']);
  t.match(world.model.results(), [{ text: /no tool "terminal"/ }]);
  await run(world, ['-c', '-z', 'more']);
  t.same(offered(world), ['read_file', 'write_file', 'patch', 'search_files']);
  t.notOk(world.has('m'));
});

t.test('toolsets and single tools are switched for good, from the shell or the session', async (t) => {
  const world = await makeWorld(t, {
    home: { 'config.yaml': '# mine\nplatform_toolsets:\n  cli: [file, browser]\n' },
    replies: ['ok'],
  });
  t.match(await run(world, ['tools', 'enable', 'terminal']), { code: 0 });
  t.match(await run(world, ['tools', 'disable', 'nonsense']), { code: 2, stderr: /no tool or toolset "nonsense"/ });
  const session = await openSession(t, world);
  await session.command('/tools disable file');
  await session.command('/tools enable read_file');
  await session.turn('go');
  t.same(
    offered(world).filter((name) => /terminal|file|patch/.test(name)),
    ['terminal', 'read_file'],
  );
  t.match(await session.command('/toolsets'), /off +delegation[^]*on +terminal/);
  t.match((await run(world, ['tools', 'list'])).stdout, /on +file +read_file[^]*off +file +patch/);
  t.match(
    readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8'),
    '# mine\nplatform_toolsets:\n  cli: [file, browser, terminal]\n',
  );
});

t.test('the shell knows the tools that a session adds', async (t) => {
  const world = await makeWorld(t);
  world.env.SEARXNG_URL = world.model.url;
  t.match((await run(world, ['tools', 'disable', 'memory', 'skill_manage'])).stdout, 'Switched off');
  t.match(
    (await run(world, ['tools', 'list'])).stdout,
    /on +todo [^]*off +memory [^]*on +web +web_search[^]*on +skills +skill_view[^]*off +skills +skill_manage/,
  );
});

t.test('a rare tool costs nothing until a search loads it', async (t) => {
  const search = call('tool_search', { query: 'search earlier sessions', limit: 1 });
  const world = await makeWorld(t, { replies: [search, 'ok', search, 'ok'] });
  await run(world, ['-z', 'go', '-m', 'one-that-cannot-defer']);
  await run(world, ['-z', 'go']);
  const read = world.model.requests.map(({ tools }) => tools.filter((tool) => !tool.defer_loading));
  const [before, after] = read.map((tools) => tools.map(({ name }) => name));
  t.same(after, [...before, 'session_search']);
  t.same([read[2], read[3]], [read[0], read[0]], 'Claude finds it in the result');
  t.equal(world.model.results()[0].text, '[session_search]');
  const { system } = world.model.requests[0];
  t.ok(JSON.stringify({ system, tools: read[0] }).length <= 10_000, 'the prompt and the default tools fit in 10 KB');
});
