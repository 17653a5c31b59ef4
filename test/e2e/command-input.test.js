import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { isRunning, openShell, uniqueSleep } from '../support/shell-session.js';
import { until } from '../support/wait.js';

const params = { yolo: true };
const ASK_PASSWORD = 'exec </dev/tty; stty -echo; printf "Password: "; read -r word; stty echo; echo';
const waitingCall = (session) => session.next('tool.update', (item) => item.awaiting_input);
const processOf = (session, matches) =>
  until(() => session.payloads('session.info').at(-1).info.processes.find(matches));
const idIn = ({ text }) => /proc_\w+/.exec(text)[0];

t.test(
  'a command that waits for input says so, however it waits',
  { skip: process.platform !== 'linux' },
  async (t) => {
    const { session, sh } = await openShell(t, { params });
    const readers = ['head -n 1', 'head -n 1 /dev/tty', 'read -t 99 a; echo $a', 'read -e a; echo $a'];
    for (const reader of [
      ...readers,
      `node -e 'process.stdin.once("data", (a) => { console.log(a + ""); process.exit() })'`,
    ]) {
      const running = sh(reader);
      const { id, interactive } = await session.next(
        'tool.update',
        (item) => item.awaiting_input && item.summary === reader,
      );
      await session.request('terminal.input', { id, data: 'hi\r' });
      const { text, item } = await running;
      t.match(text, /hi\s+hi/, reader);
      t.same([interactive, item.interactive, item.awaiting_input], [true, undefined, undefined]);
      await t.rejects(session.request('terminal.input', { id, data: 'late' }), { reason: 'not_found' });
    }
    const { item } = await sh('printf "Working: "; sleep 0.6 | cat');
    t.notOk(session.payloads('tool.update').some((update) => update.id === item.id && update.awaiting_input));
  },
);

t.test('a password goes nowhere, even when it is printed', async (t) => {
  const { world, session, sh } = await openShell(t, { params });
  const printing = 'echo "$word" > kept; printf "is ${word:0:5}"; sleep 0.3; echo "${word:5}."';
  const running = sh(`${ASK_PASSWORD}; ${printing}`);
  const { id } = await waitingCall(session);
  for (const data of ['zeb', 'rx', '\x7f', 'a-dummy', '\r']) await session.request('terminal.input', { id, data });
  t.equal((await running).text, 'Password: \nis [hidden].');
  t.equal(world.read('kept'), 'zebra-dummy\n');
  t.equal((await sh('cat kept')).text, '[hidden]');

  const keyByKey = sh('read -rsn 11 -p "Code: " word; echo "$word"');
  const second = await session.next('tool.update', (item) => item.awaiting_input && item.id !== id);
  await session.request('terminal.input', { id: second.id, data: 'zebra-again' });
  t.equal((await keyByKey).text, 'Code: [hidden]');

  const files = readdirSync(world.hermesHome, { recursive: true }).map((name) => join(world.hermesHome, name));
  const stored = files.filter((path) => lstatSync(path).isFile()).map((path) => readFileSync(path, 'utf8'));
  t.match(stored.join(), /\[hidden\]/);
  t.notMatch(JSON.stringify([stored, session.events, world.model.requests]), /zeb/);
});

t.test('the time-out spares somebody who is typing, but does not wait for ever', async (t) => {
  const { session, sh } = await openShell(t, { params });
  const running = sh('read a; echo "got $a"', { timeout: 1.5 });
  const { id } = await waitingCall(session);
  await session.request('terminal.input', { id, data: 's' });
  await sleep(1700);
  await session.request('terminal.input', { id, data: 'low\r' });
  t.equal((await running).text, 'slow\ngot slow');

  const brief = await openShell(t, { params, home: { 'config.yaml': 'approvals:\n  timeout: 0.1\n' } });
  t.match((await brief.sh('read -p "Name: " a', { timeout: 1.5 })).text, /input that the user did not give/);
});

t.test('with nobody to type, input ends', async (t) => {
  const { sh, session } = await openShell(t, { params: { yolo: true, unattended: true } });
  t.equal((await sh('cat; echo through')).text, 'through');
  t.match((await sh(`${ASK_PASSWORD}; test -n "$word"`)).text, /Exit code 1[^]*nobody to type/);
  t.match((await sh(`until [ -n "$word" ]; do ${ASK_PASSWORD}; done`)).text, /Ended before[^]*nobody to type/);
  t.notOk(session.payloads('tool.update').some((item) => item.interactive));
});

t.test('a background process can be watched, fed and read', async (t) => {
  const { world, session, sh, use } = await openShell(t, { params });
  const started = await sh('seq 300; echo ready; cat > fed; exit 3', { background: true, notify: ['ready'] });
  const session_id = idIn(started);
  t.match(started.text, /^1\n[^]*ready\n\[Started proc_/);
  const manage = async (action, more) => (await use('process_manage', { action, session_id, ...more })).text;
  await processOf(session, (each) => each.awaiting_input && each.output.endsWith('300\nready'));
  t.match(await manage('wait'), /\n\[proc_\w+ \(seq 300.*\) is waiting for input\]$/);
  t.match(await manage('poll'), /^\(no new output\)/);
  t.match(await manage('wait', { timeout: 0.05 }), /is waiting/);
  t.match(await manage('log', { offset: 10, limit: 2 }), /^11\n12\n\[2 of 301 lines, from offset 10\]/);
  t.match(await manage('log'), /^102\n/);
  t.match((await use('process', { action: 'list' })).text, session_id);

  await session.request('terminal.input', { id: session_id, data: 'user\r' });
  await manage('submit', { data: 'line' });
  await manage('write', { data: 'open' });
  t.match(await manage('close'), /exited with code 3\]$/);
  t.match(await session.next('notice'), { level: 'warning', text: /exited with code 3/ });
  t.equal(world.read('fed'), 'user\nline\nopen');
  await processOf(session, (each) => each.state === 'exited' && each.exit_code === 3);
  t.match(await manage('write', { data: 'late' }), /^Nothing was sent/);
  t.notMatch(JSON.stringify(world.model.requests.at(-1).messages), /\[Background process/, 'nothing is told twice');
  t.match(await manage('poll', { session_id: 'nope' }), /no process nope/);
});

t.test('writing to a process asks, and looking at it does not', async (t) => {
  const { world, session, sh, use } = await openShell(t);
  const starting = sh('cat > fed', { background: true });
  await session.answer('once');
  const session_id = idIn(await starting);
  const writing = use('process_manage', { action: 'submit', session_id, data: 'no' });
  await session.answer('deny');
  await writing;
  t.match((await use('process_manage', { action: 'kill', session_id })).text, /was stopped/);
  t.equal(world.read('fed'), '');
});

t.test('output and the number of processes are bounded', async (t) => {
  const { world, session, sh, use } = await openShell(t, { params });
  const session_id = idIn(await sh('read -s; seq 500000', { background: true }));
  const flood = await use('process', { action: 'submit', session_id, timeout: 60 });
  t.match(flood.text, /^\[… \d+ characters omitted[^]*500000\n\[proc/);
  const { text } = await use('process', { action: 'log', session_id, offset: 0, limit: 1 });
  const [, line, offset] = /^(\d+)\n\[1 of 500000 lines, from offset (\d+);/.exec(text);
  t.equal(Number(line), Number(offset) + 1);

  for (let count = 0; count < 16; count++) await sh('read', { background: true });
  t.match((await sh('touch marker', { background: true })).text, /16 background processes are running/);
  t.notOk(world.has('marker'));
  t.same(await session.request('session.stop'), { stopped: 16 });
});

const ENDINGS = {
  '/stop': async (session, t) => {
    await t.rejects(session.command('/stop'), { reason: 'unsupported_command' });
    t.same(await session.request('session.stop'), { stopped: 1 });
    t.same(await session.request('session.stop'), { stopped: 0 });
    await processOf(session, (each) => each.state === 'exited');
  },
  'the end of the session': (session) => session.request('session.close'),
  'SIGKILL of the engine': (session) => session.engine.stop('SIGKILL'),
};
for (const [name, end] of Object.entries(ENDINGS)) {
  t.test(`a background process survives an interrupt, but not ${name}`, async (t) => {
    const { session, sh, start } = await openShell(t, { params });
    const server = uniqueSleep();
    const session_id = idIn(await sh(`trap '' HUP TERM; ${server}`, { background: true }));
    await start('process', { action: 'wait', session_id });
    await session.next('tool.update', (item) => item.name === 'process' && item.state === 'running');
    await session.request('session.interrupt');
    await session.next('message.complete', ({ outcome }) => outcome === 'interrupted');
    await until(() => isRunning(server));
    await end(session, t);
    await t.resolves(until(() => !isRunning(server)));
  });
}
