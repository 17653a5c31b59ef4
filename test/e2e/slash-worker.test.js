import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld, PROGRAM } from '../support/world.js';

const CONFIG = `quick_commands:
  wide: {type: exec, command: "printf '\\\\033[31m'; seq -s ' ' 100"}
  slow: {type: exec, command: "touch begun; until [ -e go ]; do sleep 0.05; done; echo finished"}
`;
const lines = (...commands) => commands.map((command, id) => `${JSON.stringify({ id, command })}\n`).join('');

async function ask(world, key, stdin) {
  const { code, stdout } = await run(world, ['slash-worker', '--session-key', key], { stdin });
  return { code, answers: stdout.split('\n').filter(Boolean).map(JSON.parse) };
}

t.test('each line gets one answer, in order, and the end of input ends it', async (t) => {
  const world = await makeWorld(t, {
    home: { 'config.yaml': CONFIG, 'skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets\n---\nSay hello.' },
    files: { 'node_modules/zod/index.js': 'throw new Error("loaded from the launch folder")' },
  });
  const stdin = `\uFEFF${lines('wide', '/title Kept', '', '/quit', '/greet Ada')}\r\n\nnot json\r\n[1]\n{"id":"last","command":"title"}`;
  const { code, answers } = await ask(world, 'agent:main/odd key', stdin);
  t.equal(code, 0);
  t.match(answers, [
    { id: 0, ok: true, output: /^1 2 3[^]*100$/ },
    { id: 1, ok: true },
    { id: 2, ok: true, output: /^$/ },
    { id: 3, ok: false, error: /session\.close/ },
    { id: 4, ok: true, output: /greet/, directive: { type: 'skill', message: /Say hello[^]*Ada/ } },
    { id: null, ok: false, error: /not JSON/ },
    { id: null, ok: false },
    { id: 'last', output: 'Kept' },
  ]);
  t.equal(answers.length, 8);
  t.same(
    answers[0].output.split('\n').filter((line) => line.length > 120),
    [],
  );
  t.equal(world.model.requests.length, 0, 'a directive is not submitted');
  const again = await ask(world, 'agent:main/odd key', Buffer.from(`\uFEFF${lines('/title')}`, 'utf16le'));
  t.match(again.answers, [{ output: 'Kept' }], 'the key resumes its session');
  const old = Buffer.from(lines('/title Café', '/title').replaceAll('\n', '\r'), 'latin1');
  t.match((await ask(world, 'agent:main/odd key', old)).answers, [{ error: /send UTF-8/ }, { output: 'Kept' }]);
});

t.test('it attaches to a live session, and leaves it running', async (t) => {
  const world = await makeWorld(t, { replies: ['Still here.'] });
  const session = await openSession(t, world);
  await until(async () => (await session.call('gateway.status', {})).socket);
  t.match(await ask(world, session.snapshot.session_id, lines('/title From the worker')), { code: 0 });
  await session.next('session.info', ({ info }) => info.title === 'From the worker');
  t.match(await session.turn('hi'), { text: 'Still here.' });
});

/** A worker whose parent is a shell, and whose stdin and stdout stay open when that is killed. */
async function orphan(t, graceSeconds, script = '') {
  const world = await makeWorld(t, { home: { 'config.yaml': CONFIG } });
  const env = { ...world.env, HERMES_SLASH_WATCHDOG_POLL_S: '0', HERMES_SLASH_WATCHDOG_GRACE_S: graceSeconds };
  const start = `"$0" "$1" slash-worker --session-key k <&3 >&3 & echo $! > pid; ${script} wait`;
  const parent = spawn('sh', ['-c', start, process.execPath, PROGRAM], {
    cwd: world.project,
    env,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const pipe = parent.stdio[3];
  const answers = [];
  createInterface({ input: pipe }).on('line', (line) => answers.push(JSON.parse(line)));
  t.teardown(() => pipe.destroy());
  const kill = async () => parent.kill('SIGKILL') && once(parent, 'exit');
  const hasEnded = () => until(() => !isAlive(Number(world.read('pid'))));
  return { world, pipe, answers, kill, hasEnded };
}

t.test('once orphaned, it finishes the running command within the grace period, and no more', async (t) => {
  const patient = await orphan(t, '600');
  patient.pipe.write(lines('/slow'));
  await until(() => patient.world.has('begun'));
  await patient.kill();
  writeFiles(patient.world.project, { go: '' });
  await patient.hasEnded();
  await until(() => patient.answers.length === 1);
  t.match(patient.answers, [{ output: 'finished' }]);

  const hasty = await orphan(t, '0.1');
  hasty.pipe.write(lines('/slow'));
  await until(() => hasty.world.has('begun'));
  await hasty.kill();
  await hasty.hasEnded();
  t.same(hasty.answers, []);
});

t.test('a sibling that makes the shared stdin non-blocking does not end it', async (t) => {
  const worker = await orphan(
    t,
    '0',
    `"$0" -e 'process.stdin.pause(); process.kill(process.pid, 9)' <&3; touch meddled;`,
  );
  await until(() => worker.world.has('meddled'));
  worker.pipe.write(lines(...Array(300).fill('/version')));
  await until(() => worker.answers.length === 300);
  t.same(
    worker.answers.map(({ id }) => id),
    [...Array(300).keys()],
  );
  worker.pipe.end();
  await worker.hasEnded();
});
