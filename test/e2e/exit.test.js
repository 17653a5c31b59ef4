import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call, hold, say } from '../support/model-server.js';
import { childrenOf, DIALOG_HAS_FOCUS, launch, openTerminal } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld, PROGRAM } from '../support/world.js';

const START = `'${process.execPath}' '${PROGRAM}'`;
const run = (command) => call('terminal', { command });
const allGone = (...pids) => until(() => !pids.some(isAlive), `processes ${pids.join()} to end`);

function assertRestored(t, { emulator, raw, title, cursor }) {
  const { bracketedPasteMode, wraparoundMode, mouseTrackingMode } = emulator.modes;
  t.notOk(emulator.modes.sendFocusMode, 'focus is not reported');
  const count = (sequence) => raw.split(sequence).length;
  t.same(
    [emulator.buffer.active.type, cursor.visible, bracketedPasteMode, wraparoundMode, mouseTrackingMode, title],
    ['normal', true, false, true, 'none', 'before'],
  );
  t.same([count('\x1b[<u'), count('\x1b[>4m')], [count('\x1b[>5u'), count('\x1b[>4;1m')], 'keyboard protocols are off');
}

/** Under a shell that records the terminal's settings on both sides of the run. */
async function launchWatched(t, world, command) {
  const script = `printf '\\033]2;before\\007'; stty -g >before; ${command}; code=$?; stty -g >after; exit $code`;
  const app = openTerminal(t, world, ['sh', '-c', script], { cols: 160 });
  await app.sees(DIALOG_HAS_FOCUS);
  const [screen] = childrenOf(app.pid);
  return { app, screen, engine: childrenOf(screen)[0] };
}

for (const [way, code] of Object.entries({ 'Ctrl+D': 0, SIGTERM: 143, SIGHUP: 129, SIGINT: 130, crash: 1 })) {
  t.test(`${way} with a dialog open restores the terminal, and runs nothing`, async (t) => {
    const files = { 'fault.cjs': "process.on('SIGUSR2', () => { throw new Error('planted fault'); });" };
    const world = await makeWorld(t, { files, replies: [run('touch ran')] });
    const { app, screen, engine } = await launchWatched(
      t,
      world,
      `'${process.execPath}' -r ./fault.cjs '${PROGRAM}' -q go`,
    );
    if (way === 'Ctrl+D') {
      app.press(way);
    } else {
      app.type('half a thought');
      await app.hasDraft('half a thought');
      process.kill(screen, way === 'crash' ? 'SIGUSR2' : way);
    }
    t.equal(await app.exited(), code);
    assertRestored(t, app);
    t.equal(world.read('after'), world.read('before'));
    t.match(app.text, way === 'Ctrl+D' ? 'Still running. To return: hermes-tui attach' : 'Not sent:\nhalf a thought');
    if (way === 'Ctrl+D') {
      t.ok(isAlive(engine), 'its request waits');
      process.kill(engine);
      await until(() => !isAlive(engine), 'the engine to end');
    }
    t.same([isAlive(engine), world.has('ran')], [false, false]);
    if (way !== 'crash') return;
    const log = join(world.hermesHome, 'tui/logs/agent.log');
    t.equal(
      app.text.trim().split('\n').at(-1),
      `hermes-tui: An internal error closed the screen; the details are in ${log}`,
    );
    t.match(readFileSync(log, 'utf8'), 'planted fault');
  });
}

t.test('/exit from an idle screen restores the terminal', async (t) => {
  const world = await makeWorld(t, { replies: [run('touch ran'), 'Done.'] });
  const { app } = await launchWatched(t, world, `${START} -q go`);
  await app.approve('touch ran');
  await app.sees('Done.');
  await app.idle();
  await app.ask('/exit');
  await app.until(() => world.has('after') && world.read('after') && app.title === 'before');
  assertRestored(t, app);
  t.equal(world.read('after'), world.read('before'));
});

for (const [way, leave] of Object.entries({
  '/exit with a dialog open': async (app) => {
    app.press('Tab');
    await app.seesNo(DIALOG_HAS_FOCUS);
    await app.ask('/exit');
  },
  'SIGTERM of an idle screen': async (app, screen) => {
    app.press('Esc');
    await app.idle();
    process.kill(screen, 'SIGTERM');
  },
})) {
  t.test(`${way} restores the terminal`, async (t) => {
    const world = await makeWorld(t, { replies: [run('touch ran')] });
    const { app, screen, engine } = await launchWatched(t, world, `${START} -q go`);
    // After /exit the request goes on waiting.
    t.teardown(() => isAlive(engine) && process.kill(engine));
    await leave(app, screen);
    await app.exited();
    assertRestored(t, app);
    t.same([world.read('after'), world.has('ran')], [world.read('before'), false]);
  });
}

t.test('Ctrl+Z gives the terminal back, and fg repaints at the new size', async (t) => {
  const world = await makeWorld(t, { replies: [run('touch ran'), 'Done.'] });
  // With editing, bash would set terminal modes of its own.
  const app = openTerminal(t, world, ['bash', '--norc', '--noediting', '-i']);
  app.type(`printf '\\033]2;before\\007'; ${START} -q go\r`);
  await app.sees(DIALOG_HAS_FOCUS);
  app.press('Ctrl+Z');
  await app.sees('Stopped');
  assertRestored(t, app);
  app.resize(90, 26);
  app.type('fg\r');
  await app.until(() => app.lines[0].endsWith('╮') && /approval pending/.test(app.statusBar));
  await app.approve('$ touch ran');
  await app.sees('Done.');
  await app.idle();
  app.press('Ctrl+Z');
  await app.sees(/Stopped[^]*Stopped/);
  assertRestored(t, app);
  app.type('fg\r');
  await app.sees('Done.', 'Type a message');
  app.press('Ctrl+D');
  await app.sees('To resume');
  assertRestored(t, app);
});

t.test('a piped prompt still leaves the keyboard to the screen', async (t) => {
  const world = await makeWorld(t, { replies: [run('touch ran'), 'Done.'] });
  const app = openTerminal(t, world, ['sh', '-c', `echo piped | ${START} -q go`]);
  await app.approve('$ touch ran');
  await app.sees('piped', 'Done.');
  t.equal(await app.quit(), 0);
});

for (const { state, reply, sign } of [
  { state: 'idle', reply: 'Said.', sign: /took \d/ },
  { state: 'streaming', reply: [say('Said.'), hold()], sign: 'Said.' },
  { state: 'asking', reply: [say('Said.'), run('touch ran')], sign: DIALOG_HAS_FOCUS },
]) {
  t.test(`the terminal closes while ${state}, and no SIGHUP arrives`, async (t) => {
    const world = await makeWorld(t, { replies: [reply] });
    // Only the session's leader is sent the signal; this one ignores it, and lives to record the exit code.
    const app = openTerminal(t, world, ['sh', '-c', `trap '' HUP; ${START} -q go; echo $? >code`]);
    await app.sees(sign);
    const [screen] = childrenOf(app.pid);
    const children = childrenOf(screen);
    app.hangUp();
    await allGone(app.pid, screen, ...children);
    t.same([world.read('code'), world.has('ran')], ['129\n', false]);
    await (await launch(t, world, { args: ['-c'] })).sees('› go', 'Said.');
  });
}

async function launchRunningCommand(t) {
  const world = await makeWorld(t, { replies: [run("trap '' TERM HUP; echo pid-$$; sleep 300"), 'Back again.'] });
  const app = await launch(t, world, { args: ['--yolo', '-q', 'go'] });
  await app.sees(/pid-\d+/);
  return { world, app, command: /pid-(\d+)/.exec(app.text)[1] };
}

t.test('SIGKILL of the screen leaves nothing behind, and the session resumes', async (t) => {
  const { world, app, command } = await launchRunningCommand(t);
  const engine = app.enginePid;
  process.kill(app.pid, 'SIGKILL');
  await allGone(engine, command);
  const resumed = await launch(t, world, { args: ['-c', '-q', 'hi'] });
  await resumed.sees('› go', 'Back again.');
  t.match(world.model.results(), [{ isError: true }]);
});

t.test('after SIGKILL of the engine the screen says so, loses no words, and carries on', async (t) => {
  const { world, app, command } = await launchRunningCommand(t);
  await app.ask('in line');
  await app.sees('queued');
  app.type('my draft');
  await app.hasDraft('my draft');
  process.kill(app.enginePid, 'SIGKILL');
  await app.sees('was restarted', '› go', '› in line', 'Back again.');
  await allGone(command);
  t.equal(app.draft, 'my draft');
  t.match(world.model.results(), [{ isError: true }]);
});
