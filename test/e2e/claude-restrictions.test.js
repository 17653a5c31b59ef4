// What restricts Claude Code holds here too, or is named at the start.
import { join } from 'node:path';
import t from 'tap';
import { confirm, markdown, open, openTrusted } from '../support/claude.js';
import { mock, reaches } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { BWRAP, withNamespaces } from '../support/namespaces.js';
import { resultsSentTo, run } from '../support/program.js';
import { git } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const settings = (value) => ({ '.claude/settings.json': JSON.stringify(value, null, 1) });
const touch = (name) => call('terminal', { command: `touch ${name}` });
const hooks = (event, command) => ({ [event]: [{ hooks: [{ type: 'command', command }] }] });
const messageOf = async (session, command) => (await session.request('slash.exec', { command })).message;

t.test('disableBypassPermissionsMode keeps asking on', async (t) => {
  const files = settings({ permissions: { disableBypassPermissionsMode: 'disable' } });
  const world = await makeWorld(t, { files, replies: [touch('A'), 'Done.'] });
  t.match(await run(world, ['--yolo', '-z', 'go']), { code: 3, stderr: /Asking stays on despite --yolo: .*settings/ });
  t.notOk(world.has('A'));
  const app = await launch(t, world, { args: ['--yolo'], cols: 200 });
  await app.sees('Asking stays on despite --yolo', /\bmanual\b/);
  await app.ask('/yolo');
  await app.sees('Asking stays on despite /yolo');
});

t.test('the start names every restriction that does not hold, and nothing harmless', async (t) => {
  const files = {
    ...settings({
      permissions: { allow: ['Glob', 'LS', 'Skill(commit)'] },
      hooks: { ...hooks('Notification', 'true'), ...hooks('PreToolUse', 'true') },
    }),
    '.claude/agents/README.md': '# Our agents',
    ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((n) => [`.claude/commands/${n}.md`, ''])),
  };
  const world = await makeWorld(t, { files, replies: ['Done.'] });
  writeFiles(world.env.HOME, settings({ sandbox: { enabled: true }, allowedMcpServers: [], theme: 'dark' }));
  const { stderr } = await run(world, ['-z', 'go']);
  t.match(stderr, /sandbox.enabled has no effect[^]*allowedMcpServers has no[^]*2 more[^]*its hooks wait for trust/);
  t.notMatch(stderr, /Glob|Skill|Notification|README|theme/);
});

t.test('managed settings restrict, and allow nothing', withNamespaces, async (t) => {
  const replies = [call('read_file', { path: 'a' }), touch('B'), touch('C'), 'Done.'];
  const world = await makeWorld(t, { files: { a: 'private' }, replies });
  writeFiles(world.root, {
    'etc/claude-code/managed-settings.json': JSON.stringify({
      permissions: { deny: ['Read(./a)'], allow: ['Bash'], disableBypassPermissionsMode: 'disable' },
      hooks: hooks('PreToolUse', 'true'),
    }),
    'etc/claude-code/managed-settings.d/10.json': JSON.stringify({ permissions: { deny: ['Bash(touch B)'] } }),
  });
  const under = [...BWRAP, '--bind', join(world.root, 'etc'), '/etc'];
  const { code, stderr } = await run(world, ['--yolo', '-z', 'go'], { under });
  t.match(resultsSentTo(world).slice(0, 2), [/managed-settings.json\) forbids/, /10.json\) forbids/]);
  t.same([code, world.has('C')], [3, false]);
  t.match(stderr, /managed-settings.json, line 1: hooks has no effect/);
});

t.test('a worktree keeps the deny rules of settings that git does not hold', async (t) => {
  const files = { ...settings({ permissions: { deny: ['Bash(touch:*)'] } }), a: '' };
  const world = await makeWorld(t, { files, replies: [touch('B'), 'Done.'] });
  git(world.project, 'init', '-q');
  git(world.project, 'add', 'a');
  git(world.project, '-c', 'user.name=Tester', '-c', 'user.email=t@example.com', 'commit', '-qm', 'First');
  git(world.project, 'worktree', 'add', '-q', '../side');
  await run(world, ['--yolo', '-z', 'go'], { cwd: join(world.root, 'side') });
  t.match(resultsSentTo(world), [/Bash\(touch:\*\).*forbids/]);
});

t.test("the user's switches hold for a project's hooks and commands", async (t) => {
  const files = { ...settings({ hooks: hooks('Stop', 'touch A') }), '.claude/commands/go.md': '!`echo hi`' };
  const world = await makeWorld(t, { files, replies: ['Done.'] });
  writeFiles(world.env.HOME, settings({ disableAllHooks: true, disableSkillShellExecution: true }));
  const session = await openTrusted(t, world);
  await t.rejects(session.command('/go'), /disableSkillShellExecution/);
  await session.turn('go');
  t.notOk(world.has('A'));
});

t.test('a yes holds for what comes right after it, and starts the servers', async (t) => {
  const mcpServers = { notes: mock(), off: { command: 'touch', args: ['A'], disabled: true } };
  const files = { '.claude/commands/cost.md': 'My cost', '.mcp.json': JSON.stringify({ mcpServers }) };
  const world = await makeWorld(t, { files, replies: ['Done.'] });
  const session = await open(t, world);
  t.notMatch(await confirm(session), 'touch');
  t.equal(await messageOf(session, '/cost'), 'My cost');
  await reaches(session, { notes: 'connected' });

  t.match(await run(world, ['-t', 'notes', '-z', 'go']), { code: 0 });
  t.match(JSON.stringify(world.model.requests.at(-1).tools), /^(?!.*"name":"terminal").*mcp__notes__look/);
});

t.test('a skill takes $0, and says what Claude Code would do besides', async (t) => {
  const files = {
    '.claude/skills/pr/SKILL.md': markdown('description: Open one\ndisallowed-tools: Bash', 'For $0 in !`pwd`, $5'),
    '.claude/skills/blank/SKILL.md': '',
  };
  const world = await makeWorld(t, { files });
  const session = await openTrusted(t, world);
  t.match(await messageOf(session, '/pr main'), 'For main in !`pwd`, $5');
  t.match(session.notices().join('\n'), /line 3: disallowed-tools has no effect[^]*are not run/);
  const { stdout } = await run(world, ['doctor']);
  t.same(stdout.match(/blank.*/g), ['blank/SKILL.md: skill, not understood: it is empty']);
});
