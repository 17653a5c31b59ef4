import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { DAY_MS } from '#lib/base/duration.js';
import { openSession } from '../support/engine.js';
import { call, gate, say } from '../support/model-server.js';
import { BWRAP, withNamespaces } from '../support/namespaces.js';
import { run, sessionFiles, spoken } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { launch, openTerminal } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { makeWorld, PROGRAM } from '../support/world.js';

const squeeze = (text) => text.replace(/\s/g, '');
/** In the chat pane or on the bare terminal, wherever the lines break. */
const seesWrapped = (app, words) =>
  app.until(
    () => squeeze(app.lines.map((line) => line.split('│')[1] ?? line).join('')).includes(squeeze(words)),
    words,
  );

t.jobs = 2;

t.test('a full disk refuses the message and keeps it, and it goes once there is room', withNamespaces, async (t) => {
  const world = await makeWorld(t, { replies: ['One.', 'Two.'] });
  mkdirSync(world.hermesHome);
  // The tiny disk exists only inside, so a shell in there fills and empties it when told to.
  const script = `(read _ <fill; head -c 2000000 /dev/zero >"$0/ballast"; : >full; read _ <free; rm "$0/ballast"; : >freed) 2>/dev/null & exec "$@"`;
  spawnSync('mkfifo', ['fill', 'free'], { cwd: world.project });
  const tiny = [
    '--unshare-pid',
    '--proc',
    '/proc',
    '--die-with-parent',
    '--size',
    '1048576',
    '--tmpfs',
    world.hermesHome,
  ];
  const app = openTerminal(t, world, [
    ...BWRAP,
    ...tiny,
    'sh',
    '-c',
    script,
    world.hermesHome,
    process.execPath,
    PROGRAM,
  ]);
  const tell = (order, done) => (writeFileSync(join(world.project, order), '\n'), until(() => world.has(done)));
  await app.ready();
  await app.ask('first');
  await app.sees('One.');
  await app.idle();
  await tell('fill', 'full');
  const long = 'word '.repeat(2000).trim();
  app.paste(long);
  await app.until(() => app.draft !== '');
  app.press('Enter');
  await seesWrapped(app, '(ENOSPC); free some space');
  await app.until(() => app.draft !== '');
  t.equal(world.model.requests.length, 1);
  await tell('free', 'freed');
  app.press('Enter');
  await app.sees('Two.');
  t.match(spoken(world.model.requests[1]), [/first/, /One\./, long]);
  t.equal(await app.quit(), 0);
});

t.test('a read-only home says so, keeps the draft and harms no session', withNamespaces, async (t) => {
  const world = await makeWorld(t, { replies: ['Stored.'] });
  await run(world, ['-z', 'earlier']);
  const readOnly = [...BWRAP, '--ro-bind', world.env.HOME, world.env.HOME, process.execPath, PROGRAM];
  const app = openTerminal(t, world, readOnly);
  await app.ready();
  await app.ask('keep me');
  await seesWrapped(app, '(EROFS); free some space, or make the folder writable');
  await app.hasDraft('keep me');
  const resumed = openTerminal(t, world, [...readOnly, '-c']);
  await seesWrapped(resumed, '(EROFS); check that');
  t.equal(world.model.requests.length, 1);
});

t.test('a deleted working folder is named, and the conversation outlives it and the engine', async (t) => {
  const world = await makeWorld(t, { replies: ['One.', call('terminal', { command: 'ls' }), 'Two.', 'Three.'] });
  const app = await launch(t, world, { args: ['--yolo'] });
  await app.ask('first');
  await app.sees('One.');
  rmSync(world.project, { recursive: true });
  await app.ask('second');
  await app.sees('Two.');
  await app.idle();
  t.match(world.model.results(), [{ isError: true, text: `${world.project} does not exist` }]);
  process.kill(app.enginePid, 'SIGKILL');
  await app.sees('was restarted');
  await app.ask('third');
  await app.sees('Three.');
  t.match(spoken(world.model.requests.at(-1)).join(), /first.*One.*second.*Two.*third/s);
});

t.test('two programs that open one session share it, and one file has both their words', async (t) => {
  const world = await makeWorld(t, { replies: ['One.', 'Two.', 'Three.'] });
  await run(world, ['-z', 'first']);
  const [left, right] = await Promise.all([1, 2].map(() => launch(t, world, { args: ['-c'] })));
  await left.ask('second');
  await right.sees('› second', 'Two.');
  await right.ask('third');
  await left.sees('› third', 'Three.');
  t.same([await left.quit(), await right.quit()], [0, 0]);
  const [file, ...others] = sessionFiles(world);
  t.same(others, []);
  t.match(readFileSync(file, 'utf8'), /first.*second.*third/s);
});

async function worldWithClock(t, options) {
  const world = await makeWorld(t, options);
  const file = join(world.root, 'shift');
  const shift = (days) => writeFileSync(file, String(days * DAY_MS));
  shift(0);
  const shim = new URL('../support/shifted-clock.js', import.meta.url);
  Object.assign(world.env, { CLOCK_SHIFT_FILE: file, NODE_OPTIONS: `--import=${shim.href}` });
  return { world, shift };
}

t.test('a jump of the clock neither ends a turn, nor answers a request, nor shows a negative time', async (t) => {
  const pause = gate();
  const replies = [[say(['Half', pause]), call('write_file', { path: '../out', content: 'x' })], 'Done.'];
  const { world, shift } = await worldWithClock(t, { replies });
  const app = await launch(t, world);
  await app.ask('go');
  await app.sees('Half');
  shift(400);
  pause.open();
  await app.sees('approval pending');
  shift(-400);
  await app.approve();
  await app.sees('Done.');
  await app.ask('/usage');
  await app.sees('Duration');
  t.notMatch(app.text, /\s-\d|NaN/);
  t.match(world.model.results(), [{ isError: false }]);
});

t.test('a clock that leaps ahead prunes nothing, and says why', async (t) => {
  const home = { 'config.yaml': 'sessions:\n  auto_prune: true\n' };
  const { world, shift } = await worldWithClock(t, { replies: ['One.', 'Two.', 'Three.'], home });
  await run(world, ['-z', 'first']);
  shift(400);
  const session = await openSession(t, world);
  await session.turn('second');
  t.match(await session.next('notice'), { text: /clock/ });
  t.equal(sessionFiles(world).length, 2);
});

t.test('the name of a folder stays text in the title and in a notification', async (t) => {
  const pause = gate();
  const world = await makeWorld(t, { replies: [[pause, call('write_file', { path: '../../out', content: 'x' })]] });
  const project = join(world.project, 'a\x07\x1b]2;taken\x07\x9c\x1b[41m\n;b');
  mkdirSync(project);
  const app = await launch(t, { ...world, project }, { env: { TERM_PROGRAM: 'WezTerm' } });
  await app.ask('go');
  // The terminal loses focus after the last key, and the echo of that key shows that both were read.
  app.type('x\x1b[O');
  await app.hasDraft('x');
  pause.open();
  await app.until(() => app.title.startsWith('approval pending'));
  const [, notified] = await app.until(() => /\x1b\]9;([^\x07]*)\x07/.exec(app.raw), 'a notification');
  t.match(notified, /^hermes-tui: An approval waits in a[^\p{Cc};]*b$/u);
  t.match(app.title, /hermes-tui · a.*b$/);
  for (const sequence of ['\x1b]2;taken', '\x9c', '\x1b[41m\r\n'])
    t.notOk(app.raw.includes(sequence), JSON.stringify(sequence));
});

const runWithMounts = (world, mounts, args) => run(world, args, { under: [...BWRAP, ...mounts] });

t.test('a new home that cannot be written is called read-only or full, never missing', withNamespaces, async (t) => {
  const world = await makeWorld(t);
  const { HOME } = world.env;
  const readOnly = ['--ro-bind', HOME, HOME];
  for (const line of [
    '-z hi',
    'config set A_KEY b',
    'config set display.skin light',
    'cron add 1h x',
    'backup create',
  ]) {
    const { code, stderr } = await runWithMounts(world, readOnly, line.split(' '));
    t.match({ code, stderr }, { code: 2, stderr: /EROFS/ }, line);
    t.notMatch(stderr, 'details in', 'no log is named that could not be written');
  }
  t.match((await runWithMounts(world, readOnly, ['doctor'])).stdout, /FAIL +Home .*read-only/);
  const tiny = ['--size', '1048576', '--tmpfs', HOME];
  t.match((await runWithMounts(world, tiny, ['doctor'])).stdout, /warn +Home .*nearly full, with 1 MB left/);
  const filled = [...tiny, 'sh', '-c', 'head -c 2000000 /dev/zero >~/ballast; exec "$@"', 'sh'];
  t.match(await runWithMounts(world, filled, ['doctor']), { code: 2, stdout: /FAIL +Home .*The disk is full/ });
});

t.test('doctor names the AppArmor profile where that may be what stops the sandbox', withNamespaces, async (t) => {
  const world = await makeWorld(t);
  const doctorWith = async (value) => {
    writeFiles(world.root, { 'kernel/apparmor_restrict_unprivileged_userns': `${value}\n` });
    const mounts = ['--ro-bind', join(world.root, 'kernel'), '/proc/sys/kernel', '--setenv', 'PATH', '/nowhere'];
    return (await runWithMounts(world, mounts, ['doctor'])).stdout;
  };
  t.match(await doctorWith(1), /warn +Sandbox .*apparmor-profiles.*bwrap-userns-restrict/);
  t.match(await doctorWith(0), /warn +Sandbox .*It needs bubblewrap/);
});
