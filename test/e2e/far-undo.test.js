// Undo where the files are not on this machine: in a container that has git, and no mount.
import t from 'tap';
import { NEEDS_PODMAN, startPodman } from '../support/container.js';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const write = (path, content) => call('write_file', { path, content });
const PROJECT = `
  printf '%s\\n' one two three four five six >a.txt; echo b >b.txt; echo run >run.sh; ln -s a.txt link
  mkdir -p src dist nested; echo s >src/s; echo built >dist/out; echo n >nested/n; git -C nested init -q
  printf 'crlf\\r\\n' >dos.txt; echo '* text=auto' >.gitattributes; printf '.env\\ndist\\n' >.gitignore
  echo A=1 >.env; chmod 600 .env; git init -q; git add a.txt src`;
const FILES = `find . -name .git -prune -o -name dist -prune -o ! -type d -print | sort | while read -r f; do
  echo "$(stat -c '%A %N' "$f") $(md5sum <"$f")"; done`;
const REPOSITORY = 'find .git -type f | sort | xargs md5sum';

if (NEEDS_PODMAN.skip) t.plan(0, NEEDS_PODMAN.skip);
const pod = startPodman(t, ['git']);
let volumes = 0;
t.afterEach(() => pod.podman('rm', '--all', '--force', '--time=0'));

/** Each of `turns` is the calls of one turn. `there` runs a script as the user might. */
async function open(t, turns, home) {
  const replies = ['Ready.', ...turns.flatMap((calls) => [...calls, 'Done.'])];
  // A volume of the daemon's own is no folder of this machine.
  const env = { ...pod.env, TERMINAL_DOCKER_VOLUMES: `["work-${++volumes}:/workspace"]` };
  const world = await makeWorld(t, { replies, env, home });
  const session = await openSession(t, world, { yolo: true });
  await session.turn('hello');
  const [name] = pod.names();
  const there = (script) => pod.podman('exec', '--workdir=/workspace', name, 'bash', '-ec', script);
  there(PROJECT);
  return { world, session, there };
}

t.test('all that a turn did goes back and comes again, and the repository is not touched', async (t) => {
  const { world, session, there } = await open(t, [
    [
      shell('sed -i s/one/1/ a.txt; rm .env dos.txt nested/n; chmod +x run.sh; ln -sf b.txt link; mv src lib'),
      write('made/by-tool.txt', 'tool\n'),
      shell('echo more >>made/by-tool.txt; rm b.txt; mkdir b.txt; echo x >"b.txt/é x"; echo again >dist/out'),
      call('memory', { action: 'add', target: 'memory', content: 'A fact.' }),
    ],
  ]);
  const [before, repository] = [there(FILES), there(REPOSITORY)];
  await session.turn('change it');
  const after = there(FILES);
  t.match(await session.command('/diff session'), /-one\n\+1\n/);
  t.match(await session.command('/diff'), /\+1\n/);
  t.match(await session.command('/undo --yes'), /Restored 12 files/);
  t.equal(there(FILES), before);
  t.equal(there('cat dist/out; ls -d made lib 2>/dev/null || :'), 'again');
  t.notMatch(await session.command('/memory'), 'A fact.');
  await session.command('/redo --yes');
  t.equal(there(FILES), after);
  t.equal(there(REPOSITORY), repository);
  t.same(
    session.notices().filter((text) => /checkpoint/i.test(text)),
    [],
  );
  t.notOk(world.has('a.txt'));
});

t.test('what others did stays, and so does what may be the only copy', async (t) => {
  const { session, there } = await open(
    t,
    [[shell('sed -i s/one/1/ a.txt; echo c >b.txt; mv /tmp/logo .; echo small >large; rm -rf .git src')]],
    { 'config.yaml': 'checkpoints: {max_file_size_mb: 1}' },
  );
  there("echo art >/tmp/logo; touch -d '2020-01-01' /tmp/logo; head -c 2000000 /dev/zero >large");
  await session.turn('change it');
  there('sed -i s/six/6/ a.txt; echo d >b.txt; echo mine >by-hand');
  const report = await session.command('/undo --yes');
  t.match(report, /later edits conflict\): b.txt/);
  t.match(report, /may be the only copy\): logo/);
  t.match(report, /Not covered.*large/);
  t.equal(there('cat a.txt b.txt by-hand logo large src/s | xargs'), 'one two three four five 6 d mine art small s');
});

t.test("another session's edit during a command is not that command's", async (t) => {
  const { world, session, there } = await open(t, []);
  world.model.add(shell('touch /tmp/began; echo m >mine; until [ -e /tmp/go ]; do sleep 0.1; done'));
  world.model.add(write('theirs', 't\n'), 'Done.', 'Done.');
  const turn = session.turn('wait');
  await until(() => there('ls /tmp').includes('began'));
  await (await openSession(t, world, { yolo: true })).turn('write');
  there('touch /tmp/go');
  await turn;
  await session.command('/undo --yes');
  t.equal(there('ls mine theirs 2>/dev/null || :'), 'theirs');
});

t.test('without git it says so before anything changes, and edits still go back', async (t) => {
  const { world, there } = await open(t, [[shell('touch by-command'), write('by-tool', 'x\n')]]);
  there('rm /bin/git');
  const session = await openSession(t, world);
  const turn = session.turn('change it');
  await until(() => session.payloads('approval.request').length > 0);
  t.match(session.notices(), [/\/undo cannot take back what commands change.*no git in docker tiny/]);
  await session.answer('once');
  await session.answer('once');
  await turn;
  t.equal(session.notices().length, 1);
  t.match(await session.command('/undo --yes'), /Restored 1 file[^]*A command ran without a checkpoint/);
  t.equal(there('ls by-*'), 'by-command');
});
