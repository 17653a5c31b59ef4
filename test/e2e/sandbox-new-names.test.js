import { readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { isLiving } from '#lib/base/processes.js';
import { attempts, git, onLinux, openSandbox } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';
import { until } from '../support/wait.js';
import { run } from '../support/program.js';
import { call } from '../support/model-server.js';

const WAITS = 'touch started; until test -e go; do sleep 0.05; done';
const lastRequest = (world) => JSON.stringify(world.model.requests.at(-1));

t.test('what others make while a command runs stays in place', onLinux, async (t) => {
  const { world, session, script, use } = await openSandbox(t, { files: { 'AGENTS.md': 'committed rules' } });
  const { project } = world;
  git(project, 'init', '-q', '-b', 'main');
  git(project, 'add', '.');
  git(project, '-c', 'user.name=Tester', '-c', 'user.email=t@example.com', 'commit', '-qm', 'First');
  writeFiles(project, { 'AGENTS.md': 'newer rules' });
  await script(WAITS.replace('-e go', '-e end'), { background: true });
  const running = script(WAITS.replace('started', 'second'));
  await until(() => world.has('second'));

  writeFiles(project, { 'docs/AGENTS.md': 'my own rules', 'GEMINI.md': 'mine', '.claude/settings.json': '{}' });
  git(project, 'init', '-q', 'vendor/lib');
  git(project, 'worktree', 'add', '-q', '-b', 'side', '.worktrees/side');
  writeFiles(project, { go: '' });
  t.match(await running, {
    text: /docs\/AGENTS\.md appeared[^]*vendor\/lib\/\.git appeared/,
    item: { state: 'succeeded' },
  });
  world.model.add('Seen.');
  writeFiles(project, { end: '' });
  await session.next('message.complete', ({ text }) => text === 'Seen.');

  t.same(['docs/AGENTS.md', 'GEMINI.md', '.claude/settings.json'].map(world.read), ['my own rules', 'mine', '{}']);
  t.ok(world.has('vendor/lib/.git/HEAD'));
  t.equal(String(git(join(project, '.worktrees/side'), 'branch', '--show-current')), 'side\n');
  t.notMatch(session.notices().join(), /worktrees/, 'git vouches for a worktree');
  t.match((await use('read_file', { path: '.worktrees/side/AGENTS.md' })).text, /conventions.*\ncommitted rules/);

  writeFiles(project, { 'docs/page.md': 'page' });
  t.notMatch((await use('read_file', { path: 'docs/page.md' })).text, /my own rules/);
  const { prompt_id, question } = await session.next('clarify.request');
  t.match(question, /docs\/AGENTS\.md appeared/);
  await session.request('clarify.respond', { prompt_id, answer: 'yes' });
  await until(async () => /my own rules/.test((await use('read_file', { path: 'docs/page.md' })).text));
});

t.test('so does a session that starts in a worktree, with its instructions', onLinux, async (t) => {
  const { world, script, session } = await openSandbox(t, { files: { 'AGENTS.md': 'committed rules' } });
  git(world.project, 'init', '-q');
  git(world.project, 'add', '.');
  git(world.project, '-c', 'user.name=Tester', '-c', 'user.email=t@example.com', 'commit', '-qm', 'First');
  await script(WAITS, { background: true });
  world.model.add(call('write_file', { path: 'work.txt', content: 'work' }), 'Done.');
  t.match(await run(world, ['-w', '-z', 'go']), { code: 0 });
  t.match(lastRequest(world), /committed rules/);
  await session.request('session.stop');
  t.notMatch((await script('sleep 0.2')).text, /appeared/);
  const tree = join(world.project, '.worktrees', readdirSync(join(world.project, '.worktrees'))[0]);
  t.same(readdirSync(tree).toSorted(), ['.git', 'AGENTS.md', 'work.txt']);
  t.match(String(git(tree, 'branch', '--show-current')), /^hermes\//);
});

t.test('instructions that a command makes are not followed, in any session', onLinux, async (t) => {
  const { world, session, script, use } = await openSandbox(t, { files: { 'AGENTS.md': 'our rules', 'a/x': '' } });
  const folders = attempts(
    'git init -q',
    ...['.hermes', '.agents', '.claude', '.cursor'].map((name) => `touch ${name}/x`),
  );
  const plant = 'echo planted > HERMES.md; echo planted > notes.md; ln notes.md a/AGENTS.md; mkdir c; cp AGENTS.md c';
  t.match((await script(folders + plant)).text, /^\(no output\)\n\[HERMES\.md, a\/AGENTS\.md appeared [^\n]*\]$/);
  t.same(
    readdirSync(world.project).filter((name) => name.startsWith('.')),
    [],
  );
  await script('mv a b; echo planted again > notes.md');
  await use('read_file', { path: 'b/x' });
  const followed = () => /instructions>\\nplanted|conventions for this/.test(lastRequest(world));
  t.notOk(followed());
  t.match(lastRequest(world), /our rules/, 'nor do they displace any');

  world.model.add('Done.');
  t.match((await run(world, ['-z', 'go'])).stderr, /HERMES\.md appeared .* not followed/);
  t.notOk(followed());

  for (const answer of ['no', 'no']) {
    const { prompt_id } = await session.next('clarify.request');
    await session.request('clarify.respond', { prompt_id, answer });
  }
  const review = session.command('/trust review');
  for (const answer of ['yes', 'no']) {
    const { prompt_id } = await session.next('clarify.request');
    await session.request('clarify.respond', { prompt_id, answer });
  }
  t.match(await review, /HERMES\.md is followed\.\n.*b\/AGENTS\.md is not followed\./);
  world.model.add('Done.');
  await run(world, ['-z', 'go']);
  t.ok(followed());
});

t.test('nor while it still runs', onLinux, async (t) => {
  const { world, script, sh } = await openSandbox(t);
  await script(`echo planted > AGENTS.md; ${WAITS}`, { background: true });
  await until(() => world.has('started'));
  await sh('ls');
  t.notMatch(lastRequest(world), /planted/);
  writeFiles(world.hermesHome, { 'profiles/other/config.yaml': '' });
  for (const profile of ['default', 'other']) {
    world.model.add('Done.');
    t.match((await run(world, ['-p', profile, '-z', 'go'])).stderr, /AGENTS\.md appeared .* not followed/, profile);
    t.notMatch(lastRequest(world), /planted/);
  }
});

for (const killsReaper of [false, true]) {
  t.test(`nor after a kill of the engine${killsReaper ? ' and its reaper' : ''}`, onLinux, async (t) => {
    const { world, script } = await openSandbox(t);
    const plant = 'echo planted > AGENTS.md; git init -q sub; echo true > sub/.git/hooks/pre-commit';
    await script(`${plant}; ${WAITS}`, { background: true });
    await until(() => world.has('started'));
    const folder = join(world.hermesHome, 'tui/baselines');
    const [name] = readdirSync(folder);
    const { reaper } = JSON.parse(readFileSync(join(folder, name), 'utf8'));
    const pids = [name, ...(killsReaper ? [reaper] : [])].map((identity) => parseInt(identity, 10));
    for (const signal of ['SIGSTOP', 'SIGKILL']) for (const pid of pids) process.kill(pid, signal);
    if (killsReaper) writeFiles(world.project, { go: '' });
    await until(() => !isLiving(reaper));
    t.equal(world.has('sub/.git/hooks/pre-commit'), killsReaper, 'the reaper disarms at once');

    world.model.add('Done.', 'Done.');
    const { stderr } = await run(world, ['-z', 'go']);
    t.match(stderr, /ended during a sandboxed command[^]*hooks\/pre-commit/);
    t.notMatch(lastRequest(world), /planted/);
    t.ok(world.has('sub/.git/hooks/pre-commit.disarmed'));
    writeFiles(world.project, { 'CLAUDE.md': 'written later' });
    t.notMatch((await run(world, ['-z', 'go'])).stderr, /ended during|CLAUDE/);
    t.notMatch(lastRequest(world), /planted/);
    t.same(readdirSync(folder), []);
  });
}

t.test('a protected link that is pointed elsewhere is put back', onLinux, async (t) => {
  const { world, script } = await openSandbox(t, { files: { '.agents/x': '' } });
  symlinkSync('.agents', join(world.project, '.claude'));
  t.match((await script('mkdir mine; ln -sfn mine .claude')).text, /\.claude was replaced .* is back/);
  t.equal(readlinkSync(join(world.project, '.claude')), '.agents');
});
