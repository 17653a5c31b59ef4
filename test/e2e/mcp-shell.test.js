// `hermes-tui mcp`, logins and certificates.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { configure, mock, reaches } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { startGuarded } from '../support/oauth-server.js';
import { run, start } from '../support/program.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

t.jobs = 2;

t.test('add, list, test and remove', async (t) => {
  const config = '# Mine.\nmcp_servers:\n  dying: {command: sh, args: [-c, "echo no such database >&2; exit 4"]}\n';
  const world = await makeWorld(t, { home: { 'config.yaml': config } });
  const mcp = (...args) => run(world, ['mcp', ...args]);
  t.match(await mcp('add', 'my.one', '--env', 'A=b=c', '--', 'node', ...mock().args, '-q'), { code: 0 });
  t.match(await mcp('add', 'nothing'), { code: 2, stderr: /Give either a command/ });
  t.match((await mcp('list')).stdout, /my\.one +on +stdio +node .* -q\n/);
  t.match(await mcp('test', 'my.one'), { code: 0, stdout: /connected +6 tools\n +mcp__my_one__look +read-only/ });
  t.match(await mcp('test', 'dying'), { code: 2, stdout: /no such database/, stderr: /exited with code 4/ });
  t.match(await mcp('remove', 'my.one'), { code: 0 });
  t.equal(readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8'), config);
});

t.test('a login is asked for, kept privately, refreshed, and asked for again', async (t) => {
  const world = await makeWorld(t);
  const guarded = await startGuarded(t);
  configure(world, { guarded: { url: guarded.url, auth: 'oauth' } });
  const session = await openSession(t, world);
  await reaches(session, { guarded: 'needs_login' });
  t.match(session.notices(), [/hermes-tui mcp login guarded/]);

  const login = start(world, ['mcp', 'login', 'guarded']);
  const [page] = await until(
    () => /^http.*(?=\n)/m.exec(login.output.stdout),
    () => login.output.stderr,
  );
  const callback = new URL(page).searchParams.get('redirect_uri');
  t.equal((await fetch(`${callback}?code=code&state=another`)).status, 400);
  t.match(await (await fetch(page)).text(), /close this tab/);
  t.match(await login.done, { code: 0, stdout: /Logged in/ });
  const path = join(world.hermesHome, 'tui/mcp-tokens.json');
  const saved = () => JSON.parse(readFileSync(path, 'utf8'));
  t.equal(statSync(path).mode & 0o777, 0o600);
  t.equal(saved().version, 1);

  async function whoami() {
    world.model.add(call('mcp__guarded__whoami'), 'Done.');
    await session.turn('go');
    return world.model.results()[0].text;
  }
  world.model.add('Hello.');
  await session.turn('hi');
  await reaches(session, { guarded: 'connected' });
  guarded.access = 'expired';
  t.equal(await whoami(), 'you');
  t.equal(saved().logins.guarded.tokens.refresh_token, guarded.refresh);
  Object.assign(guarded, { access: 'expired', refresh: 'revoked' });
  t.match(await whoami(), /mcp login guarded/);
  await reaches(session, { guarded: 'needs_login' });
});

t.test('headers, certificates and time-outs', async (t) => {
  const world = await makeWorld(t);
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(world.root, name));
  const making = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
  execFileSync('openssl', [...making, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const pem = readFileSync(cert);
  const { url, access } = await startGuarded(t, { key: readFileSync(key), cert: pem, ca: pem, requestCert: true });
  const good = {
    url,
    headers: { Authorization: `Bearer ${access}` },
    ssl_verify: cert,
    client_cert: cert,
    client_key: key,
  };
  configure(world, {
    good,
    careless: { ...good, ssl_verify: false },
    stranger: { ...good, ssl_verify: true },
    anonymous: { ...good, client_cert: null, client_key: null },
    keyless: { ...good, headers: { Authorization: 'Bearer ${UNSET_TOKEN}' } },
    silent: mock({ isSilent: true }, { connect_timeout: 0.2 }),
  });
  const report = await (await openSession(t, world)).command('/reload-mcp now');
  t.match(report.split('\n'), [
    /good +connected/,
    /careless +connected/,
    /stranger +failed .*check ssl_verify/,
    /anonymous +failed/,
    /keyless +failed .*refused the key.*UNSET_TOKEN is not set/,
    /silent +failed .*within 0.2 s/,
  ]);
});
