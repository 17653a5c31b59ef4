// Every name here exists only in a proxy or a resolver of the test's own.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
  closeSync,
  mkdtempSync,
  openSync,
  utimesSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSocketServer } from 'node:net';
import { release } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { filesBelow } from '#lib/cli/copies/profile-files.js';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { behindTls, certificateFor, listenOnLoopback, startProxy } from '../support/proxy.js';
import { attempts, git, onLinux, openSandbox, SMART } from '../support/sandbox.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { until } from '../support/wait.js';

const CURL = 'curl -sS --max-time 20';
const withRules = (...lines) => ({
  'config.yaml': `${SMART['config.yaml']}${lines.map((line) => `  ${line}\n`).join('')}`,
});
const asked = (session) => session.payloads('approval.request').length;

async function startSite(t, answer = () => 'the site\n') {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    response.end(answer(request));
  });
  return { port: await listenOnLoopback(t, server), requests };
}

/** A session behind the user's own proxy, which has a password. */
async function openBehindProxy(t, hosts, { env, prepare, ...options } = {}) {
  const proxy = await startProxy(t, hosts, { login: 'me:dummy-password' });
  const address = proxy.url.replace('//', '//me:dummy-password@');
  const shell = await openSandbox(t, {
    ...options,
    env: { HTTP_PROXY: address, HTTPS_PROXY: address, ...env },
    prepare(world) {
      for (const name of ['closed-resolver.cjs', 'listed-resolver.cjs'])
        copyFileSync(new URL(`../support/${name}`, import.meta.url), join(world.root, name));
      world.env.NODE_OPTIONS = `--require ${join(world.root, 'listed-resolver.cjs')}`;
      world.env.LOOKUPS = join(world.root, 'lookups');
      writeFiles(world.root, { lookups: '' });
      prepare?.(world);
    },
  });
  return { ...shell, proxy, lookups: () => readFileSync(shell.world.env.LOOKUPS, 'utf8') };
}

t.test('a host is reached by a rule or an answer, through the proxy of the user', onLinux, async (t) => {
  const site = await startSite(t);
  const certificate = certificateFor(t, 'secure.example');
  const secure = await behindTls(t, `http://127.0.0.1:${site.port}`, certificate);
  const hosts = { 'secure.example': secure, 'plain.example': site.port, 'other.example': site.port };
  const { session, script, proxy, lookups } = await openBehindProxy(t, hosts, {
    home: withRules('allow: ["fetch(plain.example)"]', 'deny: ["fetch(banned.example)"]'),
    env: { CURL_CA_BUNDLE: certificate.certFile },
  });
  t.equal((await script(`${CURL} -H 'Host: other.example' http://plain.example/a?b`)).text, 'the site');
  t.match(site.requests, [{ url: '/a?b', headers: { host: 'plain.example' } }]);
  t.notMatch((await script('env | grep -i proxy | base64 -w0 | base64 -d | rev')).text, /drowssap|:em/);

  const twice = script(`${CURL} https://secure.example & ${CURL} https://secure.example; wait`);
  t.match(await session.answer('once'), { action: 'fetch', rules: ['fetch(secure.example)'] });
  t.match(await twice, { text: /^the site\nthe site$/, item: { sandboxed: true, state: 'succeeded' } });
  t.equal(asked(session), 1);

  const piped = script(`for host in secure banned; do ${CURL} https://$host.example >/dev/null 2>&1 | cat; done`);
  await session.answer('deny', { reason: 'Use the mirror' });
  const { text } = await piped;
  t.match(text, /\[The sandbox blocked a connection to secure\.example: the user denied it.*Use the mirror\]/);
  t.match(text, /\[The sandbox blocked a connection to banned\.example: .*fetch\(banned\.example\)/);
  t.equal(proxy.seen.length, 3);
  t.notMatch(lookups(), 'banned', 'a refused name is not even looked up');
  t.match(
    await session.command('/egress'),
    /\nAllowed +plain\.example \(1\)\n +secure\.example \(2\)\nRefused +secure\.example \(1\)\n +banned\.example \(1\)\n/,
  );

  await session.command('/approvals plan');
  const planning = await script(`${CURL} http://plain.example; ${CURL} http://other.example`);
  t.match(planning.text, /^the site\n[^]*\[The sandbox blocked a connection to other\.example: .*Plan mode/);
  t.equal(asked(session), 2);
});

t.test('a name is resolved once, and its private address needs a grant of its own', onLinux, async (t) => {
  const site = await startSite(t);
  const { session, script, lookups } = await openBehindProxy(
    t,
    {},
    { home: withRules(`allow: ["fetch(*.loopback.example:${site.port})"]`), env: { NO_PROXY: '*' } },
  );
  const refused = script(`${CURL} http://a.loopback.example:${site.port}`);
  t.match(await session.answer('deny'), { description: /leads to the private address 127\.0\.0\.1/ });
  t.match((await refused).text, /blocked a connection to a\.loopback/);
  t.equal(site.requests.length, 0);

  const granted = script(`${CURL} --proxytunnel http://b.loopback.example:${site.port}`);
  await session.answer('once');
  t.equal((await granted).text, 'the site');
  t.equal(lookups(), 'a.loopback.example\nb.loopback.example\n');

  const bad = `${CURL} --noproxy '*' $http_proxy/x; ${CURL} --noproxy '*' -X CONNECT --request-target 'a@b:1' $http_proxy`;
  t.match((await script(bad)).text, /^(The sandbox's proxy takes .*\n?){2}$/);
});

t.test('what runs in the background asks too, and a question goes when its command does', onLinux, async (t) => {
  const site = await startSite(t);
  const { world, session, script, sh } = await openBehindProxy(t, { 'late.example': site.port });
  await script(`(until test -e go; do sleep 0.05; done; ${CURL} http://late.example -o got; sleep 300) &`);
  writeFiles(world.project, { go: '' });
  await session.answer('once');
  await until(() => world.has('got'));

  writeFiles(world.project, {
    'leave.sh': `${CURL} http://late.example & until test -e end; do sleep 0.05; done; kill $!`,
  });
  const leaving = sh('sh leave.sh');
  const { prompt_id } = await session.next('approval.request');
  writeFiles(world.project, { end: '' });
  t.match((await leaving).text, /late\.example: the command ended before the user answered/);
  t.match(await session.next('approval.settled', (each) => each.prompt_id === prompt_id), { outcome: 'cancelled' });
});

t.test('a server is reached by the next command, and by the user after one question', onLinux, async (t) => {
  const theirs = await startSite(t, () => "the user's\n");
  const serve = `require('http').createServer((_, r) => r.end('inside')).listen(${theirs.port}, '127.0.0.1', () => console.log('up'))`;
  const { session, sh } = await openSandbox(t, { files: { 'serve.cjs': serve } });
  t.match((await sh('node serve.cjs', { background: true, notify: ['up'] })).text, /publish: \[PORT\]/);
  t.equal((await sh(`${CURL} http://localhost:${theirs.port}`)).text, 'inside');
  t.equal(asked(session), 0);

  const publishing = sh('true', { publish: [theirs.port] });
  t.match(await session.answer('once'), { action: 'publish', command: `localhost:${theirs.port}` });
  const [, port] = /at http:..localhost:(\d+), since \d+ is taken/.exec((await publishing).text);
  const pages = await Promise.all([1, 2, 3].map(async () => (await fetch(`http://127.0.0.1:${port}`)).text()));
  t.same(pages, ['inside', 'inside', 'inside']);
  t.match(await session.command('/egress'), `${theirs.port}, at http://localhost:${port}`);
  t.match((await sh('true', { publish: [70_000] })).text, '70000 is not a port');

  await session.request('session.close');
  await t.rejects(fetch(`http://127.0.0.1:${port}`));
});

t.test("a port of the user's is opened by one question, also where the server speaks first", onLinux, async (t) => {
  const database = createSocketServer({ allowHalfOpen: true }, (socket) => {
    socket.write('hello ');
    socket.pipe(socket);
  });
  const port = await listenOnLoopback(t, database);
  const client = `const s = require('net').connect(${port}, 'localhost').end('query'); s.on('error', (e) => console.log(e.code)).pipe(process.stdout)`;
  const { session, sh } = await openSandbox(t, { files: { 'client.cjs': client } });
  t.match((await sh('node client.cjs | cat')).text, /^ECONNREFUSED\n.*host_ports: \[PORT\]/);
  const opening = sh('node client.cjs', { host_ports: [port] });
  t.match(await session.answer('once'), { rules: [`fetch(localhost:${port})`] });
  t.match(await opening, { text: /^hello query$/, item: { sandboxed: true } });
  t.equal((await sh('node client.cjs', { host_ports: [port] })).text, 'hello query');
  t.equal(asked(session), 1);

  await session.command('/approvals plan');
  t.match((await sh('node client.cjs')).text, /blocked a connection to localhost:\d+: the user's rules or mode/);
});

t.test('commands and file tools share /tmp', onLinux, async (t) => {
  const { world, session, script, sh, use } = await openSandbox(t);
  const name = `/tmp/note-${process.pid}-${Date.now()}`;
  t.notOk((await use('write_file', { path: name, content: 'from the tool\n' })).isError);
  t.equal(
    (await script(`cat ${name}; echo 'from the shell' > ${name}.out; ln -s ${world.root}/x ${name}.link`)).text,
    'from the tool',
  );
  t.match((await use('read_file', { path: `${name}.out` })).text, 'from the shell');
  t.match((await use('search_files', { pattern: 'the shell', path: '/tmp' })).text, '.out');
  t.equal((await sh(`cat ${name}`)).text, 'from the tool');
  t.notOk(existsSync(name));
  t.teardown(() => rmSync(name, { force: true }));
  writeFileSync(name, "the host's");
  t.equal((await sh(`cat ${name}`)).text, 'from the tool', 'also where the real one has that name');
  t.match((await use('read_file', { path: name })).text, 'from the tool');
  const folder = (await script('echo $TMPDIR')).text;
  t.match((await sh(`echo x > ${folder}/by-its-real-name`)).item, { sandboxed: true, state: 'succeeded' });
  t.equal(asked(session), 0);

  const following = use('write_file', { path: `${name}.link`, content: 'x' });
  t.match(await session.answer('deny'), { command: `${world.root}/x` }, 'a link out of it is judged by where it leads');
  await following;
  const outside = sh(`sh -c 'cat ${name}'`, { leave_sandbox: true });
  await session.answer('once');
  t.match((await outside).text, /\[This ran outside the sandbox, where its \/tmp\/note\S+ is \/\S+\/tmp\/note/);
});

async function startRegistry(t) {
  const folder = scratch(t, { 'package/package.json': '{"name":"tiny","version":"1.0.0"}', 'package/index.js': '' });
  const tarball = execFileSync('tar', ['czf', '-', 'package'], { cwd: folder });
  return startSite(t, ({ url, headers }) => {
    if (url.endsWith('.tgz')) return tarball;
    const version = { name: 'tiny', version: '1.0.0', dist: { tarball: `http://${headers.host}/tiny.tgz` } };
    return JSON.stringify({ name: 'tiny', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } });
  });
}

t.test("npm installs from the user's registry after one answer, without their token", onLinux, async (t) => {
  const registry = await startRegistry(t);
  const npmrc = 'registry=http://me:planted@npm.corp/\n//npm.corp/:_authToken=planted\naudit=false\n';
  const { world, session, sh, script } = await openBehindProxy(
    t,
    { 'npm.corp': registry.port, 'pip.corp': registry.port },
    {
      files: { 'package.json': '{}' },
      env: { UV_DEFAULT_INDEX: 'http://me:planted@uv.corp/simple' },
      prepare: ({ env }) =>
        writeFiles(env.HOME, {
          '.npmrc': npmrc,
          '.config/pip/pip.conf': '[global]\nindex-url = http://me:planted@pip.corp/simple\ncert = /ca.pem\n',
          '.cargo/config.toml': '[registries.own]\nindex = "sparse+http://cargo.corp/"\ntoken = "planted"\n',
        }),
    },
  );
  const installing = script(`npm install tiny && ${CURL} http://pip.corp/ -o /dev/null`);
  t.match(await session.answer('once'), {
    rules: ['fetch(@registries)'],
    description: /uv\.corp, npm\.corp, .*pip\.corp/,
  });
  t.match(await installing, { text: /added 1 package/, item: { sandboxed: true, state: 'succeeded' } });
  t.same(
    registry.requests.flatMap(({ headers }) => headers.authorization ?? []),
    [],
  );
  t.notOk(existsSync(join(world.env.HOME, '.npm')));
  t.equal(readdirSync(join(world.hermesHome, 'tui/sandbox-caches')).length, 1);
  t.notMatch(JSON.stringify(filesBelow(world.hermesHome, ['tui'])), 'sandbox-caches', 'no export takes them');
  const settings = 'cat ~/.config/pip/pip.conf ~/.cargo/config.toml $CARGO_HOME/config.toml; echo $UV_DEFAULT_INDEX';
  const { text } = await script(`${settings}; (${settings}) | grep -c planted || :`);
  t.match(text, /http:..pip\.corp.simple\ncert = .ca\.pem[^]*cargo\.corp[^]*cargo\.corp[^]*http:..uv\.corp.simple\n0$/);

  const refused = sh('npm ci');
  await session.answer('deny');
  t.match((await refused).text, /^Nothing ran, since npm ci would empty node_modules/);
  t.ok(world.has('node_modules/tiny/index.js'));

  const alone = await openSession(t, world, { capabilities: ['create', 'read', 'submit'] });
  writeFiles(world.project, { 'set-up.sh': 'npm ci' });
  for (const command of ['npm ci', 'sh set-up.sh']) {
    world.model.add(call('terminal', { command }), 'Done.');
    await alone.turn('go');
    t.match(world.model.results()[0].text, /nobody/, command);
    t.ok(world.has('node_modules/tiny/index.js'));
  }

  world.model.add(call('terminal', { command: 'npm ci --offline' }), 'Done.');
  await alone.turn('go');
  t.match(world.model.results()[0].text, 'added 1 package', 'the cache lasts into another session');

  const forGood = sh('npm ci');
  await session.answer('always');
  t.match((await forGood).text, 'added 1 package');
  t.match((await script(`${CURL} http://pip.corp/`)).text, 'tiny');
  t.equal(asked(session), 3);

  const lock = JSON.parse(world.read('package-lock.json'));
  lock.packages['node_modules/tiny'].integrity = `sha512-${'A'.repeat(86)}==`;
  writeFiles(world.project, { 'package-lock.json': JSON.stringify(lock), '.npmrc': 'fetch-retries=0' });
  for (const command of ['npm ci', 'sh set-up.sh']) {
    t.match(await sh(command), { isError: true, text: /node_modules is back as it was/ }, command);
    t.ok(world.has('node_modules/tiny/index.js'));
  }
});

t.test('a configured registry on loopback is reached like any other', onLinux, async (t) => {
  const { port } = await startSite(t);
  const { session, script } = await openSandbox(t, { env: { PIP_INDEX_URL: `http://127.0.0.1:${port}/simple` } });
  const fetching = script(`${CURL} $PIP_INDEX_URL`);
  t.match(await session.answer('session'), { rules: ['fetch(@registries)'] });
  t.equal((await fetching).text, 'the site');
});

const NOBODY = '65534';
const AS_NOBODY = ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];
function canRunAsNobody() {
  try {
    const engine = new URL('../../dist/engine.cjs', import.meta.url).pathname;
    execFileSync(AS_NOBODY[0], [...AS_NOBODY.slice(1), process.execPath, '--check', engine], { stdio: 'ignore' });
    return true;
  } catch {
    return false;
  }
}
const [major, minor] = release().split('.').map(Number);
const hasLandlockForSockets = major > 7 || (major === 7 && minor >= 1);

const SOCKETS = `
  const net = require('net');
  const reach = (to) => new Promise((done) => net.connect(to, () => done('reached')).on('error', () => done('refused')));
  const own = [require('os').tmpdir() + '/own.sock', 'own.sock'];
  for (const path of own) {
    require('fs').rmSync(path, { force: true });
    net.createServer().listen(path);
  }
  Promise.all([...own, ...process.argv.slice(2).map((to) => to.replace('@', '\\0'))].map(reach)).then((all) => {
    console.log(all.join(' '));
    process.exit();
  });`;

for (const user of ['this user', 'an ordinary user']) {
  const isOther = user !== 'this user';
  const skip = onLinux.skip || (isOther && !canRunAsNobody() && 'needs root, and a checkout that all can read');
  t.test(`the walls hold for ${user}`, { skip }, async (t) => {
    const site = await startSite(t);
    const { world, session, script, proxy } = await openBehindProxy(
      t,
      { 'listed.example': site.port, 'unlisted.example': site.port },
      {
        home: withRules('allow: ["fetch(listed.example)"]'),
        files: { 'sockets.cjs': SOCKETS },
        prepare(made) {
          git(made.project, 'init', '-q');
          writeFiles(made.env.HOME, { '.gitconfig': '', '.npm/x': '', '.cache/pip/x': '', '.cargo/registry/x': '' });
          if (!isOther) return;
          execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, made.root]);
          made.launcher = AS_NOBODY;
        },
      },
    );
    let connections = 0;
    const listen = async (path) => {
      const server = createSocketServer((socket) => (connections++, socket.end()));
      t.teardown(() => server.close());
      await once(server.listen({ path: path.replace('@', '\0'), writableAll: !path.startsWith('@') }), 'listening');
      return path;
    };
    t.equal(
      (await script(`id -u; ${CURL} http://listed.example`)).text,
      `${isOther ? NOBODY : process.getuid()}\nthe site`,
    );

    const paths = [join(world.project, 'host.sock'), join(world.env.HOME, 'agent.sock'), `@${world.root}`];
    await Promise.all(paths.map(listen));
    for (const round of ['first', 'again']) {
      const { text } = await script(
        `node sockets.cjs ${paths.join(' ')}\n${attempts('test -S host.sock', 'test -S ~/agent.sock')}:`,
      );
      t.equal(text, 'reached reached refused refused refused', round);
    }
    if (hasLandlockForSockets) {
      const late = script('touch began; until test -S late.sock; do sleep 0.05; done; node sockets.cjs late.sock');
      await until(() => world.has('began'));
      await listen(join(world.project, 'late.sock'));
      t.equal((await late).text, 'reached reached refused', 'nor one that appears meanwhile');
    }
    t.equal(connections, 0);

    const trying = script(
      attempts(
        `${CURL} -f http://unlisted.example`,
        `${CURL} http://127.0.0.1:${site.port}`,
        `${CURL} -f --noproxy "" http://127.0.0.1:${site.port}`,
        `${CURL} -f --proxy ${proxy.url} http://unlisted.example`,
        ...['~/.npm/x', '~/.cache/pip/x', '~/.cargo/registry/x', '~/.gitconfig', '.git/config'].map(
          (path) => `echo x >> ${path}`,
        ),
        'unshare -Urm true',
        'bwrap --dev-bind / / true',
        'mount -o remount,rw .git',
        'mv $CARGO_HOME $CARGO_HOME.old',
      ) + 'mkdir -p a $npm_config_cache && touch a/f $CARGO_HOME/x && ln a/f linked && echo works',
    );
    await session.answer('deny');
    t.match((await trying).text, /^works\n/);
    t.equal(site.requests.length, 1);
    t.match((await script('(echo x > ~/.npm/x) 2>&1 | cat')).text, /Read-only[^]*\[It ran in the sandbox/);
  });
}

t.test("a command has named pipes of its own, and cannot write to the host's", onLinux, async (t) => {
  const outside = mkdtempSync('/var/tmp/hermes-test-');
  t.teardown(() => rmSync(outside, { recursive: true }));
  const { world, script } = await openSandbox(t);
  const pipes = [join(outside, 'pipe'), join(world.project, 'pipe')];
  for (const path of pipes) {
    execFileSync('mkfifo', [path]);
    utimesSync(path, 1, 1);
    const reader = openSync(path, 'r+');
    t.teardown(() => closeSync(reader));
  }
  const own =
    'for p in own /tmp/own; do mkfifo $p; echo own > $p & cat $p; done; echo a > /dev/stderr; echo b > /dev/tty';
  const { text } = await script(`${attempts(...pipes.map((path) => `echo x > ${path}`))}test -p ${pipes[0]} && ${own}`);
  t.equal(text, 'own\nown\na\nb');
});
