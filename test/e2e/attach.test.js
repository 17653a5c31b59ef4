import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { findEngine } from '#lib/cli/engines/live.js';
import { openSession } from '../support/engine.js';
import { call, gate, hold, say } from '../support/model-server.js';
import { run, sessionFiles } from '../support/program.js';
import { NEEDS_SSHD, startSshd } from '../support/sshd.js';
import { launch } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld, PROGRAM } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const isWaiting = async (world) => /waiting for you +0 attached/.test((await run(world, ['gateway', 'status'])).stdout);

/** Starts a turn that will ask to run `touch marker` once the screen has left by `leave`. */
async function leaveRunning(t, world, leave, options) {
  const pause = gate();
  world.model.add([say('Working.'), pause, shell('touch marker')], 'All done.');
  const app = await launch(t, world, options);
  await app.ask('long task');
  await app.sees('Working.');
  const { enginePid } = app;
  t.teardown(async () => {
    if (isAlive(enginePid)) spawnSync('kill', [String(enginePid)]);
    await until(() => !isAlive(enginePid));
  });
  await leave(app);
  await app.exited();
  pause.open();
  await until(() => isWaiting(world));
  return { app, enginePid };
}

t.test('detach, come back, and the same approval is waiting', async (t) => {
  const world = await makeWorld(t);
  const { app, enginePid } = await leaveRunning(t, world, (app) => app.ask('/detach'));
  await app.sees(/Still running. To return: hermes-tui attach \d{8}_/);

  const watcher = await launch(t, world, { args: ['attach', '--read-only'] });
  await watcher.sees('read-only', 'touch marker');
  const back = await launch(t, world, { args: ['-c'] });
  await back.approve('touch marker');
  await Promise.all([back.sees('All done.'), watcher.sees('All done.')]);
  t.ok(world.has('marker'));
  await watcher.ask('may I?');
  await watcher.sees('lacks session:submit');
  await watcher.dispose();
  await back.quit();
  await until(() => !isAlive(enginePid), 'the engine to leave, with nothing left to do');

  const later = await launch(t, world, { args: ['attach'] });
  await later.sees('All done.');
});

t.test('with nobody attached, an approval does not expire', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'approvals: {timeout: 0.2}' } });
  await leaveRunning(t, world, (app) => app.hangUp(), { env: { SSH_CONNECTION: 'x' } });
  await sleep(600);
  t.ok(await isWaiting(world), 'and a hang-up under SSH detached');
  await (await launch(t, world, { args: ['attach'] })).sees('expired');
});

t.test('gateway.on_hangup chooses either way', async (t) => {
  const detaching = await makeWorld(t, { home: { 'config.yaml': 'gateway: {on_hangup: detach}' } });
  await leaveRunning(t, detaching, (app) => app.hangUp());

  const world = await makeWorld(t, {
    home: { 'config.yaml': 'gateway: {on_hangup: stop}' },
    replies: [[say('Working.'), hold()]],
  });
  const app = await launch(t, world, { env: { SSH_CONNECTION: 'x' } });
  await app.ask('go');
  await app.sees('Working.');
  const { enginePid } = app;
  app.hangUp();
  await until(() => !isAlive(enginePid));
  t.match(readFileSync(sessionFiles(world)[0], 'utf8'), '"outcome":"interrupted"');
});

t.test('attach --ssh shows here what runs there', NEEDS_SSHD, async (t) => {
  const world = await makeWorld(t);
  await leaveRunning(t, world, (app) => app.ask('/handoff'));

  const local = await makeWorld(t);
  const env = { PATH: `${await startSshd(t, local.root)}:${local.env.PATH}` };
  const remote = `echo noise from a start-up file; env -i HOME=${world.env.HOME} ${process.execPath} ${PROGRAM}`;
  const failed = await launch(t, local, {
    args: ['attach', '--ssh', 'far', '--remote-command', 'no-such-program'],
    env,
    ready: false,
  });
  t.equal(await failed.exited(), 2);
  await failed.sees('Cannot attach through far', '--remote-command');

  const app = await launch(t, local, { args: ['attach', '--ssh', 'far', '--remote-command', remote], env });
  await app.approve('touch marker');
  await app.sees('All done.', 'manual · far');
  t.ok(world.has('marker'));
  t.equal(await app.quit(), 0);
  await app.sees('hermes-tui attach --ssh far');
});

t.test('with no session named, one that waits for an answer comes before a more recent one', async (t) => {
  const world = await makeWorld(t, { replies: [call('terminal', { command: 'touch a' }), 'Idle.'] });
  const waiting = await openSession(t, world);
  await waiting.submit('one');
  await waiting.next('approval.request');
  await (await openSession(t, world)).turn('two');
  process.env.HERMES_HOME = world.hermesHome;
  t.teardown(() => delete process.env.HERMES_HOME);
  t.match(await findEngine(undefined, world.project), { sessionId: waiting.snapshot.session_id });
});
