import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { endAllChildren } from '#lib/engine/process/children.js';
import { runCommand } from '#lib/engine/workspace/foreground.js';
import { scratch } from '../support/scratch.js';
import { toolsIn } from '../support/tools.js';
import { isAlive, until } from '../support/wait.js';

// Two processes that ignore every signal they can, the second in a process group of its own.
const STUBBORN = `trap '' HUP INT TERM; sleep 300 & a=$!; set -m; sleep 300 & echo "$a $! $$ $PPID" > pids; echo started`;

async function pidsIn(folder) {
  const file = join(folder, 'pids');
  await until(() => existsSync(file) && readFileSync(file, 'utf8').endsWith('\n'));
  return readFileSync(file, 'utf8').trim().split(' ');
}

async function allEnd(t, pids) {
  await t.resolves(until(() => !pids.some(isAlive), `${pids.join(', ')} to end`));
}

function startEngine(folder, command) {
  const program = `
    import { toolsIn } from ${JSON.stringify(new URL('../support/tools.js', import.meta.url).href)};
    console.log((await toolsIn(process.argv[1]).sh(process.argv[2])).text);`;
  return spawn(process.execPath, ['--input-type=module', '-e', program, folder, command], {
    env: { PATH: process.env.PATH, TMPDIR: folder },
    stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
  });
}

t.test('cancelling returns the output so far and ends everything', async (t) => {
  const folder = scratch(t);
  const stop = new AbortController();
  const result = await toolsIn(folder).sh(`${STUBBORN}; wait`, { signal: stop.signal, onOutput: () => stop.abort() });
  t.equal(result.text, 'started\n[Cancelled before it finished]');
  await allEnd(t, await pidsIn(folder));
});

t.test('a command gets TERM first, so it can clean up', async (t) => {
  const folder = scratch(t);
  const stop = new AbortController();
  await toolsIn(folder).sh('trap "echo > cleaned; exit" TERM; sleep 300 & echo started; wait', {
    signal: stop.signal,
    onOutput: () => stop.abort(),
  });
  await t.resolves(until(() => existsSync(join(folder, 'cleaned'))));
});

t.test('a command cancelled before it starts never runs', async (t) => {
  const folder = scratch(t);
  const stop = new AbortController();
  const request = { command: 'touch marker', cwd: folder, env: {}, timeoutMs: 60_000, maxBytes: 100, onOutput() {} };
  const running = runCommand({ ...request, signal: stop.signal }, toolsIn(folder).terminals);
  stop.abort();
  t.equal((await running).ending, 'cancelled');
  await endAllChildren();
  t.same(readdirSync(folder), []);
});

t.test('a time-out says so', async (t) => {
  const { call } = toolsIn(scratch(t), { settings: { 'terminal.timeout': 0.05 } });
  t.match(await call('terminal', { command: 'sleep 300' }), { text: /Timed out after 0.05 s/, isError: true });
  t.equal((await call('terminal', { command: 'sleep 0.2; echo done', timeout: 60 })).text, 'done');
});

t.test('leftovers neither hold up the call nor outlast the session', async (t) => {
  const folder = scratch(t);
  const { sh, terminals } = toolsIn(folder);
  t.match(await sh(STUBBORN), { text: /^started\n\[Left .*sleep/, exitCode: 0 });
  await sh(`(trap 'echo > stopped; exit' TERM; sleep 300 & echo > up; wait) & until [ -e up ]; do :; done`);
  t.equal((await sh('yes & sleep 0.05')).exitCode, 0);
  await terminals.close();
  await allEnd(t, await pidsIn(folder));
  t.ok(existsSync(join(folder, 'stopped')), 'they get time to clean up');
});

t.test('SIGKILL of the engine leaves nothing behind', async (t) => {
  const folder = scratch(t);
  const engine = startEngine(folder, `${STUBBORN}; wait`);
  const pids = await pidsIn(folder);
  const children = execFileSync('pgrep', ['-P', String(engine.pid)], { encoding: 'utf8' }).match(/\d+/g);
  engine.kill('SIGKILL');
  await allEnd(t, [...pids, ...children]);
  t.same(readdirSync(folder), ['pids'], 'not even the temporary folder');
});

t.test('endAllChildren ends running commands, and later ones still run', async (t) => {
  const folder = scratch(t);
  const { sh } = toolsIn(folder);
  const running = sh(`${STUBBORN}; wait`);
  const pids = await pidsIn(folder);
  await endAllChildren();
  await allEnd(t, pids);
  t.equal((await running).isError, true);
  t.equal((await sh('echo again')).text, 'again');
});

t.test('without /proc the reaper still finds other groups', async (t) => {
  const folder = scratch(t);
  const running = toolsIn(folder).sh(`${STUBBORN}; wait`);
  const pids = await pidsIn(folder);
  spawn('/bin/sh', [join(import.meta.dirname, '../../lib/engine/process/reaper.sh'), 'ps']).stdin.end(
    `watch ${pids.at(-1)}\n`,
  );
  await allEnd(t, pids);
  await running;
});

const OPEN_DESCRIPTORS = 'for n in $(seq 3 60); do if [ -e /dev/fd/$n ]; then echo $n; fi; done';

t.test('commands inherit no descriptor', async (t) => {
  const folder = scratch(t);
  const engine = startEngine(folder, OPEN_DESCRIPTORS);
  t.equal(String((await once(engine.stdout, 'data'))[0]), '(no output)\n');
  await once(engine, 'exit');

  const stop = new AbortController();
  const { sh } = toolsIn(folder);
  const other = sh('echo $$ > pids; sleep 300', { signal: stop.signal });
  await pidsIn(folder);
  t.equal((await sh(OPEN_DESCRIPTORS)).text, '(no output)');
  stop.abort();
  await other;
});

t.test('descriptors stay level', async (t) => {
  const { sh, call } = toolsIn(scratch(t));
  const both = () => Promise.all([sh('true'), call('search_files', { pattern: 'x' })]);
  await both();
  const before = readdirSync('/dev/fd').length;
  for (let round = 0; round < 25; round++) await both();
  await t.resolves(until(() => readdirSync('/dev/fd').length <= before));
});
