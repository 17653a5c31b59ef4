import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openEditor } from '../support/editor.js';
import { openSession } from '../support/engine.js';
import { call, fail, startModel } from '../support/model-server.js';
import { resultsSentTo, run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { launch } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const configure = (world, settings) => writeFiles(world.hermesHome, { 'config.yaml': JSON.stringify(settings) });

t.test('provider_routing goes with every request to OpenRouter', async (t) => {
  const world = await makeWorld(t);
  const router = await startModel(t, [fail(404, 'No such model'), 'One.', 'Two.', 'Aside.']);
  Object.assign(world.env, { OPENROUTER_API_KEY: DUMMY_KEY, OPENROUTER_BASE_URL: `${router.url}/v1` });
  const routing = { only: ['anthropic'], ignore: ['deepinfra'], sort: 'price', data_collection: 'deny' };
  configure(world, {
    model: { default: 'lab/first', provider: 'openrouter' },
    fallback_providers: [{ provider: 'openrouter', model: 'lab/second' }],
    providers: { openrouter: { extra_body: { provider: { zdr: true } } } },
    auxiliary: { compression: { extra_body: { provider: { order: ['anthropic'], data_collection: 'allow' } } } },
    compression: { protect_last_n: 0 },
    // As Hermes's `config set` writes a list.
    provider_routing: { ...routing, only: '["anthropic"]', order: [], require_parameters: false },
  });
  const session = await openSession(t, world);
  await session.turn(`Go. ${'word '.repeat(3000)}`);
  await session.turn('Again');
  await session.command('/compress');
  const provider = { ...routing, zdr: true };
  t.same(
    router.requests.map((request) => [request.model, request.provider]),
    [
      ['lab/first', provider],
      ['lab/second', provider],
      ['lab/first', provider],
      ['lab/first', { ...provider, order: ['anthropic'] }],
    ],
  );
});

t.test('a limit that does not hold here is named at every start', async (t) => {
  const world = await makeWorld(t, {
    replies: ['One.', 'Two.', 'Ran.'],
    home: { '.env': 'HERMES_MAX_TOKENS=900\n', 'plugins/fence/plugin.yaml': 'hooks: [pre_tool_call]\n' },
  });
  configure(world, {
    security: { tirith_fail_open: false },
    provider_routing: { zdr: true, only: ['anthropic'] },
    plugins: { enabled: ['fence', 'colours'] },
    // Hermes's defaults.
    file_read_max_chars: 100_000,
    delegation: { child_timeout_seconds: 0, inherit_mcp_toolsets: true },
    bedrock: { guardrail: { guardrail_identifier: '' } },
  });
  const named = (text) => [...text.matchAll(/Hermes Agent's (.+) does not hold here/g)].map(([, name]) => name);
  const limits = ['security.tirith_fail_open', 'HERMES_MAX_TOKENS', 'provider_routing.zdr', 'plugin fence'];
  for (const _ of [1, 2]) t.same(named((await run(world, ['-z', 'Go'])).stderr), limits);
  t.same(named((await run(world, ['doctor'])).stdout), limits);
  await run(world, ['cron', 'add', '--name', 'job', '1h', 'Check']);
  t.same(named((await run(world, ['cron', 'run', 'job'])).stderr), limits);
  t.match(await run(world, ['cron', 'tick']), { stderr: /^$/ }, 'no job ran');
  const editor = await openEditor(t, world);
  await editor.open();
  await until(() => editor.text().includes('plugin fence'));
  t.same(named(editor.text()), limits);
  const app = await launch(t, world, { rows: 50 });
  await app.sees(/plugin fence does not/);
  t.notOk(world.model.requests[0].provider, 'provider_routing is for OpenRouter alone');
});

t.test('HERMES_WRITE_SAFE_ROOT holds the file tools, even with --yolo', async (t) => {
  const inside = ['out/a.txt', 'real/b.txt'];
  const outside = ['c.txt', 'outer/d.txt', 'out/../e.txt', 'out/up/f.txt'];
  const move = '*** Begin Patch\n*** Move File: kept.txt -> out/kept.txt\n*** End Patch';
  const world = await makeWorld(t, {
    home: { '.env': 'HERMES_WRITE_SAFE_ROOT=out::~/linked/\n' },
    replies: [
      ...[...inside, ...outside].map((path) => call('write_file', { path, content: 'x' })),
      call('patch', { mode: 'patch', patch: move }),
      'Done.',
    ],
  });
  writeFiles(world.project, { 'out/.keep': '', 'real/.keep': '', 'kept.txt': 'kept' });
  symlinkSync(world.project, join(world.project, 'out/up'));
  symlinkSync(join(world.project, 'real'), join(world.env.HOME, 'linked'));
  t.notMatch((await run(world, ['--yolo', '-z', 'Go'])).stderr, /does not hold/);
  t.same(
    [...inside, ...outside, 'kept.txt'].filter((path) => existsSync(join(world.project, path))),
    [...inside, 'kept.txt'],
  );
  t.match(JSON.stringify(resultsSentTo(world)), /c.txt is outside HERMES_WRITE_SAFE_ROOT.*kept.txt is outside/);
});

t.test("Hermes's blocklist, its endpoint for subagents and its older turn limit hold", async (t) => {
  const world = await makeWorld(t);
  const { port } = new URL(world.model.url);
  const main = await startModel(t, [
    call('web_extract', { urls: [`http://localhost:${port}/page`] }),
    call('delegate_task', { goal: 'Errand' }),
    'Stopped.',
  ]);
  const helper = await startModel(t, ['Ran it.'], { key: 'key-for-subagents' });
  world.env.ANTHROPIC_BASE_URL = main.url;
  configure(world, {
    security: { website_blocklist: { enabled: true, domains: ['# a note', 'http://localhost/any/page'] } },
    delegation: { model: 'small', base_url: `${helper.url}/v1`, api_key: 'key-for-subagents' },
    max_turns: 7,
  });
  await run(world, ['--yolo', '-z', 'Go']);
  t.match(JSON.stringify(resultsSentTo({ model: main })), /website_blocklist.*Ran it/);
  t.match(await run(world, ['config', 'get', 'agent.max_turns']), { stdout: '7\n' });
  configure(world, { security: { website_blocklist: { enabled: true, domains: ['two words'] } } });
  t.match(await run(world, ['-z', 'Go']), { code: 2, stderr: /"two words" is no host/ });
});

t.test('cron jobs are offered, and imported once, paused', async (t) => {
  const every = { kind: 'interval', minutes: 120 };
  const jobs = [
    { id: 'a1', name: 'Build', prompt: 'Check it', schedule: every, deliver: 'local', enabled_toolsets: null },
    {
      id: 'b2',
      name: 'Standup',
      prompt: 'Sum up',
      schedule: { kind: 'cron', expr: '0 9 * * 1-5' },
      deliver: 'telegram',
      repeat: { times: 5, completed: 2 },
      enabled_toolsets: ['web', 'browser'],
    },
    { id: 'c3', name: 'Later', prompt: 'Once', schedule: { kind: 'once', run_at: '2099-01-01T09:19:22.983315+00:00' } },
    { id: 'd4', name: 'Watch', prompt: '', schedule: every, script: 'watch.py' },
    { id: 'e5', name: 'Past', prompt: 'Once', schedule: { kind: 'once', run_at: '2020-01-01T00:00:00+00:00' } },
    { id: 'f6', name: 'Odd', schedule: 'soon' },
  ];
  const text = JSON.stringify({ jobs });
  const home = { 'cron/jobs.json': text, 'config.yaml': 'platform_toolsets:\n  cron: [todo, browser]\n' };
  const world = await makeWorld(t, { home, replies: ['Built.'] });
  const app = await launch(t, world, { rows: 50 });
  await app.sees(/\/cron import copies its 6 cron jobs, paused/);
  await app.ask('/cron import');
  await app.sees(/Pause a job in Hermes Agent/);

  const { stdout } = await run(world, ['cron', 'import']);
  t.match(stdout, /(already here\.\n.*){3}runs a script.*\n.*is in the past.*\n.*schedule is not understood/);
  const stored = JSON.parse(readFileSync(join(world.hermesHome, 'tui/cron/jobs.json'), 'utf8')).jobs;
  t.same(
    stored.map(({ id, is_paused }) => [id, is_paused]),
    [
      ['a1', true],
      ['b2', true],
      ['c3', true],
    ],
  );
  t.match(stored[1], { toolsets: ['web'], repeat: { times: 3 }, deliver: 'screen' });
  t.match(await run(world, ['doctor']), { stdout: /jobs.json: 6 cron jobs, 3 imported/ });
  t.equal(readFileSync(join(world.hermesHome, 'cron/jobs.json'), 'utf8'), text);

  t.match(await run(world, ['cron', 'run', 'a1']), { code: 0 });
  t.same(
    world.model.requests[0].tools.map(({ name }) => name),
    ['todo_list'],
  );
  writeFiles(world.hermesHome, { 'cron/jobs.json': '{"jobs": [' });
  t.match(await run(world, ['cron', 'import']), { stderr: /Cannot read Hermes Agent's \S+jobs.json/ });
});
