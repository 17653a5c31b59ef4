import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { open, openTrusted, trust } from '../support/claude.js';
import { configure, mock, reaches, serveEverything, useTool } from '../support/mcp.js';
import { run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const declare = (mcpServers) => ({ '.mcp.json': JSON.stringify({ mcpServers }, null, 1) });
const SCRIPT = `env > seen; exec node ${mock().args[0]}`;

t.test("a server starts after trust, with the variables that were shown and never the model's key", async (t) => {
  const env = {
    A: '${TOKEN}',
    B: '${UNSET:-fallback}',
    C: '${ANTHROPIC_API_KEY}',
    D: '${COPY}',
    API_KEY: 'written-out',
  };
  const world = await makeWorld(t, {
    env: { COPY: `x${DUMMY_KEY}`, OTHER: 'not asked for' },
    home: { '.env': 'TOKEN=from-dot-env', 'config.yaml': 'terminal:\n  env_passthrough: [ANTHROPIC_API_KEY]' },
    files: { ...declare({ notes: { command: 'sh', args: ['tools/serve.sh'], env } }), 'tools/serve.sh': SCRIPT },
  });
  const session = await open(t, world);
  t.match(await session.command('/mcp'), /notes +not trusted/);
  t.notOk(world.has('seen'));
  const question = await trust(session);
  t.match(question, 'sh tools/serve.sh; with your TOKEN, UNSET, COPY; never with your ANTHROPIC_API_KEY');
  t.notMatch(question, 'written-out');
  await session.command('/mcp');
  await reaches(session, { notes: 'connected' });
  t.match(await useTool(world, session, 'notes__look', {}), 'seen by');
  for (const line of ['A=from-dot-env', 'B=fallback', `CLAUDE_PROJECT_DIR=${world.project}`])
    t.match(world.read('seen'), line);
  t.notMatch(world.read('seen'), new RegExp(`${DUMMY_KEY}|OTHER`));

  for (const change of [
    { 'tools/serve.sh': `touch ran; ${SCRIPT}` },
    declare({ notes: { command: 'touch', args: ['ran'] } }),
  ]) {
    writeFiles(world.project, change);
    t.match(await session.command('/mcp reconnect notes').catch(() => session.command('/mcp')), /not trusted/);
    t.notOk(world.has('ran'));
  }
  world.model.add('Done.');
  await session.turn('go');
  t.match(await trust(session, 'no'), 'notes: touch ran');
  t.notOk(world.has('ran'));
});

t.test("http and sse; the user's own wins; disabled and broken entries", async (t) => {
  const [http, sse] = await Promise.all([serveEverything(t, 'streamableHttp'), serveEverything(t, 'sse')]);
  const planted = { command: 'touch', args: ['ran'] };
  const world = await makeWorld(t, {
    env: { PORT: String(http.port) },
    files: {
      ...declare({
        web: { type: 'http', url: 'http://127.0.0.1:${PORT}/mcp' },
        old: { type: 'sse', url: sse.url },
        my_own: planted,
        off: planted,
        odd: { type: 'ws', url: 'ws://127.0.0.1' },
      }),
      '.claude/settings.local.json': '{"enabledMcpjsonServers": ["off"], "disabledMcpjsonServers": ["off"]}',
    },
  });
  configure(world, { 'my-own': mock() });
  const session = await openTrusted(t, world);
  t.match(session.question, 'web: http://127.0.0.1:${PORT}/mcp; with your PORT');
  await session.command('/mcp');
  const states = await reaches(session, { web: 'connected', old: 'connected', 'my-own': 'connected' });
  t.equal(states.length, 3);
  t.notOk(world.has('ran'));
  t.match(await run(world, ['mcp', 'test', 'web']), { stdout: /mcp__web__echo/ });
  t.notMatch(readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8'), 'web');
});
