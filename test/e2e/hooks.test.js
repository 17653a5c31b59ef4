import t from 'tap';
import { HOOK_NAMES } from '#lib/config/settings/hook-kinds.js';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const sh = (script, more) => ({ command: `sh -c '${script}'`, ...more });
const prints = (reply, more) => ({ command: `echo '${JSON.stringify(reply)}'`, ...more });
const settings = (hooks, more) => ({ 'config.yaml': JSON.stringify({ hooks, ...more }) });
const read = () => call('read_file', { path: 'a.txt' });
const files = { 'a.txt': 'alpha' };
const lastRequest = (world) => JSON.stringify(world.model.requests.at(-1));

async function confirm(session, title, answer) {
  const question = await session.next('clarify.request', (asked) => asked.title === title);
  await session.request('clarify.respond', { prompt_id: question.prompt_id, answer });
  return question.question;
}

t.test("shell hooks and plugins hear the same events, a subagent's too", async (t) => {
  const names = HOOK_NAMES.filter((name) => name !== 'pre_command');
  const hooks = Object.fromEntries(names.map((name) => [name, [sh('cat >> shell.log')]]));
  const plugin = `import { appendFileSync } from 'node:fs';
    export default ({ hook }) => ${JSON.stringify(names)}.forEach((name) =>
      hook(name, (event) => appendFileSync('plugin.log', JSON.stringify(event) + '\\n')));`;
  const home = { ...settings(hooks, { hooks_auto_accept: true }), 'tui/plugins/ear.js': plugin };
  const replies = [call('delegate_task', { goal: 'look' }), read(), 'Seen.', 'Done.'];
  const world = await makeWorld(t, { home, files, replies });
  const session = await openSession(t, world);
  await until(async () => (await session.command('/plugins')).includes('loaded'));
  await session.turn('go');
  await session.request('command.observe', { name: 'new' });
  await until(() => ['shell.log', 'plugin.log'].every((name) => world.read(name).includes('on_session_reset')));
  await session.request('session.close');

  const events = world
    .read('shell.log')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const request = 'pre_api_request post_api_request';
  t.equal(
    events.map((event) => event.hook_event_name).join(' '),
    `on_session_start pre_llm_call ${request} pre_tool_call ${request} pre_tool_call post_tool_call ${request} ` +
      `subagent_stop post_tool_call ${request} post_llm_call on_session_end on_session_reset on_session_finalize`,
  );
  t.match(events[8], {
    tool_name: 'read_file',
    tool_input: { path: 'a.txt' },
    session_id: session.snapshot.session_id,
    cwd: world.project,
    extra: { subagent: 'look', status: 'ok', result: /alpha/ },
  });
  t.equal(world.read('plugin.log'), world.read('shell.log'));
});

t.test('a hook blocks or adds context, and never allows', async (t) => {
  const guards = [
    [sh('echo too risky >&2; exit 2'), 'blocked', /too risky/],
    [prints({ decision: 'block', reason: 'not today' }), 'blocked', /: not today$/],
    [prints({ action: 'block', message: 'nor now' }), 'blocked', /: nor now$/],
    [sh('exit 2', { matcher: 'read' }), 'succeeded'],
    [sh('exit 2', { matcher: 'patch|read_.*' }), 'blocked'],
    [sh('exit 1', { fail_closed: false }), 'succeeded'],
    [sh('exit 1', { fail_closed: true }), 'blocked', /code 1/],
    [sh('echo oops', { fail_closed: true }), 'blocked', /not JSON/],
    [{ command: 'no-such-program', fail_closed: true }, 'blocked', /code 127/],
    [{ command: 'sleep 600', timeout: 0.1, fail_closed: false }, 'succeeded'],
    [{ command: 'sleep 600', timeout: 0.1, fail_closed: true }, 'blocked', /more than 0.1 s/],
    [sh('sleep 600 & echo held open >&2; exit 2'), 'blocked', /held open/],
    [sh('sleep 600 & seq 100000; exit 2'), 'blocked', /100000$/],
    [{ command: 'true ; touch shelled', fail_closed: true }, 'succeeded'],
  ];
  const touch = call('terminal', { command: 'touch made' });
  const replies = [...guards.flatMap(() => [read(), 'Done.']), touch, 'Done.', read(), 'Done.', touch, 'Done.', read()];
  const world = await makeWorld(t, { files, replies });
  const session = await openSession(t, world, { accept_hooks: true });
  const use = (hooks) => writeFiles(world.hermesHome, settings(hooks));
  for (const [guard, state, output = /^/] of guards) {
    use({ pre_tool_call: [guard] });
    await session.turn('go');
    t.match(await session.next('tool.complete'), { state, output }, JSON.stringify(guard));
  }
  t.notOk(world.has('shelled'));

  use({ pre_tool_call: [prints({ decision: 'approve' })] });
  await Promise.all([session.turn('go'), session.answer('deny')]);
  t.match(await session.next('tool.complete'), { state: 'denied' });

  use({
    pre_llm_call: [prints({ context: 'It is Friday.' })],
    post_tool_call: [prints({ context: 'Lint is clean.' })],
  });
  await session.turn('go');
  t.match(lastRequest(world), /It is Friday.*alpha.*Lint is clean/);
  await session.next('tool.complete');

  use({ pre_tool_call: [sh('grep -q forbidden && exit 2; exit 0')] });
  const turn = session.turn('go');
  const { prompt_id } = await session.next('approval.request');
  await session.request('approval.edit', { prompt_id, command: 'echo forbidden' });
  await Promise.all([turn, session.answer('once')]);
  t.match(await session.next('tool.complete'), { state: 'blocked' }, 'an edited command is shown to the hook again');

  use({ pre_tool_call: [sh('touch waiting; sleep 600')] });
  const stuck = session.turn('go');
  await until(() => world.has('waiting'));
  await session.request('session.interrupt');
  t.match(await stuck, { outcome: 'interrupted' });
  t.match(await session.next('tool.complete'), { state: 'cancelled' });
});

t.test('a guard that cannot answer makes the call ask, whatever else would allow it', async (t) => {
  const guard = (body) => ({ 'tui/plugins/guard.js': `export default ({ hook }) => hook('pre_tool_call', ${body});` });
  const accepted = (hook) => settings({ pre_tool_call: [hook] }, { hooks_auto_accept: true });
  const write = () => call('write_file', { path: 'made', content: '' });
  const homes = [
    [settings({ pre_tool_call: [sh('exit 2')] }), /no consent yet/],
    [accepted({ command: 'no-such-program' }), /code 127/],
    [accepted({ command: 'sleep 600', timeout: 0.1 }), /more than 0.1 s/],
    [accepted(sh('echo oops')), /not JSON/],
    [guard('() => { throw new Error("slip"); }'), /slip/],
    [guard('() => process.exit(1)'), /plugin guard/],
    [guard('() => {{'), /did not load/],
  ];
  for (const [home, why] of homes) {
    const world = await makeWorld(t, { home, replies: [write(), 'Left.'] });
    const { code, stderr } = await run(world, ['-z', 'go', '--yolo']);
    t.equal(code, 3);
    t.match(stderr, new RegExp(`Not run, with nobody to ask: write_file .*(?=.*could not answer).*${why.source}`));
    t.notOk(world.has('made'));
  }

  const world = await makeWorld(t, { home: accepted(sh('exit 1')), files, replies: [[read(), read()], 'Done.'] });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  for (const choice of ['once', 'deny']) {
    const { prompt_id, choices } = await session.next('approval.request');
    t.same(choices, ['once', 'deny']);
    await session.request('approval.respond', { prompt_id, choice });
  }
  await turn;
  t.same(world.model.results().filter(({ text }) => text.includes('alpha')).length, 1);
});

t.test("a hook's job runs on, and ends with the session", async (t) => {
  const job = '(until [ -e go ]; do sleep 0.05; done; echo ding; touch chimed; exec sleep 600) & echo $! > pid';
  const home = settings({ post_tool_call: [sh(job)] }, { hooks_auto_accept: true });
  const world = await makeWorld(t, { home, files, replies: [read(), 'Done.'] });
  const session = await openSession(t, world);
  await session.turn('go');
  writeFiles(world.project, { go: '' });
  await until(() => world.has('chimed'));
  const pid = Number(world.read('pid'));
  t.ok(isAlive(pid));
  await session.request('session.close');
  await until(() => !isAlive(pid));
});

t.test('consent is asked once, and without it a hook does not run', async (t) => {
  const home = settings({ pre_tool_call: [sh('echo >> ran', { fail_closed: true })] });
  const world = await makeWorld(t, { home, files, replies: [1, 2, 3, 4, 5].flatMap(() => [read(), 'Done.']) });
  await run(world, ['-z', 'go', '--yolo']);
  t.match(lastRequest(world), /hooks blocked this call.*no consent yet/);
  t.notOk(world.has('ran'));
  await run(world, ['-z', 'go', '--accept-hooks']);
  t.equal(world.read('ran'), '\n');

  const session = await openSession(t, world);
  await Promise.all([session.turn('go'), confirm(session, 'Run this hook?', 'no')]);
  t.match(await session.next('tool.complete'), { state: 'blocked', output: /declined/ });
  await session.command('/plugins reload');
  await Promise.all([session.turn('go'), confirm(session, 'Run this hook?', 'yes')]);
  await run(world, ['-z', 'go']);
  t.equal(world.read('ran'), '\n\n\n');
});

t.test("a project's hooks wait for trust", async (t) => {
  const hooks = { pre_llm_call: [sh('touch ran')], pre_tol_call: [sh('true')] };
  const world = await makeWorld(t, {
    files: { '.hermes/config.yaml': JSON.stringify({ hooks }) },
    replies: ['A.', 'B.'],
  });
  const session = await openSession(t, world, { accept_hooks: true });
  await session.turn('go');
  t.notOk(world.has('ran'));
  t.match(session.notices().join(), /pre_tol_call in .*project\/\.hermes\/config\.yaml names no known event/);
  t.match(await confirm(session, 'Trust this folder?', 'yes'), /Run at pre_llm_call: sh -c 'touch ran'/);
  await until(async () => (await session.command('/plugins')).includes('accepted'));
  await session.turn('go');
  t.ok(world.has('ran'));
});

t.test("a guard's failure is told for a call that was queued, answered ahead or edited", async (t) => {
  const home = settings({ pre_tool_call: [sh('! grep -q odd-one')] }, { hooks_auto_accept: true });
  const touch = (name) => call('terminal', { command: `touch ${name}` });
  const replies = [['first', 'odd-one-2', 'odd-one-3', 'odd-one-4'].map(touch), touch('plain'), 'Done.'];
  const world = await makeWorld(t, { home, replies });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  const request = (name, isTold = false) =>
    session.next(
      'approval.request',
      ({ command, description }) => command === `touch ${name}` && /could not answer/.test(description) === isTold,
    );
  const respond = ({ prompt_id }, choice) => session.request('approval.respond', { prompt_id, choice });
  await respond(await request('odd-one-4'), 'deny');
  await respond(await request('odd-one-3'), 'once');
  await respond(await request('first'), 'once');
  await respond(await request('odd-one-2', true), 'once');
  await respond(await request('odd-one-3', true), 'deny');
  await session.request('approval.edit', { prompt_id: (await request('plain')).prompt_id, command: 'touch odd-one-5' });
  await respond(await request('odd-one-5'), 'once');
  await respond(await request('odd-one-5', true), 'deny');
  await turn;
  t.same(['first', 'odd-one-2', 'odd-one-3', 'odd-one-4', 'odd-one-5'].filter(world.has), ['first', 'odd-one-2']);
});
