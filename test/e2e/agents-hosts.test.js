import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { SAME_GESTURE_MS } from '#lib/tui/agents/list-keys.js';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { endEnginesAfter } from '../support/session-list.js';
import { NEEDS_SSHD, startSshd } from '../support/sshd.js';
import { launch } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld, PROGRAM } from '../support/world.js';

const touch = (name) => call('terminal', { command: `touch ${name}` });

/** Two homes, of which `far` is reached through a real sshd. */
async function twoMachines(t, replies) {
  const [near, far] = [await makeWorld(t, { replies: replies.near }), await makeWorld(t, { replies: replies.far })];
  for (const world of [near, far]) endEnginesAfter(t, world);
  near.env.PATH = `${await startSshd(t, near.root)}:${near.env.PATH}`;
  const [pidFile, downFile] = [join(far.root, 'relay.pid'), join(far.root, 'down')];
  const variables = Object.entries(far.env).map(([name, value]) => `${name}='${value}'`);
  const program =
    `[ -e ${downFile} ] && echo 'Down for now.' >&2 && exit 1; printf 'half a line of noise'; echo $$ >${pidFile}; ` +
    `exec env -i ${variables.join(' ')} ${process.execPath} ${PROGRAM}`;
  const relay = () => Number(readFileSync(pidFile, 'utf8'));
  const cut = (signal) => {
    const pid = relay();
    writeFileSync(downFile, '');
    process.kill(pid, signal);
    t.teardown(() => isAlive(pid) && process.kill(pid, 'SIGKILL'));
  };
  const args = ['agents', '--ssh', 'far', '--remote-command', program];
  return { near, far, args, relay, cut, mend: () => rmSync(downFile) };
}

async function open(app, title) {
  app.press('Ctrl+S');
  await app.sees('─ Search ─');
  app.type(title);
  await app.sees(new RegExp(`│ › ${title} `), new RegExp(`›. ${title}`));
  app.press('Enter');
  await app.sees('New task');
  // Just after an answer, Enter counts as part of that.
  await sleep(SAME_GESTURE_MS);
  app.press('Enter');
}

t.test('sessions of another machine are listed, answered and opened', NEEDS_SSHD, async (t) => {
  const { near, far, args, relay } = await twoMachines(t, {
    near: ['Near is done.'],
    far: [touch('one'), 'Far is done.', touch('two'), 'Far again.'],
  });
  const app = await launch(t, near, { args });
  await app.sees('far: no sessions');
  await run(near, ['--bg', 'Near task']);
  await run(far, ['--bg', 'Far task']);
  await app.sees(/\? Far task · far/, /○ Near task/);
  app.press('Up');
  await app.sees(`in far:${far.project}`);
  await app.approve('$ touch one');
  await app.sees('Far is done.');
  t.ok(far.has('one'));

  await open(app, 'Far task');
  await app.sees('manual · far');
  await app.ask('more');
  await app.approve('$ touch two');
  await app.sees('Far again.');
  t.same([far.has('two'), near.has('two')], [true, false]);

  app.press('Alt+A');
  await app.sees('New task on far');
  await open(app, 'Near task');
  await app.sees('Near is done.', 'Switched sessions');
  const pid = relay();
  t.equal(await app.quit(), 0);
  await until(() => !isAlive(pid), 'the far end to leave with the screen');
});

t.test('a host that hangs or goes away is marked, holds up nothing, and comes back', NEEDS_SSHD, async (t) => {
  const { near, far, args, cut, mend } = await twoMachines(t, {
    near: [touch('near'), 'Near is done.'],
    far: [touch('one'), 'Far is done.', 'Far again.'],
  });
  await run(far, ['--bg', 'Far task']);
  const app = await launch(t, near, { args });
  await app.sees(/\? Far task · far/, 'touch one');

  cut('SIGSTOP');
  await run(near, ['--bg', 'Near task']);
  await app.sees(/\? Near task/);
  app.press('Down');
  await app.approve('$ touch near');
  await app.sees(/○ Near task/);
  await app.sees('far is away', /~ Far task · far/);
  mend();
  await app.sees(/›\? Far task · far/);
  await app.approve('$ touch one');
  await app.sees('Far is done.');

  await open(app, 'Far task');
  await app.sees('Far is done.', 'manual · far');
  cut('SIGKILL');
  await app.sees('The connection to far is lost');
  await app.ask('more');
  mend();
  await app.sees('Far again.');

  cut('SIGKILL');
  await app.sees('The connection to far is lost');
  await app.ask('for far alone');
  app.press('Alt+A');
  await app.sees('far is away: Down for now.');
  await open(app, 'Near task');
  await app.sees('Near is done.', '› for far alone');
  t.equal(near.model.requests.length, 2, 'what was meant for that host is handed back, and not sent here');
});

t.test('from the shell, and with a host that cannot be used', NEEDS_SSHD, async (t) => {
  const { near, far, args } = await twoMachines(t, { far: [touch('one')] });
  await run(far, ['--bg', 'Far task']);
  const listed = await run(near, [...args, '--json']);
  t.match(JSON.parse(listed.stdout), [{ title: 'Far task', host: 'far', live: true }]);
  t.match(await run(near, [...args, 'stop', 'Far task']), { code: 0, stdout: /^Stopped/ });
  t.match(await run(near, ['agents', '--ssh', 'far', '--remote-command', 'no-such-program', '--json']), {
    code: 2,
    stdout: '[]',
    stderr: /far is away, so its sessions are missing: .*no-such-program.*--remote-command/,
  });
  t.match(await run(near, ['agents', '--ssh', ' ']), { code: 2, stderr: 'empty name' });
});
