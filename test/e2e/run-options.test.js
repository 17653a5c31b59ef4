// The options that hold for one run.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { startGateway } from '../support/gateway.js';
import { mock, reaches } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { byTask, run, sessionFiles, spoken } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { writeFiles } from '../support/scratch.js';
import { enginesOf } from '../support/session-list.js';
import { launch } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const write = (path) => call('write_file', { path, content: 'x' });
const configOf = (world) => readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8');
const systemOf = (request) => JSON.stringify(request.system);
// A call costs between $0.10 and $2.
const DEAR = 'model: mine\nspending: {prices: {mine: {input: 0, output: 100000, cache_read: 0, cache_write: 0}}}';

t.test('a quoted prompt opens the screen, under the options of the run, and none of them is saved', async (t) => {
  const home = { 'config.yaml': 'agent: {disabled_toolsets: [web]}\n' };
  const world = await makeWorld(t, {
    home,
    replies: [[shell('touch yes'), shell('touch no')], 'Fixed.', shell('touch no'), 'Again.'],
  });
  const flags = [
    '--allow',
    'touch *',
    '--deny',
    'touch no',
    '--approvals',
    'manual',
    '--append-system-prompt',
    'Be Welsh.',
  ];
  const set = ['--set', 'agent.disabled_toolsets=[memory]', '--set', 'keys.composer.newline=F5'];
  const screen = await launch(t, world, { args: ['fix the failing test', ...flags, ...set], ready: false });
  await screen.sees('Fixed.', 'F5');
  t.same(
    [spoken(world.model.requests[0])[0], world.has('yes'), world.has('no')],
    ['user: fix the failing test', true, false],
  );
  await screen.idle();
  await screen.ask('/tools disable todo');
  await screen.sees('Switched off: todo');
  await screen.ask('/new');
  await screen.seesNo('Fixed.');
  await screen.ask('once more');
  await screen.sees('Again.');
  t.match(systemOf(world.model.requests.at(-1)), 'Be Welsh.');
  t.match(world.model.results()[0].text, '--deny');
  await screen.quit();
  t.notMatch(configOf(world), /memory|touch|keys|approvals/);
  t.match(configOf(world), /web[^]*todo/);
  t.notMatch(
    sessionFiles(world)
      .map((file) => readFileSync(file, 'utf8'))
      .join(),
    /Welsh|touch \*|"permissions"/,
  );
});

t.test('the rule that exit 3 offers works, for subagents too; deny wins, and a resume has neither', async (t) => {
  const child = () =>
    byTask({ parent: [call('delegate_task', { goal: 'child' }), 'ok'], child: [shell(`touch "it's"`), 'ok'] });
  const world = await makeWorld(t, {
    replies: [...child(), ...child(), shell('touch b'), 'ok', shell('touch c'), 'ok'],
  });
  const { code, stderr } = await run(world, ['-z', 'go']);
  t.equal(code, 3);
  const [, offered] = /run with (--allow .*), or add/.exec(stderr);
  t.match(await run(world, ['-z', 'go'], { under: ['sh', '-c', `"$@" ${offered}`, 'sh'] }), { code: 0 });
  t.match(await run(world, ['-z', 'go', '--yolo', '--allow', 'touch *', '--deny', 'touch b']), { code: 0 });
  t.match(await run(world, ['-c', '-z', 'go']), { code: 3 });
  t.same(["it's", 'b', 'c'].map(world.has), [true, false, false]);
});

t.test('--approvals outranks the settings, the environment and a stored mode, which a resume has again', async (t) => {
  const replies = ['a', 'b', 'c', 'd'].flatMap((name) => [write(name), 'ok']);
  const world = await makeWorld(t, {
    replies,
    home: { 'config.yaml': 'approvals: {mode: off}' },
    env: { HERMES_YOLO_MODE: '1' },
  });
  t.match(await run(world, ['-z', 'go', '--approvals', 'manual']), { code: 3 });
  await run(world, ['-c', '-z', '/approvals plan']);
  t.match(await run(world, ['-c', '-z', 'go', '--approvals', 'smart']), { code: 0 });
  await run(world, ['-c', '-z', 'go']);
  await run(world, ['-c', '-z', 'go', '--approvals', 'off']);
  t.same(['a', 'b', 'c', 'd'].map(world.has), [false, true, false, true]);
});

t.test('a bad option stops the start, before any request', async (t) => {
  const files = { 'broken.json': '{\n"mcpServers": {,}}', 'odd.json': '{"mcpServers": {"a": {"args": []}}}' };
  const world = await makeWorld(t, { files });
  const cases = [
    [['statsu'], /Unknown command; did you mean "status"/],
    [['-z', 'go', 'and more'], /two prompts/],
    [['do it', '-q', 'go'], /two prompts/],
    [['-z', 'go', '--deny', 'Bash(rm *)'], /--deny: .*unknown form Bash/],
    [['-z', 'go', '--deny', 'rm *, git push'], /once for each/],
    [['-z', 'go', '--allow', ''], /--allow: .*is empty/],
    [['-z', 'go', '--set', 'terminal.timeuot=5'], /no setting terminal.timeuot; did you mean terminal.timeout/],
    [['-z', 'go', '--set', 'terminal.timeout=soon'], /--set: terminal.timeout must be seconds/],
    [['-z', 'go', '--set', 'approvals.deny=[read(x]'], /--set: approvals.deny/],
    [['-z', 'go', '--max-cost', '0'], /dollars above 0/],
    [['-z', 'go', '--yolo', '--approvals', 'plan'], /use one/],
    [['-z', 'go', '--mcp-config', 'none.json'], /there is no none.json/],
    [['-z', 'go', '--mcp-config', 'broken.json'], /broken.json, line 2: not valid JSON/],
    [['-z', 'go', '--mcp-config', 'odd.json'], /a.command must be a program/],
    [['cron', 'tick', '--max-cost', '1'], /"tick" does not take it/],
  ];
  for (const [args, stderr] of cases)
    t.match(await run(world, args), { code: 2, stdout: /^$/, stderr }, args.join(' '));
  t.equal(world.model.requests.length, 0);
});

t.test('--max-cost counts this run with its subagents, under --yolo too, and lets no unknown price pass', async (t) => {
  const reads = Array.from({ length: 30 }, (_, offset) => call('read_file', { path: 'a', offset }));
  const world = await makeWorld(t, {
    home: { 'config.yaml': DEAR },
    files: { a: 'line\n'.repeat(50) },
    replies: ['word '.repeat(100), call('delegate_task', { goal: 'read' }), ...reads],
  });
  await run(world, ['-z', 'spend more than the cap']);
  const { code, stdout } = await run(world, ['-c', '-z', 'go', '--yolo', '--max-cost', '3', '--result-json']);
  const { outcome, error, cost_usd, usage } = JSON.parse(stdout);
  t.match({ code, outcome, error }, { code: 2, outcome: 'spending_cap', error: /--max-cost is \$3\.00/ });
  t.ok(cost_usd >= 3 && cost_usd < 5, `${cost_usd}`);
  const sent = world.model.requests.length;
  t.equal(usage.requests, sent - 1);
  t.match(await run(world, ['-z', 'go', '--set', 'model=mystery', '--max-cost', '3']), {
    code: 2,
    stderr: /price of mystery is unknown/,
  });
  t.equal(world.model.requests.length, sent);
  t.equal(configOf(world), DEAR);
});

t.test('a price of nothing, given as the manual shows, is a known price', async (t) => {
  const world = await makeWorld(t, { replies: [shell('pwd'), 'ok'] });
  const price = ['--set', 'spending.prices={llama3.2: {input: 0, output: 0}}'];
  const { stdout } = await run(world, ['-z', 'go', '-m', 'llama3.2', '--max-cost', '1', '--result-json', ...price]);
  const { outcome, cost_usd } = JSON.parse(stdout);
  t.same([outcome, cost_usd], ['completed', 0]);
});

t.test('--max-cost counts on after the engine has died', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': DEAR }, replies: ['Spent it all.'] });
  const screen = await launch(t, world, { args: ['spend it', '--max-cost', '0.05'], ready: false });
  await screen.sees('Spent it all.');
  await screen.idle();
  process.kill(enginesOf(world)[0].pid, 'SIGKILL');
  await screen.sees('restarted');
  await screen.ask('more');
  await screen.sees('This run has spent');
  t.equal(world.model.requests.length, 1);
});

t.test('--mcp-config adds servers for the run', async (t) => {
  const { command, args } = mock({ count: 1 });
  const world = await makeWorld(t, { replies: ['ok', 'ok'], env: { RUNNER: command } });
  writeFiles(world.root, {
    'servers.json': `\ufeff${JSON.stringify({ mcpServers: { extra: { command: '${RUNNER}', args } } })}`,
  });
  await run(world, ['-z', 'go', '--mcp-config', '../servers.json']);
  await run(world, ['-c', '-z', 'go']);
  t.same(
    world.model.requests.map(({ tools }) => tools.some(({ name }) => name === 'mcp__extra__tool_0')),
    [true, false],
  );
});

t.test("in a gateway they are one session's, end with their client, and loosen only with approve", async (t) => {
  const world = await makeWorld(t, { replies: ['ok', 'ok'] });
  const gateway = await startGateway(t, world);
  const overrides = { approvals: 'smart', allow: ['touch *'], settings: ['model=mine'] };
  const own = await gateway.open({ overrides, mcp_servers: { extra: mock({ count: 1 }) } });
  await reaches(own, { extra: 'connected' });
  const other = await gateway.open({});
  await Promise.all([own.turn('go'), other.turn('go')]);
  const hasServer = ({ tools }) => tools.some(({ name }) => name.startsWith('mcp__'));
  t.same(
    world.model.requests.filter(hasServer).map(({ model }) => model),
    ['mine'],
  );
  t.match(await own.command('/approvals'), /Mode: smart[^]*touch \* +--allow/);
  t.match(await other.command('/approvals'), /Mode: manual[^]*No rules/);

  const later = await gateway.join(own);
  own.engine.stream.destroy();
  await later.next('notice', ({ text }) => /no longer hold/.test(text));
  t.match(await later.command('/approvals'), /Mode: manual[^]*No rules/);

  const capabilities = ['read', 'create', 'submit', 'control'];
  const loosening = Object.entries(overrides).map(([name, value]) => ({ overrides: { [name]: value } }));
  for (const params of [...loosening, { mcp_servers: { extra: mock() } }]) {
    await t.rejects(gateway.open({ capabilities, ...params }), /lacks session:approve/);
    await t.rejects(
      gateway.open({ capabilities, resume: { session_id: other.snapshot.session_id, ...params } }),
      /lacks session:approve/,
    );
  }
  const strict = await gateway.open({ capabilities, overrides: { approvals: 'plan', deny: ['ls'], max_cost_usd: 1 } });
  t.equal(strict.snapshot.info.mode, 'plan');
});

t.test('a mode that is saved during the run takes over, and saves nothing else', async (t) => {
  const world = await makeWorld(t);
  const session = await openSession(t, world, {
    overrides: { approvals: 'smart', deny: ['ls'], settings: ['approvals.timeout=7'] },
  });
  await session.command('/approvals manual');
  t.match(await session.command('/approvals'), /Mode: manual[^]*ls +--deny/);
  t.equal(configOf(world).replace(/\s+/g, ' ').trim(), 'approvals: mode: manual');
});

t.test('a background task and a card inherit them', async (t) => {
  const world = await makeRepositoryWorld(t, { replies: [shell('touch task'), 'ok', shell('touch card'), 'ok'] });
  await run(world, ['--bg', 'make it', '--deny', 'touch *']);
  await until(() => world.model.requests.length === 2);
  t.match(world.model.results()[0].text, '--deny');
  const session = await openSession(t, world, { overrides: { deny: ['touch card'] } });
  await session.command('/kanban create Make');
  await session.command('/kanban dispatch');
  await until(() => world.model.requests.length === 4);
  t.match(world.model.results()[0].text, /touch card.*--deny/);
});
