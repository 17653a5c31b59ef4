import { execFileSync, spawnSync } from 'node:child_process';
import { connect } from 'node:net';
import { join } from 'node:path';
import t from 'tap';
import { hangUp } from '#lib/client/sockets.js';
import { homeAt } from '#lib/config/home.js';
import { listEngines } from '#lib/config/sockets.js';
import { openSession } from '../support/engine.js';
import { startGateway } from '../support/gateway.js';
import { call, hold } from '../support/model-server.js';
import { run, spoken, start } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { until } from '../support/wait.js';
import { PROGRAM } from '../support/world.js';

const announced = async (session, id) =>
  (await session.next('notice', ({ text }) => text.startsWith(`The card ${id} `) && / is /.test(text))).text;
const withoutTmux = spawnSync('tmux', ['-V']).error && 'needs tmux';

t.test('cards run in their own worktrees, and ask the session that dispatched them', async (t) => {
  const command = 'touch made && git add made && git commit -qm Made';
  const replies = [call('terminal', { command }), 'Made it.', 'I tried.\nBLOCKED: no key', hold()];
  const world = await makeRepositoryWorld(t, { replies });
  const session = await openSession(t, world);
  await session.command('/kanban create "Make a file"');
  await session.command('/kanban create Publish --parent t1');
  const twice = await Promise.all([session.command('/kanban dispatch'), session.command('/kanban dispatch')]);
  t.equal(twice.filter((output) => output.includes('Started t1')).length, 1);

  await session.next('approval.request');
  await session.request('session.interrupt');
  await session.next('notice', ({ text }) => text.includes('still waits'));
  await session.command('/kanban dispatch');
  t.match(await session.answer('once'), { asker: 'card t1 "Make a file"', command, cwd: '.worktrees/default-t1' });
  t.match(await announced(session, 't1'), /is done: Made it\.[^]*Now ready: t2/);
  t.equal(world.git('log', '-1', '--format=%s', 'hermes/default-t1'), 'Made');
  t.notOk(world.has('made'));
  t.equal(world.git('status', '--porcelain'), '');
  t.match(await session.command('/kanban log t1'), /waits for approval[^]*terminal succeeded[^]*done: Made it/);
  t.match(await session.command('/kanban runs t1'), /done .*\d{8}_\d{6}_/);

  await session.command('/kanban dispatch');
  t.match(await announced(session, 't2'), 'is blocked: no key');
  t.ok(world.has('.worktrees/default-t2/made'), 'it starts from the card that it follows');
  t.match(spoken(world.model.requests[2]).join(), /hermes\/default-t1.*Made it/);

  await session.command('/kanban unblock t2');
  await session.command('/kanban dispatch');
  await world.model.request(4);
  t.match(await session.request('session.worktree', { arg: 'list' }), { output: /default-t2 +in use/ });
  await run(world, ['kanban', 'block', 't2', 'not today']);
  t.match(await announced(session, 't2'), 'is blocked: not today');
  t.match(JSON.parse(await session.command('/kanban runs t2 --json')), [
    { outcome: 'blocked' },
    { outcome: 'stopped' },
  ]);

  world.model.add(call('terminal', { command: 'touch late' }));
  await session.command('/kanban unblock t2');
  await session.command('/kanban dispatch');
  await session.next('approval.request');
  const { runs } = JSON.parse(await session.command('/kanban show t2 --json'));
  await hangUp(session.engine.stream);
  const stream = connect(listEngines(homeAt(world.hermesHome))[0].socket);
  const back = await openSession(t, world, { resume: { session_id: runs.at(-1).session_id }, engine: { stream } });
  t.match(back.snapshot.prompts, [{ command: 'touch late' }], 'it waits after the dispatcher has gone');
});

t.test('from the shell: a crash is noticed, and approvals wait for whoever attaches', async (t) => {
  const touch = (name) => call('terminal', { command: `touch ${name}` });
  const world = await makeRepositoryWorld(t, { replies: [hold(), touch('here'), 'One.', touch('there'), 'Two.'] });
  const kanban = async (...words) => (await run(world, ['kanban', ...words])).stdout;
  const dispatch = () => {
    const child = start(world, ['kanban', 'dispatch']);
    t.teardown(() => child.kill('SIGKILL'));
    return child;
  };
  t.match(JSON.parse(await kanban('create', 'One', '--body', '- a list', '--json')), { id: 't1', body: '- a list' });
  const doomed = dispatch();
  await world.model.request(1);
  doomed.kill('SIGKILL');
  await doomed.done;
  t.match(await kanban('diag'), /t1 +blocked +The process that ran it/);
  await kanban('unblock', 't1');

  const foreground = dispatch();
  const [, id] = await until(() =>
    /waits for approval. To answer: hermes-tui attach (\S+)/.exec(foreground.output.stdout),
  );
  const { socket } = listEngines(homeAt(world.hermesHome)).find(({ pid }) => pid === foreground.pid);
  const allow = async (viewer, card) => {
    const { prompt_id } = viewer.snapshot.prompts[0] ?? (await viewer.next('approval.request'));
    await viewer.request('approval.respond', { prompt_id, choice: 'once' });
    t.match(await announced(viewer, card), 'is done');
    viewer.engine.stream.end();
  };
  await allow(await openSession(t, world, { resume: { session_id: id }, engine: { stream: connect(socket) } }), 't1');
  t.match(await foreground.done, { code: 0, stdout: /is done: One/ });

  const gateway = await startGateway(t, world);
  await kanban('create', 'Two');
  const [, session_id] = /Started t2[^]*attach (\S+)/.exec(await kanban('dispatch'));
  await allow(await gateway.open({ resume: { session_id } }), 't2');
  t.ok(world.has('.worktrees/default-t1/here') && world.has('.worktrees/default-t2/there'));
});

t.test('the board and a card’s dialog under tmux', { skip: withoutTmux }, async (t) => {
  const world = await makeRepositoryWorld(t, { replies: [call('terminal', { command: 'touch made' }), 'Made it.'] });
  const options = { cwd: world.project, env: world.env, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', join(world.root, 'tmux'), ...args], options);
  const screen = () => tmux('capture-pane', '-p');
  const sees = (pattern) => until(() => pattern.exec(screen()), screen);
  const type = (text) => tmux('send-keys', text, 'Enter');
  tmux('new-session', '-d', '-x', '100', '-y', '30', process.execPath, PROGRAM);
  try {
    await sees(/manual/);
    type('/kanban create "Make a file"');
    await sees(/Created t1/);
    type('/kanban create Publish --parent t1');
    await sees(/Created t2/);
    type('/kanban list');
    await sees(/TODO 1 +READY 1 +RUNNING 0 +DONE 0.*\n.*\n.*t2 Publish +t1 Make a file/);
    tmux('send-keys', 'q');
    await until(() => !screen().includes('READY'));
    type('/kanban dispatch');
    await sees(/card t1 "Make a file"[^]*y allow +n deny/);
    tmux('send-keys', 'y');
    await sees(/is done: Made it/);
    t.ok(world.has('.worktrees/default-t1/made'));
  } finally {
    tmux('kill-server');
  }
});
