import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { configure, mock } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { launch } from '../support/terminal.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const inHome = (world, name) => readFileSync(join(world.hermesHome, name), 'utf8');

t.test('a key in .env may refer to another variable', async (t) => {
  const world = await makeWorld(t, { replies: ['Hello.'], env: { ANTHROPIC_API_KEY: undefined } });
  writeFiles(world.hermesHome, { '.env': `TEAM_KEY=${DUMMY_KEY}\nLAB_KEY=\${TEAM_KEY}\n` });
  const lab = { base_url: world.model.url, key_env: 'LAB_KEY', api_mode: 'anthropic_messages' };
  configure(world, {}, { providers: { lab }, model: { provider: 'lab', default: 'm' } });
  t.match(await run(world, ['-z', 'hi']), { code: 0, stdout: 'Hello.' });
});

t.test('config set asks for a key without showing it, or takes it from a pipe', async (t) => {
  const world = await makeWorld(t);
  const ask = async () => {
    const app = await launch(t, world, { args: ['config', 'set', 'LAB_KEY'], ready: false });
    await app.sees('LAB_KEY:');
    app.type('dummy-typedx\x7f');
    await app.sees(/LAB_KEY: \*{11}\s*$/m);
    t.notMatch(app.text, 'dummy');
    return app;
  };
  const cancelled = await ask();
  cancelled.type('\x03');
  await cancelled.sees('nothing was saved');
  const app = await ask();
  app.press('Enter');
  await app.sees('Saved LAB_KEY');
  await run(world, ['config', 'set', 'PIPED_KEY'], { stdin: '\ufeffdummy-piped\r\n' });
  t.equal(inHome(world, '.env'), 'LAB_KEY=dummy-typed\nPIPED_KEY=dummy-piped\n');
  await run(world, ['config', 'set', 'model.api_key'], { stdin: '007' });
  t.equal(inHome(world, 'config.yaml'), 'model:\n  api_key: "007"\n');
  t.match(await run(world, ['config', 'set', 'LAB_KEY']), { code: 2, stderr: /nothing was saved/ });
  t.match(await run(world, ['config', 'set', 'display.skin']), { code: 2, stderr: /Give a value/ });
});

t.test("a deny list saved as text guards, and one that cannot be read stops the start, a project's too", async (t) => {
  const replies = [call('terminal', { command: 'touch blocked' }), 'Refused.'];
  const files = { '.hermes/config.yaml': `approvals:\n  deny: '["touch blocked*", "make release*"]'` };
  const world = await makeWorld(t, { files, replies });
  t.match(await run(world, ['--yolo', '-z', 'go']), { stdout: 'Refused.' });
  t.notOk(world.has('blocked'));
  for (const [deny, more] of [
    ['touch blocked*, make release*', '-c'],
    ['["reed(a)"]', '--yolo'],
  ]) {
    writeFiles(world.project, { '.hermes/config.yaml': `approvals:\n  deny: ${deny}` });
    t.match(await run(world, [more, '-z', 'go']), { code: 2, stderr: /project\/\.hermes.*approvals\.deny/ });
  }
  t.equal(world.model.requests.length, 2);
});

t.test('a backend in .env stops the start, and the way out that it names works', async (t) => {
  const world = await makeWorld(t, { home: { '.env': 'TERMINAL_ENV=modal\n' }, replies: ['Hello.'] });
  t.match(await run(world, ['-z', 'hi']), { code: 2, stderr: /TERMINAL_ENV=modal.*set terminal\.backend to local/ });
  t.match(await run(world, ['config', 'set', 'terminal.backend', 'local']), { code: 0 });
  t.match(await run(world, ['-z', 'hi']), { code: 0 });
});

t.test('cron goes by HERMES_TIMEZONE', async (t) => {
  const world = await makeWorld(t, { env: { TZ: 'UTC', HERMES_TIMEZONE: 'Asia/Tokyo' } });
  await run(world, ['cron', 'add', '0 9 * * *', 'Report']);
  t.match(new Date(JSON.parse(inHome(world, 'tui/cron/jobs.json')).jobs[0].next_run_at).toISOString(), 'T00:00:00');
});

t.test("a leading ~ in a server's arguments is the home, and its guards are read or stop it", async (t) => {
  const world = await makeWorld(t);
  const [script] = mock().args;
  const checking = `if (process.argv.slice(3).join() === 'a~/b,~x') await import(${JSON.stringify(script)});`;
  writeFiles(world.env.HOME, { 'servers/echo.mjs': checking });
  const server = { command: 'node', args: ['~/servers/echo.mjs', '{"count":3}', 'a~/b', '~x'] };
  configure(world, {
    home: server,
    none: { ...server, tools: { exclude: '["*"]' } },
    unclear: { ...server, tools: { exclude: 'a, b' } },
    odd: { ...server, enabled: 'flase' },
  });
  const { stdout } = await run(world, ['doctor']);
  t.match(stdout, /home, with 3 tools[^]*none, with 0 tools/);
  t.match(stdout, 'unclear.tools.exclude must be a list');
  t.match(stdout, 'odd.enabled must be true or false');
});

t.test('a skill linked in by Stow has the files beside its real SKILL.md, and no others', async (t) => {
  const view = (file_path, name = 'ship') => call('skill_view', { name, file_path });
  const asked = [view('references/steps.md'), view('assets/a.txt'), view('other.md'), view('other.md', 'note'), view()];
  const patch = {
    action: 'patch',
    name: 'ship',
    file_path: 'references/steps.md',
    old_string: 'Tag',
    new_string: 'Sign',
  };
  const world = await makeWorld(t, { replies: [asked, call('skill_manage', patch), 'Done.'] });
  const dotfiles = join(world.env.HOME, 'dotfiles');
  const own = {
    'ship/SKILL.md': 'Ship it.',
    'ship/references/steps.md': 'Tag first.',
    'ship/assets/a.txt': 'An asset.',
  };
  writeFiles(dotfiles, { ...own, 'note.md': 'A note.', 'other.md': 'Private.' });
  for (const [link, target = link] of [
    ['ship/SKILL.md'],
    ['ship/references/steps.md'],
    ['ship/assets'],
    ['ship/other.md', 'other.md'],
    ['note/SKILL.md', 'note.md'],
    ['note/other.md', 'other.md'],
  ]) {
    mkdirSync(dirname(join(world.hermesHome, 'skills', link)), { recursive: true });
    symlinkSync(join(dotfiles, target), join(world.hermesHome, 'skills', link));
  }
  await run(world, ['--yolo', '-z', 'go']);
  t.match(
    world.model.requests[1].messages.at(-1).content.map((block) => JSON.stringify(block)),
    ['Tag first.', 'An asset.', 'outside the skill', 'outside the skill', 'assets/a.txt'],
  );
  t.equal(readFileSync(join(dotfiles, 'ship/references/steps.md'), 'utf8'), 'Sign first.');

  await run(world, ['profile', 'create', 'other']);
  const installed = await run(world, ['-p', 'other', 'skills', 'install', join(world.hermesHome, 'skills/ship')]);
  t.match(installed.stdout, /, without other\.md\.$/m);
  t.equal(inHome(world, 'profiles/other/skills/ship/assets/a.txt'), 'An asset.');
});
