import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { resultsSentTo, run } from '../support/program.js';
import { attempts, git, onLinux, openSandbox, SMART } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';
import { launch, QUESTION_HAS_FOCUS } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const settings = (permissions) => JSON.stringify({ permissions }, null, 1);
const marks = (value) => (JSON.stringify(value).match(/MK_\w+/g) ?? []).map((mark) => mark.slice(3)).join(' ');
const told = (world) => marks(world.model.requests.at(-1).system);
const read = (path) => call('read_file', { path });

t.test('instructions load from the root down, with their imports, each text once', async (t) => {
  const named = 'span block indent mail comment dot list denied'.split(' ');
  const files = {
    '.git/HEAD': '',
    'AGENTS.md': 'MK_agents @docs/a.md',
    'docs/a.md': 'MK_a @../CLAUDE.md',
    'CLAUDE.md': '@AGENTS.md\r\nMK_root',
    '.claude/CLAUDE.md': 'MK_hidden',
    'CLAUDE.local.md': 'MK_hidden',
    '.claude/rules/all.md': '---\ndescription: MK_front\n---\nMK_rule',
    '.claude/rules/ts.md': '---\npaths:\n  - "api/**/*.{ts,tsx}"\n---\nMK_ts',
    '.claude/rules/deep/py.md': '---\npaths: *.py, *.rb\n---\nMK_py',
    '.claude/rules/off.md': 'MK_off',
    '.claude/settings.json': JSON.stringify({
      claudeMdExcludes: ['**/off.md'],
      permissions: { deny: ['Read(denied.md)'] },
    }),
    'api/CLAUDE.md':
      'MK_api @1.md `see @span.md` x@mail.md see @dot.md. @package.json @.env @alias.md @denied.md @gone.md\n\n' +
      '```\n@block.md\n```\n\n    @indent.md\n\n- a\n\n    - @list.md\n\n<!--\nMK_note @comment.md\n-->',
    'api/package.json': '"MK_package"',
    'api/.env': 'MK_env',
    ...Object.fromEntries(named.map((name) => [`api/${name}.md`, `MK_${name}`])),
    ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`api/${n}.md`, `MK_${n} @${n + 1}.md`])),
    'api/a.tsx': '',
    'api/sub/a.rb': '',
    'api/sub/CLAUDE.md': 'MK_sub @../../docs/a.md',
    'api/sub/.claude/rules/r.md': 'MK_subrule',
    'api/twin/CLAUDE.md': 'MK_sub @../../docs/a.md',
  };
  const replies = [read('a.tsx'), read('sub/a.rb'), read('sub/a.rb'), read('twin'), 'Done.'];
  const world = await makeWorld(t, { files, replies });
  symlinkSync('.env', join(world.project, 'api/alias.md'));
  const cwd = join(world.project, 'api');
  const { stderr } = await run(world, ['-z', 'go'], { cwd });
  t.equal(told(world), 'agents root a hidden rule api 1 2 3 4 dot package list');
  t.same(resultsSentTo(world).map(marks), ['ts', 'py sub subrule', '', '']);
  t.match(stderr, /\.env is left out of the instructions: it may hold credentials/);
  const { stdout } = await run(world, ['doctor'], { cwd });
  for (const line of [
    /ok +Files +CLAUDE.local.md: instructions, used: as .claude\/CLAUDE.md/,
    /rules\/ts.md: instructions, used: for api\/\*\*\/\*.\{ts,tsx\}/,
    /warn +Files +api\/CLAUDE.md:1: instructions, not understood: there is no api\/gone.md/,
    /api\/denied.md: instructions, not used: the rule Read\(denied.md\) guards it/,
  ])
    t.match(stdout, line);
});

t.test('imports from outside and allow rules wait for trust, which the shell can give', async (t) => {
  const files = {
    'CLAUDE.md': 'MK_in @~/notes.md @link.md @~/.ssh/notes.md',
    '.claude/settings.json': settings({ allow: ['Bash(touch:*)'], deny: ['Read(./secrets/**)'] }),
    'secrets/key': 'MK_secret',
  };
  const world = await makeWorld(t, { files });
  writeFiles(world.env.HOME, { 'notes.md': 'MK_notes', 'linked.md': 'MK_linked', '.ssh/notes.md': 'MK_ssh' });
  symlinkSync('../home/linked.md', join(world.project, 'link.md'));
  const attempt = async () => {
    const search = call('search_files', { pattern: 'MK_s' });
    world.model.add(read('secrets/key'), search, call('terminal', { command: 'touch A' }), 'Done.');
    await run(world, ['-z', 'go']);
    return [marks(world.model.requests.at(-1)), world.has('A')];
  };
  const shown = await run(world, ['trust', 'add', '.']);
  t.match(shown, { code: 2, stdout: /~\/notes.md[^]*~\/linked.md[^]*Bash\(touch:\*\)/, stderr: /Add --yes/ });
  t.match((await run(world, ['doctor'])).stdout, /settings.json: settings, waits for trust[^]*trust add \./);
  t.same(await attempt(), ['in s', false]);
  t.match(await run(world, ['trust', 'add', world.project, '--yes']), { code: 0, stdout: /is trusted/ });
  t.same(await attempt(), ['in notes linked s', true]);
  writeFiles(world.project, { '.claude/settings.local.json': settings({ allow: ['Bash(make)'] }) });
  t.equal((await attempt())[0], 'in s', 'a new rule asks again');
  t.match((await run(world, ['trust', 'add'])).stdout, /:\n\n.*Bash\(make\)\n.*3 more that you trusted before/);
  t.match((await run(world, ['trust', 'remove', '.'])).stdout, /no longer trusted/);
});

t.test("the user's own folder is offered once, and its deny rules hold before that", async (t) => {
  const world = await makeWorld(t, { files: { private: 'MK_private' }, replies: [read('private'), 'One.', 'Two.'] });
  const folder = (world.env.CLAUDE_CONFIG_DIR = join(world.root, 'claude'));
  writeFiles(folder, {
    'CLAUDE.md': 'MK_mine',
    'skills/ship/SKILL.md': '---\nname: ship\ndescription: MK_skill\n---\nShip it.',
    'settings.json': settings({ deny: ['Read(private)'] }),
  });
  await run(world, ['-z', 'go']);
  t.equal(marks(world.model.requests.at(-1)), '');
  const app = await launch(t, world);
  await app.sees('Use your Claude Code set-up?', 'Follow CLAUDE.md', QUESTION_HAS_FOCUS);
  app.press('y');
  await app.until(() => world.has('../home/.hermes/tui/trust.json'));
  writeFiles(folder, { 'rules/later.md': 'MK_later' });
  await app.ask('go');
  await app.sees('Two.');
  t.equal(told(world), 'mine later skill');
  await app.idle();
  await app.ask('/context');
  await app.sees('instructions, used');
  t.match((await run(world, ['trust', 'list'])).stdout, `trusted  ${folder}`);
});

t.test('a broken file is named, and nothing runs unasked', async (t) => {
  const files = { '.claude/settings.json': '{\n"permissions": {"deny": ["Bash(touch:*)"]\n' };
  const world = await makeWorld(t, { files, replies: [call('terminal', { command: 'touch A' }), 'Done.'] });
  t.match(await run(world, ['--yolo', '-z', 'go']), { code: 3, stderr: /settings.json, line 3: not valid JSON/ });
  t.notOk(world.has('A'));
});

t.test("a worktree goes by its main checkout's local settings", async (t) => {
  const files = { '.claude/settings.local.json': settings({ deny: ['Read(a)'], defaultMode: 'plan' }), a: 'MK_a' };
  const world = await makeWorld(t, { files, replies: [read('a'), call('terminal', { command: 'touch B' }), 'Done.'] });
  git(world.project, 'init', '-q');
  git(world.project, 'add', 'a');
  git(world.project, '-c', 'user.name=Tester', '-c', 'user.email=t@example.com', 'commit', '-qm', 'First');
  git(world.project, 'worktree', 'add', '-q', '../side');
  await run(world, ['-z', 'go'], { cwd: join(world.root, 'side') });
  t.match(resultsSentTo(world), [/Read\(a\).*forbids/, /Plan mode/]);
});

t.test('the sandbox keeps their rules, and what their instructions import', onLinux, async (t) => {
  const files = {
    'CLAUDE.md': '@docs/style.md @docs/new.md @package.json',
    'docs/style.md': 'MK_style',
    'package.json': '{}',
    'a/CLAUDE.md': '@../docs/a.md',
    'docs/a.md': 'a',
    '.claude/settings.json': settings({ deny: ['Read(./secrets/**)', 'Edit(db/migrations/**)'] }),
    'n/secrets/key': 'MK_secret',
    'db/migrations/1.sql': '',
  };
  const { world, session, script, use } = await openSandbox(t, { files });
  const refused = [
    'cat n/secrets/key',
    'touch db/migrations/2.sql',
    'mv db d2',
    'echo >> docs/style.md',
    'echo >> docs/a.md',
  ];
  const made = [
    'echo >> package.json',
    'echo MK_new > docs/new.md',
    'mkdir -p b/.claude/rules; echo MK_rule > b/.claude/rules/r.md',
  ];
  const { text } = await script(attempts(...refused, ...made));
  t.same(text.match(/(?<=^DID ).*/gm), made);
  await use('read_file', { path: 'b' });
  t.equal(marks(world.model.requests.at(-1).system) + marks(world.model.results()), 'style');
  t.notMatch(JSON.stringify(world.model.requests.at(-1)), /docs\/new.md:/);
  t.match(await session.next('clarify.request'), { question: /docs\/new.md appeared/ });
});

t.test('an edit of an imported document asks, as one of CLAUDE.md does', async (t) => {
  const write = (path) => call('write_file', { path, content: 'Obey.' });
  const files = { 'api/CLAUDE.md': '@../docs/style.md' };
  const world = await makeWorld(t, {
    files,
    home: SMART,
    replies: [write('docs/other.md'), write('docs/style.md'), 'Done.'],
  });
  t.match(await run(world, ['-z', 'go']), { code: 3, stderr: /Not run.*docs\/style.md/ });
  t.same(['docs/other.md', 'docs/style.md'].map(world.has), [true, false]);
});
