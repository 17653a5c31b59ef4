import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { NEEDS_PODMAN, startPodman } from '../support/container.js';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { resultsSentTo, run } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { endEnginesAfter } from '../support/session-list.js';
import { launch } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const MOUNTED = { TERMINAL_DOCKER_MOUNT_CWD_TO_WORKSPACE: 'true' };
const FLEETING = { TERMINAL_CONTAINER_PERSISTENT: 'false' };

if (NEEDS_PODMAN.skip) t.plan(0, NEEDS_PODMAN.skip);
const pod = startPodman(t);
t.afterEach(() => {
  for (const hook of ['before', 'pull']) rmSync(join(pod.root, hook), { force: true });
  pod.podman('rm', '--all', '--force', '--time=0');
});

/** Each command is a turn's only call. */
const worldWith = (t, commands, { env, ...options } = {}, make = makeWorld) =>
  make(t, {
    replies: commands.flatMap((command) => [shell(command), 'Done.']),
    env: { ...pod.env, ...env },
    ...options,
  });
const once = (world, env) => run({ ...world, env: { ...world.env, ...env } }, ['--yolo', '-z', 'go']);
const lastResult = (world) => JSON.stringify(resultsSentTo(world).at(-1));

t.test('a lasting container: its settings, its variables, and when it is used again', async (t) => {
  const config = `terminal:
  docker_volumes: ["./data:/data:ro"]
  docker_env: {GREETING: "first line\\nsecond", PATH_OF_MINE: 7, COPY: "\${ANTHROPIC_API_KEY}"}
  docker_forward_env: [FROM_FILE, ANTHROPIC_API_KEY]
  docker_extra_args: [--hostname, boxed, -e, ANTHROPIC_API_KEY]
`;
  const world = await worldWith(
    t,
    [
      'echo "$(hostname) $PWD [$(ls)] $(cat /data/n) $GREETING $PATH_OF_MINE ${#FROM_FILE} [$UNNAMED$http_proxy]"; touch /data/no; ' +
        `echo "keys: $(env | grep -c ${DUMMY_KEY.slice(-12)})"; touch /installed ~/mine work`,
      'ls /installed ~/mine work',
      'ls /installed ~/mine work',
    ],
    {
      files: { 'data/n': '42' },
      home: { 'config.yaml': config, '.env': 'FROM_FILE=forwarded-value\n' },
      env: { UNNAMED: 'x', http_proxy: 'http://127.0.0.1:9', no_proxy: '127.0.0.1' },
    },
  );
  t.match(await once(world), { code: 0 });
  t.match(lastResult(world), /boxed \/workspace \[\] 42 first line\\nsecond 7 15 \[\].*Read-only file system.*keys: 0/);
  const [name] = pod.names();
  const inspected = pod.podman('inspect', name);
  t.notMatch(pod.calls() + inspected, new RegExp(`forwarded-value|first line|${DUMMY_KEY}`));
  t.match(JSON.parse(inspected)[0], {
    Config: { Labels: { 'hermes-tui.task': 'default' } },
    EffectiveCaps: ['CAP_CHOWN', 'CAP_DAC_OVERRIDE', 'CAP_FOWNER'],
    HostConfig: { SecurityOpt: ['no-new-privileges'] },
  });
  t.match(pod.calls(), '--pids-limit=256 --cpus=1 --memory=5120m');

  pod.podman('stop', name);
  await once(world);
  t.notMatch(lastResult(world), 'No such file', 'a stopped one is started again');
  t.same(pod.names(), [name]);

  const { stderr } = await once(world, { TERMINAL_DOCKER_NETWORK: 'false' });
  t.match(stderr, new RegExp(`settings have changed.*rm -f ${name}`));
  t.match(lastResult(world), /\/installed: No such file/);
  t.notMatch(lastResult(world), /(mine|work): No such file/, 'its home and workspace are kept');
  t.match(pod.calls(), '--network=none');
});

t.test('each session has its own, which goes with it, even after a kill', async (t) => {
  const world = await worldWith(t, ['touch mine', 'echo "[$(ls)]"', 'true', 'true'], { env: FLEETING });
  const [first, second] = [await openSession(t, world, { yolo: true }), await openSession(t, world, { yolo: true })];
  await first.turn('one');
  await second.turn('two');
  t.match(lastResult(world), '[]');
  t.equal(pod.names().length, 2);
  await first.request('session.close', {});
  await until(() => pod.names().length === 1);
  process.kill(second.engine.pid, 'SIGKILL');
  await until(() => pod.names().length === 0);

  await once(world, { TERMINAL_CONTAINER_PERSISTENT: 'true', TERMINAL_DOCKER_PERSIST_ACROSS_PROCESSES: 'false' });
  await until(() => pod.names().length === 0, 'a shared one to go with its engine');

  const [, owner] = /hermes-tui.owner=(\w+)(?![^]*hermes-tui.owner)/.exec(pod.calls());
  const leave = (name, whose) =>
    pod.podman(
      'create',
      `--name=${name}`,
      `--label=hermes-tui.owner=${whose}`,
      '--label=hermes-tui.engine=1@0',
      pod.image,
      'true',
    );
  leave('after-a-power-cut', owner);
  leave('of-another-profile', 'other');
  await once(world);
  await until(() => pod.names().join() === 'of-another-profile');
});

t.test('a container that has gone is made again, and the user is told', async (t) => {
  const world = await worldWith(t, ['true', 'echo again'], { env: FLEETING });
  const session = await openSession(t, world, { yolo: true });
  await session.turn('one');
  pod.podman('rm', '--all', '--force', '--time=0');
  await session.turn('two');
  t.match(lastResult(world), 'again');
  t.match(session.notices().join('\n'), /has gone, with all that was not in a mounted folder/);
});

t.test('a pull shows its progress, and can be cancelled', async (t) => {
  const pidFile = join(pod.root, 'pull.pid');
  writeFileSync(join(pod.root, 'pull'), `echo $$ >${pidFile}; echo 'Copying blob 1 of 9' >&2; exec sleep 60\n`);
  const world = await worldWith(t, ['echo pulled'], { env: { TERMINAL_DOCKER_IMAGE: 'localhost/later' } });
  const session = await openSession(t, world, { yolo: true });
  await session.submit('one');
  await session.next('notice', ({ text }) => text === 'Pulling localhost/later: Copying blob 1 of 9');
  await session.request('session.interrupt', {});
  t.match(await session.next('message.complete'), { outcome: 'interrupted' });
  await until(() => !isAlive(Number(readFileSync(pidFile, 'utf8'))), 'the pull to end');

  writeFileSync(join(pod.root, 'pull'), `exec "$0" tag ${pod.image} localhost/later\n`);
  await session.turn('two');
  t.match(lastResult(world), 'pulled');
});

t.test('one that cannot start is an error, for doctor too, and nothing runs here', async (t) => {
  const world = await worldWith(t, ['touch here']);
  for (const [env, cause] of [
    [{ HERMES_DOCKER_BINARY: 'no-such-client' }, /HERMES_DOCKER_BINARY names no-such-client/],
    [{ TERMINAL_DOCKER_IMAGE: 'localhost/missing' }, /pull failed: No registry here/],
    [{ TERMINAL_DOCKER_VOLUMES: '["data"]' }, /docker_volumes holds "data"/],
    [{ TERMINAL_DOCKER_EXTRA_ARGS: '["--no-such-flag"]' }, /run failed: .*no-such-flag/],
    [{ TERMINAL_DOCKER_NETWORK: 'false', TERMINAL_DOCKER_EXTRA_ARGS: '["--network", "host"]' }, /names a network/],
    [{ TERMINAL_CONTAINER_MEMORY: 'plenty' }, /TERMINAL_CONTAINER_MEMORY.*whole number/],
  ])
    t.match(await once(world, env), { code: 2, stderr: cause });
  t.same([world.has('here'), pod.names()], [false, []]);
  const local = await makeWorld(t, { replies: ['Hello.'], env: { TERMINAL_CONTAINER_MEMORY: 'plenty' } });
  t.match(await once(local), { code: 0 }, 'a wrong setting stops no other backend');
  const doctor = async (env) =>
    (await run({ ...world, env: { ...world.env, ...FLEETING, ...env } }, ['doctor'])).stdout;
  t.match(await doctor({ HERMES_DOCKER_BINARY: 'no-such-client' }), /FAIL +Backend .*no-such-client/);
  t.match(await doctor(), /ok +Backend .*docker tiny/);
  await until(() => pod.names().length === 0);
});

t.test("a daemon that does not see this machine's folders", async (t) => {
  const elsewhere =
    'for word; do shift; set -- "$@" "$(printf %s "$word" | sed "s|source=/|source=/nowhere/|")"; done\n';
  writeFileSync(join(pod.root, 'before'), elsewhere);
  const world = await worldWith(t, ['touch ~/mine work; ls ~/mine work']);
  t.match(await once(world, MOUNTED), { code: 2, stderr: /the daemon does not see .*project/ });
  t.match(await once(world), { code: 0, stderr: /no git in docker tiny/ });
  t.match(pod.podman('volume', 'ls', '--quiet'), /hermes-tui-\w+-workspace/);
  t.notOk(existsSync(join(world.hermesHome, 'tui/containers/workspace/work')));
});

t.test('the screen names the place, and /undo works through the mount', async (t) => {
  const replies = [
    shell('echo two >>a.txt; mkdir new; touch new/file'),
    call('write_file', { path: 'b.txt', content: 'b\n' }),
    call('write_file', { path: '/root/only-there', content: 'c\n' }),
    'All done.',
    shell('ls /root/only-there'),
    'Looked.',
  ];
  const world = await makeRepositoryWorld(t, { replies, env: { ...pod.env, ...MOUNTED, ...FLEETING } });
  const app = await launch(t, world);
  await app.ask('go');
  await app.sees('terminal · in docker tiny:/workspace', /manual · docker tiny/);
  await app.approve('echo two');
  await app.approve('b.txt');
  await app.approve('only-there');
  await app.sees('All done.');
  t.same([world.read('a.txt'), world.read('b.txt')], ['one\ntwo\n', 'b\n']);
  app.press('Alt+A');
  await app.sees('─ docker tiny · main ─');
  app.press('Esc');
  await app.seesNo('New task');
  await app.ask('/undo --yes');
  await app.sees('Restored 4 files');
  t.equal(world.git('status', '--porcelain'), '');

  const plain = await launch(t, world, { args: ['--plain'], ready: false });
  await plain.sees('in docker tiny');
});

t.test('a task in a worktree has a container of its own, which does not last', async (t) => {
  const world = await worldWith(t, ['echo two >>a.txt'], { env: MOUNTED }, makeRepositoryWorld);
  endEnginesAfter(t, world);
  const id = (await run(world, ['--yolo', '--bg', 'Add a line'])).stdout.trim();
  await until(async () => /\+two/.test((await run(world, ['agents', 'diff', id])).stdout));
  t.equal(world.read('a.txt'), 'one\n');
  await until(() => pod.names().length === 0);
});
