// fixtures/home-0.1 was written by version 0.1, and is never edited: every later version must open all of it.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { run, spoken } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { makeWorld } from '../support/world.js';

const FIXTURES = fileURLToPath(new URL('../fixtures', import.meta.url));
const SESSION = '20261225_134202_6d6afc';

function filesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

async function oldHome(t, change = (text) => text) {
  const world = await makeWorld(t, { files: { '.hermes/config.yaml': 'approvals: {allow: ["mkdir *"]}' } });
  for (const [name, text] of Object.entries(filesIn(join(FIXTURES, 'home-0.1')))) {
    writeFiles(world.hermesHome, { [name]: change(text.replaceAll('@PROJECT@', world.project)) });
  }
  return world;
}

t.test('a home of version 0.1 opens whole', async (t) => {
  const world = await oldHome(t);
  const prints = async (line, stdout) => t.match(await run(world, line.split(' ')), { code: 0, stdout, stderr: /^$/ });
  await Promise.all([
    prints('cron list --all', /every 2h +paused +never +watch/),
    prints('kanban list', /Write the note \(after t1\)[^]*Fix the login test/),
    prints('approvals log', /touch kept/),
  ]);
  // The grant covers the first command, and the trusted project's rule the second.
  world.model.add(call('terminal', { command: 'touch kept' }), call('terminal', { command: 'mkdir trusted' }), 'Done.');
  t.match(await run(world, ['-r', 'First steps', '-z', 'Again']), { code: 0, stdout: 'Done.' });
  t.ok(world.has('kept') && world.has('trusted'));
  t.match(spoken(world.model.requests[0]).join('\n'), /user: Make a file[^]*assistant: Made the file\.[^]*user: Again/);
  t.notMatch(Object.keys(filesIn(world.hermesHome)).join(), 'damaged');
});

t.test('each store of a newer format is refused, and left untouched', async (t) => {
  const world = await oldHome(t, (text) => text.replace(/("version": ?)1/g, '$1999'));
  const before = filesIn(world.hermesHome);
  const refuses = async (name, ...args) => {
    const { stdout, stderr } = await run(world, args);
    t.match(stdout + stderr, `${name} was written by a newer hermes-tui`);
  };
  await Promise.all([
    refuses(`${SESSION}.jsonl`, '-r', SESSION, '-z', 'hi'),
    refuses('grants.json', 'approvals', 'test', 'touch kept'),
    refuses('trust.json', 'trust', 'revoke'),
    refuses('jobs.json', 'cron', 'create', '1h', 'More'),
    refuses('default.json', 'kanban', 'create', 'More'),
  ]);
  const after = filesIn(world.hermesHome);
  for (const [name, text] of Object.entries(before)) t.equal(after[name], text, name);
});

t.test('a long-used Hermes home works, and its odd values warn once', async (t) => {
  const world = await makeWorld(t, {
    home: {
      'config.yaml': readFileSync(join(FIXTURES, 'hermes-config.yaml')),
      '.env': 'OPENROUTER_API_KEY=\nTERMINAL_TIMEOUT=60\n# TELEGRAM_BOT_TOKEN=\n',
      'state.db': 'SQLite format 3\0',
      'cron/jobs.json': '{"jobs": []}',
    },
    replies: [call('terminal', { command: 'touch blocked' }), 'Refused.'],
  });
  const session = await openSession(t, world);
  t.match(await session.turn('go'), { text: 'Refused.' });
  t.notOk(world.has('blocked'));
  t.same(
    session.notices().flatMap((text) => /line \d+: (\S+) must be .* The default is used/.exec(text)?.[1] ?? []),
    ['checkpoints.max_total_size_mb', 'checkpoints.max_file_size_mb', 'display.tool_progress'],
  );
  t.match(await run(world, ['config', 'set', 'display.skin', 'light']), { code: 0 });
  t.match(await run(world, ['config', 'set', 'terminal.timeout', '0']), { code: 2, stderr: /must be seconds/ });
});
