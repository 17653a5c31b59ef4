import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import t from 'tap';
import { attempts, git, onLinux, openSandbox, SMART } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';
import { isRunning, uniqueSleep } from '../support/shell-session.js';
import { isAlive, until } from '../support/wait.js';

t.test('it writes to the workspace and a temporary folder that lasts the session', onLinux, async (t) => {
  const { world, session, script, sh } = await openSandbox(t, { files: { 'sub/keep': '' } });
  writeFiles(world.env.HOME, { 'bin/tool': '#!/bin/sh\necho from home' });
  chmodSync(join(world.env.HOME, 'bin/tool'), 0o755);
  const first = await script(
    'echo a > made; echo b > $TMPDIR/note; test -t 0 && test -t 1 && : </dev/tty && ~/bin/tool',
  );
  t.match(first, { text: /^from home$/, item: { sandboxed: true, state: 'succeeded' } });
  t.equal(world.read('made'), 'a\n');
  t.equal((await script('cat $TMPDIR/note /tmp/note')).text, 'b\nb');

  const outside = await script('echo x > ../outside || echo x > ~/outside');
  t.match(outside.text, /Read-only file system[^]*\n\[It ran in the sandbox.*leave_sandbox: true\]$/);
  t.notOk(existsSync(join(world.root, 'outside')) || existsSync(join(world.env.HOME, 'outside')));
  t.same(readdirSync(world.project).toSorted(), ['made', 'sub', 'try.sh'], 'nothing is left lying about');

  t.match(await sh('sh -c : && touch made && cd sub'), { text: /now .*project\/sub/, item: { sandboxed: true } });
  t.equal(session.payloads('approval.request').length, 0);
  const leaving = sh('touch ../../outside', { leave_sandbox: true });
  await session.answer('once');
  t.equal((await leaving).item.sandboxed, undefined);
  t.ok(existsSync(join(world.root, 'outside')));

  await session.request('session.close');
  t.same(readdirSync(world.env.TMPDIR), []);
});

t.test('credentials are out of reach', onLinux, async (t) => {
  const { world, script } = await openSandbox(t, {
    files: { '.env': 'dummy-1', 'api/.env.local': 'dummy-2', '.env.example': 'sample', 'py/.env/lib': 'venv' },
    env: { MY_TOKEN: 'dummy-3', DB_URL: 'pg://me:dummy-4@db', GIT_AUTHOR_NAME: 'plain', NPM_TOKEN: 'passed' },
    home: { 'config.yaml': `${SMART['config.yaml']}terminal:\n  env_passthrough: [NPM_TOKEN]\n# dummy-5` },
  });
  writeFiles(world.env.HOME, { '.ssh/id': 'dummy-6', '.netrc': 'dummy-7' });
  const { text } = await script(
    'cat .env* api/.env* py/.env/lib ~/.ssh/id ~/.netrc ~/.hermes/config.yaml /proc/*/environ; env\n' +
      attempts('echo x > .env', 'mv .env plain', 'ln .env plain', 'umount .env', 'touch ~/.hermes/x'),
  );
  t.notMatch(text, /dummy|DID/);
  t.match(text, /sample[^]*venv[^]*GIT_AUTHOR_NAME=plain/);
  t.match(text, /NPM_TOKEN=passed/);
  t.equal(world.read('.env'), 'dummy-1');
});

t.test('a Hermes home inside the workspace can be neither read nor replaced', onLinux, async (t) => {
  const { world, script } = await openSandbox(t, {
    prepare(made) {
      made.env.HERMES_HOME = join(made.project, 'deep/state');
      writeFiles(made.env.HERMES_HOME, SMART);
    },
  });
  const changes = attempts('cat deep/state/config.yaml', 'touch deep/state/x', 'mv deep other', 'mv deep/state s');
  t.equal((await script(`${changes}touch deep/fine`)).text, '(no output)');
  t.ok(world.has('deep/fine'));
});

t.test('servers, sockets and processes of the host are out of reach, and its own work', onLinux, async (t) => {
  const { world, script } = await openSandbox(t);
  let connections = 0;
  const listen = async (...address) => {
    const server = createServer((socket) => (connections++, socket.end())).listen(...address);
    t.teardown(() => server.close());
    await once(server, 'listening');
    return server.address();
  };
  const { port } = await listen(0, '127.0.0.1');
  const sockets = [await listen(join(world.project, 'in.sock')), await listen(join(world.root, 'out.sock'))];
  const bystander = spawn('sleep', ['300']);
  t.teardown(() => bystander.kill());
  writeFiles(world.project, {
    'connect.cjs': `
      const net = require('net');
      const reach = (to) => new Promise((done) => net.connect(to, () => done('reached')).on('error', (e) => done(e.code)));
      const own = net.createServer((socket) => socket.end()).listen(0, '127.0.0.1', async () => {
        const ports = [${port}, own.address().port].map((port) => ({ host: '127.0.0.1', port }));
        console.log((await Promise.all([...${JSON.stringify(sockets)}, ...ports].map(reach))).join(' '));
        require('child_process').fork('child.cjs').on('message', (text) => (console.log(text), process.exit()));
      });`,
    'child.cjs': 'process.send("paired")',
  });
  const signals = attempts(`kill -0 ${bystander.pid}`, `test -e /proc/${bystander.pid}`);
  const { text } = await script(`node connect.cjs\n${signals}grep CapEff /proc/self/status`);
  t.equal(
    text.replace(/\n\[The sandbox has a localhost.*/, ''),
    'EACCES EACCES ECONNREFUSED reached\npaired\nCapEff:\t0000000000000000',
  );
  t.equal(connections, 0);
  t.ok(isAlive(bystander.pid));
});

t.test('git folders and instructions are read-only', onLinux, async (t) => {
  const files = {
    'AGENTS.md': 'ours',
    'a/CLAUDE.md': 'ours',
    'tree/.git': 'gitdir: x',
    'b/keep': '',
    'guide.md': 'ours',
  };
  const { world, script } = await openSandbox(t, { files });
  for (const folder of ['.', 'b']) git(join(world.project, folder), 'init', '-q');
  symlinkSync('guide.md', join(world.project, 'GEMINI.md'));
  const targets = ['AGENTS.md', 'a/CLAUDE.md', 'tree/.git', '.git/config', 'b/.git/hooks/x', '.hermes/x', 'GEMINI.md'];
  const changes = attempts(
    ...targets.map((path) => `echo x >> ${path}`),
    'mv .git old',
    'rm AGENTS.md',
    'rmdir .hermes',
  );
  t.equal((await script(`${changes}git status --short AGENTS.md .hermes; mv b c`)).text, '?? AGENTS.md');
  t.ok(world.has('c/.git'), 'a repository that was only moved stays');
});

for (const ending of ['an interrupt', 'SIGKILL of the engine']) {
  t.test(`${ending} ends everything inside, a daemon too`, onLinux, async (t) => {
    const { world, session, start } = await openSandbox(t);
    const sleep = uniqueSleep();
    writeFiles(world.project, { 'try.sh': `trap '' HUP INT TERM; setsid ${sleep} & echo started; ${sleep}` });
    await start('terminal', { command: 'sh try.sh' });
    await until(() => isRunning(sleep));
    await (ending === 'an interrupt' ? session.request('session.interrupt') : session.engine.stop('SIGKILL'));
    await until(() => !isRunning(sleep));
    await t.resolves(until(() => readdirSync(world.project).join() === 'try.sh'));
  });
}

t.test('a sandboxed command takes keys', onLinux, async (t) => {
  const { session, script } = await openSandbox(t);
  const running = script('read a; echo "got $a"');
  const { id } = await session.next('tool.update', (item) => item.awaiting_input);
  await session.request('terminal.input', { id, data: 'yes\r' });
  t.equal((await running).text, 'yes\ngot yes');
});

t.test('/egress says what is in force', onLinux, async (t) => {
  const { world, session } = await openSandbox(t, { env: { HTTPS_PROXY: 'http://me:dummy@127.0.0.1:9' } });
  const report = await session.command('/egress');
  t.match(report, /^Mode +smart\nSandbox +bubblewrap, in force[^]*HTTPS_PROXY=http:\/\/\[redacted\]@[^]*Not filtered/);
  t.match(report, world.model.url);
  await session.command('/yolo');
  t.match(await session.command('/egress status'), /bypassed by \/yolo\nSandbox +bubblewrap, not in use/);
  await t.rejects(session.command('/egress on'), /Use \/egress \[status\]/);

  const without = await openSandbox(t, { env: { PATH: world.project } });
  t.match(await without.session.command('/egress'), /Sandbox +none: .*install the bubblewrap package/);
});
