import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import * as tar from 'tar';
import { openSession } from '../support/engine.js';
import { call, fail } from '../support/model-server.js';
import { run, sessionFiles, spoken } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { launch } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const contents = (root, names) => names.map((name) => readFileSync(join(root, name), 'utf8'));

t.test('insights, debug and autoprune', async (t) => {
  const world = await makeWorld(t, {
    files: { a: 'x' },
    home: {
      '.env': 'SERVICE_TOKEN=dummy-private-value',
      'config.yaml': 'mcp_servers: {x: {enabled: false, command: y, env: {PIN: short}}}',
    },
    replies: [call('read_file', { path: 'a' }), 'Read.', fail(400, 'echoing dummy-private-value')],
  });
  const session = await openSession(t, world);
  await session.turn('go');
  await session.turn('again');
  t.match(
    await session.command('/insights 7'),
    /Sessions +1\nMessages +2\nTool calls +1[^]*█ today[^]*read_file +█+ 1/,
  );
  t.match(await session.command('/insights --days 7 --source cron'), 'No session from cron');
  t.match(await session.command('/insights 1'), /^The last day\n/);
  await t.rejects(session.command('/insights soon'), { message: /\/insights 7/ });

  const report = readFileSync(/Wrote (.*)/.exec(await session.command('/debug'))[1], 'utf8');
  t.match(report, /hermes-tui \d[^]*approvals\.mode[^]*Turn failed/);
  t.notMatch(report, /dummy-|short/);

  const [open] = sessionFiles(world);
  const [old, renamed, recent] = ['old', 'renamed', 'recent'].map((name) => join(dirname(open), `${name}.jsonl`));
  for (const copy of [old, renamed, recent]) copyFileSync(open, copy);
  await session.call('session.rename', { session_id: 'renamed', title: 'Keep me' });
  for (const file of [old, renamed]) utimesSync(file, 1, 1);
  t.match(await session.command('/autoprune'), /is off.*now 1 session\./);
  await session.command('/autoprune on');
  t.same(
    [old, renamed, recent, open].map((file) => existsSync(file)),
    [false, true, true, true],
  );
  t.match(await session.command('/voice on'), 'Voice is unavailable');
  appendFileSync(join(world.hermesHome, 'config.yaml'), '\nvoice: {record_command: a, transcribe_command: b}\n');
  t.match(await session.command('/voice on'), 'Voice is on', 'a command sees the edit that it asked for');
  await t.rejects(session.command('/hatch a cat'), { reason: 'unsupported_command', message: /\/skin/ });
});

t.test('export then import gives an equal profile, without the secrets', async (t) => {
  const kept = {
    'SOUL.md': 'Be kind.\r\n',
    'memories/MEMORY.md': 'café',
    'skills/a b/SKILL.md': '---\nname: a\ndescription: b\n---\npassword = example12',
  };
  const config = (key) =>
    `# mine\nproviders:\n  lab: {base_url: "http://127.0.0.1:1", api_key: ${key}}\n  other:\n    api_key: \${KEPT}\n`;
  const world = await makeWorld(t, {
    home: { ...kept, '.env': 'SERVICE_TOKEN=dummy-private-value', 'auth.json': '{}', 'config.yaml': config('tiny') },
    replies: ['You said dummy-private-value.', 'ok'],
  });
  await run(world, ['-z', 'hello']);
  t.match(await run(world, ['profile', 'export']), { code: 0 });
  t.match(await run(world, ['profile', 'import', 'default.tar.gz']), { code: 2, stderr: /--name/ });
  t.match(await run(world, ['profile', 'import', 'default.tar.gz', '--name', 'copy']), { code: 0 });
  const copy = join(world.hermesHome, 'profiles/copy');
  t.same(contents(copy, [...Object.keys(kept), 'config.yaml']), [...Object.values(kept), config('""')]);
  t.notMatch(
    execFileSync('tar', ['-xzOf', join(world.project, 'default.tar.gz')], { encoding: 'utf8' }),
    /dummy-|tiny/,
  );
  await run(world, ['-p', 'copy', '-c', '-z', 'more']);
  t.same(spoken(world.model.requests[1]), ['user: hello', 'assistant: You said [redacted].', 'user: more']);
  t.match(await run(world, ['profile', 'import', 'default.tar.gz', '--name', 'copy']), { code: 2, stderr: /exists/ });

  writeFiles(world.project, { 'p/a': 'x', outside: 'x', 'junk.tgz': 'not an archive' });
  symlinkSync(world.root, join(world.project, 'p/link'));
  await tar.create({ file: join(world.project, 'link.tgz'), cwd: world.project }, ['p']);
  await tar.create({ file: join(world.project, 'up.tgz'), cwd: world.project, preservePaths: true }, [
    'p/a',
    'p/../outside',
  ]);
  for (const archive of ['link.tgz', 'up.tgz', 'junk.tgz'])
    t.match(await run(world, ['profile', 'import', archive]), { code: 2, stderr: /Cannot import/ });
  t.same(readdirSync(dirname(copy)), ['copy']);
});

t.test('voice that is not set up says so, and claims nothing', async (t) => {
  const app = await launch(t, await makeWorld(t), { cols: 160 });
  app.type('\x1bv');
  await app.sees('Voice is off');
  t.notMatch(app.text, 'Listening');
  await app.ask('/voice tts');
  await app.sees('set voice.speak_command');
  t.notMatch(app.text, 'now spoken');
});

t.test('snapshots and voice, from the screen', async (t) => {
  const world = await makeWorld(t, { home: { '.env': 'A=1' }, replies: ['Spoken reply.'] });
  const voice = `voice:
  record_command: echo dictated words > "$AUDIO_FILE"; touch ${world.project}/recording; sleep 60
  transcribe_command: cat "$AUDIO_FILE"
  speak_command: cat > ${world.project}/heard
`;
  writeFiles(world.hermesHome, { 'config.yaml': voice });
  const app = await launch(t, world, { cols: 160 });
  await app.ask('/snapshot create "my label"');
  await app.sees('Made snapshot');
  const [id] = readdirSync(join(world.hermesHome, 'tui/snapshots'));
  t.equal(statSync(join(world.hermesHome, 'tui/snapshots', id)).mode & 0o777, 0o700);
  writeFiles(world.hermesHome, { '.env': 'A=2' });
  await app.ask(`/snap restore ${id}`);
  await app.sees('Restored');
  t.same(contents(world.hermesHome, ['.env']), ['A=1']);
  t.match((await run(world, ['backup'])).stdout, /before restoring[^]*my label/);
  t.match((await run(world, ['backup', 'prune', '1'])).stdout, 'Deleted 1');

  await app.ask('/voice on');
  await app.sees('Voice is on');
  await app.ask('/voice tts');
  await app.sees('now spoken');
  t.notOk(world.has('heard'), 'switching it on speaks nothing');
  app.type('\x1bv');
  await until(() => world.has('recording'));
  app.type('\x1bv');
  await app.hasDraft('dictated words');
  app.press('Enter');
  await until(() => world.has('heard') && world.read('heard') === 'Spoken reply.');
});
