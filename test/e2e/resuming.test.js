// Coming back to a session when the folder, the disk or the machine is no longer as it was.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, gate, say } from '../support/model-server.js';
import { BWRAP, CONTAINER, withNamespaces } from '../support/namespaces.js';
import { run, sessionFiles, spoken, start } from '../support/program.js';
import { launch, openTerminal } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { makeWorld, PROGRAM } from '../support/world.js';

const writeNotes = () => call('write_file', { path: 'notes.txt', content: 'kept' });
const YOLO = { 'config.yaml': 'approvals: {mode: "off"}' };

t.jobs = 2;

t.test('a session follows its renamed folder, and is moved by hand to a copy', async (t) => {
  const replies = [call('terminal', { command: 'cd src' }), 'One.', writeNotes(), 'Two.', 'Three.', 'Four.'];
  const world = await makeWorld(t, { replies, home: YOLO, files: { 'src/a': '' } });
  const [second, third, copy] = ['second', 'third', 'copy'].map((name) => join(world.root, name));
  await run(world, ['-z', 'first']);
  renameSync(world.project, second);
  t.match(await run(world, ['-r', 'latest', '-z', 'write'], { cwd: second }), { code: 0, stderr: /^$/ });
  t.equal(readFileSync(join(second, 'notes.txt'), 'utf8'), 'kept');
  t.notOk(existsSync(world.project));
  renameSync(second, third);
  t.match(await run(world, ['-c', '-z', 'again'], { cwd: third }), { code: 0, stdout: 'Three.' });

  cpSync(third, copy, { recursive: true });
  rmSync(third, { recursive: true });
  const id = basename(sessionFiles(world)[0], '.jsonl');
  t.match(await run(world, ['-r', id, '-z', 'x'], { cwd: copy }), { code: 2, stderr: `sessions move ${id}` });
  t.match(await run(world, ['sessions', 'move', id], { cwd: copy }), { code: 0 });
  t.match(await run(world, ['-c', '-z', 'last'], { cwd: copy }), { code: 0, stdout: 'Four.', stderr: /^$/ });
  t.match(spoken(world.model.requests.at(-1)).join(), /first.*One.*Two.*Three.*moved from \S+third to \S+copy.*last/s);
  t.equal(sessionFiles(world).length, 1);
});

t.test('a folder that is renamed under an open session is not made again', async (t) => {
  const world = await makeWorld(t, { replies: ['One.', writeNotes(), 'Two.'], home: YOLO });
  const session = await openSession(t, world);
  await session.turn('first');
  const cwd = join(world.root, 'new');
  renameSync(world.project, cwd);
  await session.turn('write');
  t.match(world.model.results(), [{ isError: true, text: /was moved or deleted/ }]);
  t.notOk(existsSync(world.project));
  t.match(await run(world, ['sessions', 'move', 'latest'], { cwd }), { code: 2, stderr: /is open/ });
});

t.test('the runs of jobs and cards stay out of -c, latest and the picker', async (t) => {
  const world = await makeWorld(t, { replies: Array(5).fill('ok') });
  await run(world, ['-z', 'My own words']);
  const openingOf = async (...args) => {
    await run(world, [...args, '-z', 'more']);
    return spoken(world.model.requests.at(-1))[0];
  };
  await run(world, ['cron', 'add', '1h', 'Nightly', '--name', 'nightly']);
  t.match(await run(world, ['cron', 'run', 'nightly']), { code: 0 });
  t.equal(await openingOf('-c'), 'user: My own words');
  await (await openSession(t, world, { source: 'kanban' })).turn('Carded');
  t.equal(await openingOf('-r', 'latest'), 'user: My own words');
  const listed = JSON.parse((await run(world, ['sessions', 'list', '--json'])).stdout);
  t.same(listed.map(({ source }) => source).sort(), ['cli', 'cron', 'kanban']);
  const app = await launch(t, world);
  await app.ask('/sessions');
  await app.sees('My own words');
  t.notMatch(app.text, /nightly|Carded/i);
});

t.test('a container never writes a session that its host has open, nor hides the host', withNamespaces, async (t) => {
  const world = await makeWorld(t, { replies: ['One.', 'Two.', 'Three.'] });
  const app = await launch(t, world);
  await app.ask('first');
  await app.sees('One.');
  await app.idle();
  const sockets = () => readdirSync(join(world.hermesHome, 'tui/sockets'));
  const [own] = await until(() => sockets().length > 0 && sockets());
  t.match(await run(world, ['-c', '-z', 'second'], { under: CONTAINER }), { code: 0, stdout: 'Two.' });
  await app.sees('› second', 'Two.');
  t.ok(sockets().includes(own));
  await app.ask('third');
  await app.sees('Three.');
  t.match(spoken(world.model.requests.at(-1)).join(), /first.*second.*third/s);
});

t.test(
  'a reply that a full disk refused is saved once there is room, or said to be lost',
  withNamespaces,
  async (t) => {
    const long = 'word '.repeat(4000).trim();
    const [pause, secondPause] = [gate(), gate()];
    const world = await makeWorld(t, { replies: [[pause, say(long)], [secondPause, say(long)], 'Next.'] });
    mkdirSync(world.hermesHome);
    // The tiny disk exists only inside, and is reached through a process in there.
    const under = [
      ...BWRAP,
      '--size',
      '1048576',
      '--tmpfs',
      world.hermesHome,
      'sh',
      '-c',
      'echo $$ >pid; exec "$@"',
      'sh',
    ];
    const homeInside = () => `/proc/${world.read('pid').trim()}/root${world.hermesHome}`;
    const fill = (home) => t.throws(() => writeFileSync(join(home, 'ballast'), Buffer.alloc(2e6)), { code: 'ENOSPC' });

    const oneShot = start(world, ['-z', 'go'], { under });
    await until(() => world.model.requests.length === 1);
    fill(homeInside());
    pause.open();
    t.match(await oneShot.done, { stdout: long, stderr: /ENOSPC.*is not saved/ });

    const app = openTerminal(t, world, [...under, process.execPath, PROGRAM]);
    await app.ready();
    await app.ask('go');
    await until(() => world.model.requests.length === 2);
    const hermesHome = homeInside();
    fill(hermesHome);
    secondPause.open();
    await app.sees('ENOSPC');
    rmSync(join(hermesHome, 'ballast'));
    const stored = () => readFileSync(sessionFiles({ hermesHome })[0], 'utf8');
    await until(() => stored().includes('is not saved'));
    const records = stored().trim().split('\n').map(JSON.parse);
    t.match(
      records.find(({ type }) => type === 'assistant'),
      { content: [{ text: long }] },
    );
  },
);
