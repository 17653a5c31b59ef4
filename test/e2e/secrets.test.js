import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { configure, mock, reaches } from '../support/mcp.js';
import { call, fail } from '../support/model-server.js';
import { run } from '../support/program.js';
import { until } from '../support/wait.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

// None has the shape of a key, so only knowing it can hide it.
const [IN_FILE, OF_PROVIDER, IN_HEADER, OF_SERVER] = ['file', 'provider', 'header', 'server'].map(
  (name) => `dummy-private-${name}`,
);
const ALL = [DUMMY_KEY, IN_FILE, OF_PROVIDER, IN_HEADER, OF_SERVER];
const leaked = (text) => ALL.filter((secret) => text.includes(secret));

t.test('secrets reach no log, export, report or child that was not given them', async (t) => {
  const echo = `echo ${ALL.join(' ')}`;
  const world = await makeWorld(t, {
    home: { '.env': `SERVICE_TOKEN=${IN_FILE}` },
    replies: [
      [call('terminal', { command: 'env > command.env' }), call('terminal', { command: echo })],
      fail(400, echo),
    ],
  });
  const dump = (name) => `env > ${world.project}/${name}.env`;
  const server = mock();
  configure(
    world,
    {
      local: {
        command: 'sh',
        args: ['-c', `${dump('server')}; echo "$OWN_TOKEN" >&2; exec "$@"`, 'sh', server.command, ...server.args],
        env: { OWN_TOKEN: OF_SERVER },
      },
      unused: { enabled: false, url: world.model.url, headers: { Authorization: `Bearer ${IN_HEADER}` } },
    },
    {
      providers: { spare: { base_url: world.model.url, api_key: OF_PROVIDER } },
      quick_commands: { dump: { type: 'exec', command: dump('quick') } },
      hooks: { pre_tool_call: [{ command: `sh -c "${dump('hook')}"` }] },
    },
  );
  const session = await openSession(t, world, { yolo: true, accept_hooks: true });
  await reaches(session, { local: 'connected' });
  await session.turn('go');
  await session.command('/dump');
  for (const child of ['command', 'quick', 'hook', 'server']) {
    await until(() => world.has(`${child}.env`) && world.read(`${child}.env`).includes('PATH='), child);
    t.same(leaked(world.read(`${child}.env`)), child === 'server' ? [OF_SERVER] : [], child);
  }

  for (const format of ['md', 'json', 'html']) {
    const { text } = await session.request('session.export', { format, redact: false });
    t.match(text, 'echo [redacted]');
    t.same(leaked(text), [], format);
  }
  const { stdout } = await run(world, ['sessions', 'export', session.snapshot.session_id]);
  t.match(stdout, 'echo [redacted]');
  t.same(leaked(stdout), [], 'an export from the shell');

  t.match(await session.command('/debug'), 'Wrote');
  const logs = readdirSync(join(world.hermesHome, 'tui/logs')).map((name) => `logs/${name}`);
  for (const name of [...logs, 'decisions.jsonl'])
    t.same(leaked(readFileSync(join(world.hermesHome, 'tui', name), 'utf8')), [], name);
});
