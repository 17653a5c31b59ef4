import { readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { onLinux, openSandbox } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';
import { isRunning, openShell, uniqueSleep } from '../support/shell-session.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const params = { yolo: true };
const WAITS = 'until test -e go; do sleep 0.05; done';
const SERVER = `require('http').createServer((_, res) => { console.log('asked'); res.end('up') })
  .listen(0, '127.0.0.1', function () { require('fs').writeFileSync('port', String(this.address().port)) })`;
const idIn = ({ text }) => /proc_\w+/.exec(text)[0];
const lastRequest = (world) => JSON.stringify(world.model.requests.at(-1).messages);

for (const { where, open, options } of [
  { where: 'outside the sandbox', open: (t) => openShell(t, { params }), options: {} },
  { where: 'in the sandbox', open: openSandbox, options: onLinux },
]) {
  t.test(`what a command leaves running is adopted, ${where}`, options, async (t) => {
    const { world, session, sh, use } = await open(t);
    const server = uniqueSleep();
    const started = await sh(`${server} & touch made; echo started`);
    t.match(started, { text: /^started\n\[Left sleep running, now background process proc_/, item: { exit_code: 0 } });
    t.ok(isRunning(server));
    t.match((await use('process', { action: 'kill', session_id: idIn(started) })).text, /was stopped/);
    await until(() => !isRunning(server));

    await sh(`(${WAITS}; echo finished) &`);
    world.model.add('Seen.');
    writeFiles(world.project, { go: '' });
    await session.next('message.complete', ({ text }) => text === 'Seen.');
    t.match(lastRequest(world), /has ended\. Its last lines:\\nfinished/);
  });
}

t.test('a time-out moves the command to the background, and its end wakes the session', async (t) => {
  const { world, session, sh } = await openShell(t, { params });
  const { text } = await sh(`echo early; ${WAITS}; echo late; exit 4`, { timeout: 1 });
  t.match(text, /^early\n\[Timed out after 1 s, and goes on as background process proc_/);
  world.model.add('Seen.');
  writeFiles(world.project, { go: '' });
  await session.next('message.complete', ({ text }) => text === 'Seen.');
  t.match(lastRequest(world), /exited with code 4\. Its last lines:\\nearly\\nlate/);
});

t.test('a text that was asked for wakes the session, without its secrets', async (t) => {
  const files = { '.env': 'API_TOKEN=Zq8vR2mK7pX4nB9w' };
  const { world, session, sh } = await openShell(t, { params, files });
  await sh(`echo first; ${WAITS}; echo "ready $(cat .env)"; sleep 300`, {
    background: true,
    notify: ['first', 'ready'],
  });
  world.model.add('Seen.');
  writeFiles(world.project, { go: '' });
  await session.next('message.complete', ({ text }) => text === 'Seen.');
  t.match(lastRequest(world), /printed: .."?ready API_TOKEN=\[redacted/);
});

t.test('a background start reports a crash, and typing returns the answer', async (t) => {
  const { world, sh, use } = await openShell(t, { params });
  const crashed = await sh('echo port in use; exit 2', { background: true, notify: ['ready'] });
  t.match(crashed, { text: /^port in use\n\[proc_.* exited with code 2 at once/, item: { state: 'failed' } });
  t.notMatch(lastRequest(world), /Its last lines/, 'once is enough');
  const session_id = idIn(await sh('while read n; do sleep 0.3; echo $((n * n)); done', { background: true }));
  t.match((await use('process', { action: 'submit', session_id, data: '12' })).text, /^12\n144\n/);
});

for (const input of [
  { command: 'node server.cjs', keep: true },
  { command: 'nohup node server.cjs & until test -s port; do sleep 0.05; done' },
]) {
  t.test(`${input.keep ? 'keep' : 'nohup'} outlives the program, which says so`, async (t) => {
    const world = await makeWorld(t, { files: { 'server.cjs': SERVER } });
    world.model.add(call('terminal', input), 'Up.');
    const { stdout, stderr } = await run(world, ['--yolo', '-z', 'serve']);
    const [, file, group] = /Left running: .* is in (\S+); to end it: kill -- (-\d+)/.exec(stderr);
    t.teardown(() => (process.kill(Number(group)), rmSync(dirname(file), { recursive: true })));
    t.equal(stdout, 'Up.\n');
    await until(() => world.has('port') && world.read('port'));
    t.equal(await (await fetch(`http://127.0.0.1:${world.read('port')}`)).text(), 'up');
    t.equal(readFileSync(file, 'utf8'), 'asked\n');
  });
}

t.test('/stop ends a kept process', async (t) => {
  const { session, sh } = await openShell(t, { params });
  const server = uniqueSleep();
  await sh(server, { keep: true });
  await until(() => isRunning(server));
  await session.request('session.stop');
  await t.resolves(until(() => !isRunning(server)));
});

t.test('one-shot mode sees a job through, and does not wait for a server', onLinux, async (t) => {
  const world = await makeWorld(t, { files: { 'server.cjs': SERVER } });
  world.model.add(
    call('terminal', { command: 'node server.cjs', background: true }),
    call('terminal', { command: `${WAITS}; echo 12 passed`, background: true }),
    'Waiting.',
    'They passed.',
    'All done.',
  );
  const running = run(world, ['--yolo', '-z', 'test']);
  await until(() => world.model.requests.length === 3);
  writeFiles(world.project, { go: '' });
  t.equal((await running).stdout, 'All done.\n');
  t.match(lastRequest(world), /Its last lines:\\n12 passed.*This run ends with your next reply/);
});
