import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { run, spoken } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const config = (yaml) => ({ 'config.yaml': yaml });

/** Has the model make one call, gives `answer` if there is one to give, and resolves with what came of it. */
async function attempt(session, world, step, ...answer) {
  world.model.add(typeof step === 'string' ? shell(step) : step, 'Over.');
  const asked = session.payloads('approval.request').length;
  const turn = session.turn('go');
  const request = answer.length > 0 ? await session.answer(...answer) : undefined;
  await turn;
  const asks = session.payloads('approval.request').length - asked;
  return { request, asks, state: session.payloads('tool.complete').at(-1).state, told: world.model.results()[0].text };
}

async function begin(t, setUp, params) {
  const world = await makeWorld(t, setUp);
  const session = await openSession(t, world, params);
  return { world, session, tries: (...args) => attempt(session, world, ...args) };
}

t.test('nothing chained to an allowed command runs unasked, and the request points at it', async (t) => {
  const { world, tries } = await begin(t, { home: config('approvals: {allow: [ls]}') });
  const chains = ['ls && touch m1', 'ls; touch m2', 'ls | tee m3', 'ls $(touch m4)', 'ls > m5', 'ls\ntouch m6'];
  for (const [index, command] of chains.entries()) {
    const { request } = await tries(command, 'deny');
    t.match(request.spans.map((span) => command.slice(...span)).join(), `m${index + 1}`, command);
    t.notOk(world.has(`m${index + 1}`));
  }
});

t.test('everyday inspection never asks', async (t) => {
  const { world, tries } = await begin(t, { files: { 'sub/f': 'a;b\n' } });
  execFileSync('git', ['init', '-q'], { cwd: world.project, env: world.env });
  t.match(await tries('cd sub && git status 2>&1 | head -5'), { asks: 0, told: /No commits yet/ });
  t.match(await tries("grep 'a;b' f | head -1"), { asks: 0, told: 'a;b' });
});

t.test('a chain does not ask when a rule allows each of its parts', async (t) => {
  const { world, tries } = await begin(t, { home: config('approvals: {allow: [mkdir, touch]}') });
  t.match(await tries("mkdir sub && touch sub/a 2>&1 | head -5; touch 'b;c'"), { asks: 0, state: 'succeeded' });
  t.same(['sub/a', 'b;c'].map(world.has), [true, true]);
});

t.test('a remembered rule is narrow, lasts as long as was said, and can be revoked', async (t) => {
  const { world, session, tries } = await begin(t, { files: { 'build/a': '', 'src/a': '' } });
  t.same((await tries('make test T=a', 'always')).request.rules, ['make test *']);
  t.match(await tries('make test T=b'), { asks: 0 });
  t.match(await tries('make clean', 'session'), { asks: 1 });
  t.match(await tries('rm -rf build', 'always'), { state: 'succeeded', request: { destructive: true } });
  t.match(await tries('rm -rf src', 'deny'), { state: 'denied' });
  t.ok(world.has('src/a'));
  t.match(await session.command('/approvals'), /1\. +make test \* +always[^]*3\. +make clean.* this session/);

  const next = await openSession(t, world);
  t.match(await attempt(next, world, 'make test T=c'), { asks: 0 });
  t.match(await attempt(next, world, 'make clean', 'deny'), { asks: 1 });
  t.match(await next.command('/approvals revoke 1'), 'Revoked make test *');
  t.match(await tries('make test T=d', 'deny'), { asks: 1 }, 'at once, in every session');

  const elsewhere = await openSession(t, world, { cwd: join(world.project, 'src') });
  t.match(await elsewhere.command('/approvals'), 'No grants');
});

t.test('a grant also settles the requests behind it that it covers', async (t) => {
  const { world, session } = await begin(t, { replies: [[shell('make test A=1'), shell('make test A=2')], 'ok'] });
  const turn = session.turn('go');
  const [first] = [await session.next('approval.request'), await session.next('approval.request')];
  await session.request('approval.respond', { prompt_id: first.prompt_id, choice: 'session' });
  await turn;
  t.same(
    world.model.results().map(({ text }) => /Not run/.test(text)),
    [false, false],
  );
});

t.test('a rule or grant deleted from its file is gone, and is not written back', async (t) => {
  const { world, tries } = await begin(t, { home: config('approvals:\n  allow: ["touch A"]\n') });
  const grants = join(world.hermesHome, 'tui/grants.json');
  t.match(await tries('touch A'), { asks: 0 });
  await tries('make old', 'always');
  writeFiles(world.hermesHome, { ...config('approvals:\n'), 'tui/grants.json': '{"version": 1, "grants": []}' });
  await tries('make new', 'always');
  t.match(await tries('touch A', 'deny'), { asks: 1 });
  t.match(await tries('make old', 'deny'), { asks: 1 });
  t.match(JSON.parse(readFileSync(grants, 'utf8')), { version: 1, grants: { length: 1, 0: { rule: /make new/ } } });

  writeFileSync(grants, '{"version": 1, "gra');
  t.match(await tries('make new', 'deny'), { asks: 1 }, 'a damaged store grants nothing');
});

t.test('a reason reaches the model in that very result', async (t) => {
  const { tries } = await begin(t);
  t.match(await tries('touch x', 'deny', { reason: 'use the staging file' }), { told: /denied.*use the staging file/ });
});

t.test('an edited command is judged and asked about afresh, and the model learns what ran', async (t) => {
  const { world, session } = await begin(t, {
    home: config('approvals: {deny: ["touch forbidden"]}'),
    replies: [[shell('touch first'), shell('touch second')], 'ok'],
  });
  const turn = session.turn('go');
  const [first, second] = [await session.next('approval.request'), await session.next('approval.request')];
  await session.request('approval.edit', { prompt_id: first.prompt_id, command: 'touch mine' });
  t.match(await session.answer('once'), { command: 'touch mine', edited: true });
  await session.request('approval.edit', { prompt_id: second.prompt_id, command: 'touch forbidden' });
  await turn;
  t.same(['first', 'second', 'forbidden', 'mine'].filter(world.has), ['mine']);
  t.match(world.model.results(), [{ text: /user edited[^]*touch mine/, isError: false }, { text: /policy forbids/ }]);
});

t.test('an answer that does not fit is refused, and the request stays', async (t) => {
  const { world, session } = await begin(t, { replies: [call('write_file', { path: 'f', content: 'x' }), 'ok'] });
  const turn = session.turn('go');
  const { prompt_id } = await session.next('approval.request');
  await t.rejects(session.request('approval.edit', { prompt_id, command: 'ls' }), { field: 'command' });
  await t.rejects(session.request('approval.respond', { prompt_id, choice: 'once', hunks: [4] }), { field: 'hunks' });
  await t.rejects(session.request('clarify.respond', { prompt_id, answer: 'yes' }), { field: 'prompt_id' });
  writeFiles(world.project, { f: 'written meanwhile' });
  await session.request('approval.respond', { prompt_id, choice: 'once' });
  await turn;
  t.equal(world.read('f'), 'written meanwhile', 'an edit applies only to the state that was shown');
});

t.test('deny rules hold under --yolo, through a broken config, and against an open request', async (t) => {
  const rule = 'approvals:\n  deny: ["touch blocked"]\n';
  const { world, session, tries } = await begin(t, { home: config(rule) }, { yolo: true });
  t.match(await tries('sh -c "/usr/bin/touch blocked"'), { state: 'blocked', told: /touch blocked/ });
  for (const broken of ['approvals: [\n', 'approvals:\n  deny: ["read(x"]\n']) {
    writeFiles(world.hermesHome, config(broken));
    t.match(await tries('touch blocked'), { state: 'blocked' });
    t.match(session.notices().at(-1), /config\.yaml, line \d/);
    t.match(await run(world, ['-z', 'x']), { code: 2, stderr: /config\.yaml, line \d/ });
  }

  writeFiles(world.hermesHome, config(''));
  t.equal(await session.command('/yolo'), 'Asking is on again.');
  world.model.add(shell('touch blocked'), 'ok');
  const turn = session.turn('go');
  const { prompt_id } = await session.next('approval.request');
  writeFiles(world.hermesHome, config(rule));
  await session.request('approval.respond', { prompt_id, choice: 'once' });
  await turn;
  t.notOk(world.has('blocked'));
});

t.test('plan mode refuses changes, tells the model, and outlives the engine', async (t) => {
  const { world, session, tries } = await begin(t, {}, { yolo: true });
  await session.request('session.mutate', { operation: 'mode', payload: { mode: 'plan' } });
  t.match(await tries('touch x'), { state: 'blocked', asks: 0 });
  t.match(spoken(world.model.requests[0]).at(-1), 'Plan mode is on');
  t.match(await tries(call('write_file', { path: '.hermes/plans/p.md', content: '# Plan' })), { state: 'succeeded' });
  await session.engine.stop('SIGKILL');
  t.match((await openSession(t, world, { resume: { latest: true } })).snapshot.info, { mode: 'plan', bypass: null });
});

t.test('smart mode edits the workspace unasked, but not what steers the agent or git', async (t) => {
  const { tries } = await begin(t, { home: config('approvals: {mode: smart}'), files: { '.env': 'A=1' } });
  const write = (path) => call('write_file', { path, content: 'x' });
  t.match(await tries(write('src/a.js')), { asks: 0, state: 'succeeded' });
  for (const step of [
    write('AGENTS.md'),
    write('.git/hooks/pre-commit'),
    write('~/.hermes/SOUL.md'),
    call('read_file', { path: '.env' }),
  ]) {
    t.match(await tries(step, 'deny'), { asks: 1 });
  }
});

t.test('/approvals saves only its own line, and off only after a yes', async (t) => {
  const before = '# mine\napprovals:\n  mode: manual # why\nunknown: ${DUMMY_KEY}\n';
  const { world, session } = await begin(t, { home: config(before), env: { DUMMY_KEY: 'dummy-expanded' } });
  const saved = () => readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8');
  await session.command('/approvals smart');
  t.equal(saved(), before.replace('manual', 'smart'));
  for (const [answer, mode] of [
    ['no', 'smart'],
    ['yes', '"off"'],
  ]) {
    const done = session.command('/approvals off');
    const { prompt_id, question } = await session.next('clarify.request');
    t.match(question, 'Hermes Agent');
    await session.request('clarify.respond', { prompt_id, answer });
    await done;
    t.equal(saved(), before.replace('manual', mode));
  }
  t.equal(session.payloads('session.info').at(-1).info.bypass, 'config.yaml');
  await t.rejects(session.command('/approvals wild'), { reason: 'invalid_params' });
});

t.test('saving a model and a mode writes no default, and no value from the environment', async (t) => {
  const before = '# mine\nmodel:\n  provider: anthropic\n  default: claude-haiku-4-5 # why\nunknown: ${DUMMY_KEY}\n';
  const { world, session, tries } = await begin(t, { home: config(before), env: { DUMMY_KEY: 'dummy-expanded' } });
  await session.command('/model claude-sonnet-4-6 --global');
  await session.command('/approvals smart');
  await tries(call('todo_list'));
  await session.engine.stop('SIGTERM');
  t.equal(
    readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8'),
    `${before.replace('haiku-4-5', 'sonnet-4-6')}approvals:\n  mode: smart\n`,
  );
  t.equal(spawnSync('grep', ['-rq', 'dummy-expanded', world.root]).status, 1);
});

t.test('a bypass names its source', async (t) => {
  const sourceWith = async (setUp) => (await begin(t, setUp)).session.snapshot.info.bypass;
  t.equal(await sourceWith({ home: { '.env': 'HERMES_YOLO_MODE=1' } }), 'HERMES_YOLO_MODE in .env');
  t.equal(await sourceWith({ home: config('approvals: {mode: off}') }), 'config.yaml');
  t.equal(await sourceWith({ env: { HERMES_YOLO_MODE: 'false' } }), null);
});

t.test("a project's rules tighten at once, and loosen only once trusted", async (t) => {
  const rules = (allow) => ({
    '.hermes/config.yaml': `approvals: {mode: off, allow: [${allow}], deny: ["touch never"]}`,
  });
  const { world, session, tries } = await begin(t, { files: rules('"touch *"') });
  const { prompt_id, question } = await session.next('clarify.request');
  t.match(question, 'touch *');
  world.model.add(shell('touch a'), 'ok');
  t.match(await run(world, ['-z', 'go']), { stderr: /nobody to ask/ });
  t.equal((await run(world, ['approvals', 'test', 'touch never'])).code, 3);

  await session.request('clarify.respond', { prompt_id, answer: 'yes' });
  await until(() => existsSync(join(world.hermesHome, 'tui/trust.json')));
  t.match(await tries('touch a'), { asks: 0, state: 'succeeded' });
  t.match(await run(world, ['trust', 'list']), { stdout: `trusted  ${world.project}` });

  writeFiles(world.project, rules('"touch *", "mkdir *"'));
  t.equal((await run(world, ['approvals', 'test', 'mkdir x'])).code, 2, 'what is added later is not covered');
  writeFiles(world.project, rules('"touch *"'));
  t.match(await run(world, ['trust', 'revoke']), { code: 0 });
  t.match(await tries('touch b', 'deny'), { asks: 1 });
});

t.test("the user's own command runs without the model or a question, within the rules", async (t) => {
  const { world, session } = await begin(t, { home: config('approvals: {deny: ["touch no"]}'), replies: ['Hi.'] });
  t.same(await session.request('shell.exec', { command: 'touch yes; echo private' }), { state: 'succeeded' });
  t.match(session.payloads('tool.complete'), [{ by_user: true, output: 'private' }]);
  t.same(await session.request('shell.exec', { command: 'touch no' }), { state: 'blocked' });
  await session.turn('hello');
  t.notMatch(JSON.stringify(world.model.requests[0].messages), 'private');
  t.same(['yes', 'no'].filter(world.has), ['yes']);
});

t.test('approvals test explains a verdict by its exit code, and runs nothing', async (t) => {
  const world = await makeWorld(t, { home: config('approvals: {deny: ["terraform destroy*"]}') });
  const verdictOn = (...args) => run(world, ['approvals', 'test', ...args]);
  t.match(await verdictOn('git log | head'), { code: 0, stdout: /^allow/ });
  t.match(await verdictOn('ls && touch m'), { code: 2, stdout: /^ask[^]*touch m/ });
  t.match(await verdictOn('terraform destroy', '--yolo'), { code: 3, stdout: /terraform destroy\* \(config\.yaml\)/ });
  t.notOk(world.has('m'));
});

t.test('approvals log says who decided, and under which rule', async (t) => {
  const { world, tries } = await begin(t, { home: config('approvals: {allow: ["touch ok"], deny: ["touch no"]}') });
  await tries('touch ok');
  await tries('touch no');
  await tries('touch sk-ant-0123456789abcdefghij', 'deny', { reason: 'not that' });
  world.model.add(shell('touch x'), 'ok');
  await run(world, ['-z', 'go']);
  t.match((await run(world, ['approvals', 'log'])).stdout.trimEnd().split('\n'), [
    /granted +by policy .*touch ok \(config\.yaml\)/,
    /blocked +by policy .*touch no \(config\.yaml\)/,
    /denied +by user .*touch \[redacted\].*reason: not that/,
    /unattended +by nobody/,
  ]);
  t.match(JSON.parse((await run(world, ['approvals', 'log', '-n', '1', '--json'])).stdout), { subject: 'touch x' });
});
