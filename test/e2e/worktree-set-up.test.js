import { readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { nameAfter } from '#lib/engine/features/worktrees/tasks.js';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { run, spoken } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { makeReviewWorld } from '../support/review.js';
import { writeFiles } from '../support/scratch.js';

async function trust(session) {
  const { prompt_id, question } = await session.next('clarify.request');
  await session.request('clarify.respond', { prompt_id, answer: 'yes' });
  return question;
}

t.test('a worktree is named after its task, or as -w says', async (t) => {
  const names = {
    'Please fix the login test, it fails': 'fix-login-test-fails',
    "Überprüfe Ann's ../café.lock": 'uberprufe-anns-cafe-lock',
    修复登录: 'task',
  };
  for (const [task, name] of Object.entries(names)) t.equal(nameAfter(task), name);
  t.notMatch(nameAfter(`use ghp_${'a1b2c3'.repeat(6)}`), 'a1b2');

  const world = await makeRepositoryWorld(t, { replies: ['One.', 'Two.', 'Three.', 'Four.'] });
  await Promise.all([[], [], ['mine']].map((name) => run(world, ['-w', ...name, '-z', 'Fix the login'])));
  t.equal(world.git('branch', '--format=%(refname:lstrip=3)', '-l', 'hermes/*'), 'fix-login\nfix-login-2\nmine');
  for (const [name, stderr] of Object.entries({ mine: /exists/, '../out': /name has/, '': /empty name/ }))
    t.match(await run(world, ['-w', name, '-z', 'hi']), { code: 2, stderr });
  await (await openSession(t, world)).request('session.worktree', { arg: 'prune' });
  await run(world, ['-w', '-z', 'Fix the login']);
  t.equal(world.git('branch', '--format=%(refname:lstrip=3)', '-l', 'hermes/*'), 'fix-login-3');
});

t.test('.worktreeinclude copies ignored files, which a prune does not mind until they change', async (t) => {
  const list = '\ufeff# Keys\r\n*.local\r\nloose.txt\r\n';
  const world = await makeReviewWorld(t, { files: { '.gitignore': '*.local\n*.log\n', '.worktreeinclude': list } });
  world.write({ 'a.local': 'A', 'deep/é :b.local': 'B', 'loose.txt': 'x', 'other.log': 'x' });
  symlinkSync('../outside', join(world.project, 'link.local'));
  const [first, second] = [await world.task('first'), await world.task('second')];
  t.same([second.read('a.local'), second.read('deep/é :b.local')], ['A', 'B']);
  t.equal(readlinkSync(join(second.path, 'link.local')), '../outside');
  t.same(['loose.txt', 'other.log', '.worktrees'].map(second.has), [false, false, false]);
  t.match(second.output, /Not copied.*: loose\.txt\./);
  first.write({ 'a.local': 'changed' });
  t.match((await world.chat.request('session.worktree', { arg: 'prune' })).output, /Kept first[^]*Removed second/);
});

t.test('the set-up command runs once, if the project is trusted and no session wrote the scripts', async (t) => {
  const files = {
    '.gitignore': '*.local\n',
    '.hermes/config.yaml': 'worktree: {setup: sh set-up.sh}',
    'set-up.sh': 'echo "ran$ANTHROPIC_API_KEY" >> built.local',
  };
  const world = await makeReviewWorld(t, { files, replies: Array(6).fill('Hello.') });
  const turnIn = async (task) => {
    const session = await task.open({ unattended: true });
    await session.turn('hi');
    return session;
  };
  const early = await world.task('early');
  t.match((await turnIn(early)).notices().join(), /did not run: .* is not trusted/);
  t.match(await trust(world.chat), 'Run in each new worktree: sh set-up.sh');

  const task = await world.task('task');
  await (await turnIn(task)).turn('again');
  t.equal(task.read('built.local'), 'ran\n');

  const planted = await world.task('planted', { 'set-up.sh': 'touch built.local' });
  t.match((await turnIn(planted)).notices().join(), 'holds work that has not been merged');
  t.same([early.has('built.local'), planted.has('built.local'), world.has('built.local')], [false, false, false]);

  world.commit({ 'set-up.sh': 'echo no compiler >&2; exit 7' });
  t.match((await turnIn(await world.task('broken'))).notices().join(), /exit code 7\.\nno compiler/);
  t.match(spoken(world.model.requests.at(-1)).join(), 'no compiler', 'the model hears of it');
});

t.test("grants and trust hold across a repository's worktrees, and no further", async (t) => {
  const files = { '.hermes/config.yaml': 'approvals: {allow: ["mkdir *"]}' };
  const world = await makeReviewWorld(t, { files, replies: [call('terminal', { command: 'touch made' }), 'Done.'] });
  await trust(world.chat);
  const task = await world.task('task');
  const session = await task.open();
  const turn = session.turn('go');
  await session.answer('always');
  await turn;
  t.same(session.payloads('clarify.request'), [], 'trust is not asked for again');

  const beside = join(world.root, 'beside');
  world.git('worktree', 'add', '-q', beside);
  const [stranger, pretender] = ['stranger', 'pretender'].map((name) => join(world.project, '.worktrees', name));
  world.git('clone', '-q', '.', stranger);
  writeFiles(pretender, { ...files, '.git': readFileSync(join(task.path, '.git')) });
  const edited = await world.task('edited', { '.hermes/config.yaml': `${files['.hermes/config.yaml']} # edited` });
  const verdicts = (cwd) =>
    Promise.all(
      ['touch made', 'mkdir x'].map(async (line) => (await run(world, ['approvals', 'test', line], { cwd })).code),
    );
  for (const cwd of [world.project, beside]) t.same(await verdicts(cwd), [0, 0], cwd);
  for (const cwd of [stranger, pretender]) t.same(await verdicts(cwd), [2, 2], cwd);
  t.same(await verdicts(edited.path), [0, 2]);

  await session.command('/approvals revoke all');
  await session.command('/trust revoke');
  t.same(await verdicts(world.project), [2, 2]);
});

t.test('a worktree, card, grant and trust that version 0.1 left are all taken up', async (t) => {
  const files = { 'a.txt': 'one\n', '.hermes/config.yaml': 'approvals: {allow: ["mkdir *"]}' };
  const replies = [call('terminal', { command: 'touch kept' }), call('terminal', { command: 'mkdir made' }), 'Done.'];
  const world = await makeRepositoryWorld(t, { files, replies });
  const path = join(world.project, '.worktrees/default-t1');
  world.git('worktree', 'add', '-qb', 'hermes/default-t1', path);
  const old = (name) =>
    readFileSync(new URL(`../fixtures/home-0.1/tui/${name}`, import.meta.url), 'utf8').replaceAll('@PROJECT@', path);
  const board = JSON.parse(old('kanban/boards/default.json'));
  const worktree = { name: 'default-t1', path, branch: 'hermes/default-t1' };
  const runs = [{ holder: '1@0', started_at: 1, ended_at: 2, outcome: 'done', summary: 'Fixed.' }];
  Object.assign(board.cards[0], { status: 'done', completed_at: 2, worktree, runs });
  writeFiles(join(world.hermesHome, 'tui'), {
    'grants.json': old('grants.json'),
    'trust.json': old('trust.json'),
    'kanban/boards/default.json': JSON.stringify(board),
  });
  await run(world, ['kanban', 'reopen', 't1']);
  t.match(await run(world, ['kanban', 'dispatch', 't1']), { code: 0, stdout: 'is done' });
  const { session_id } = JSON.parse((await run(world, ['kanban', 'runs', 't1', '--json'])).stdout)[1];
  const { call: ask } = await openSession(t, world);
  t.match(await ask('changes.merge', { session_id }), { outcome: 'merged', output: 'into main' });
  t.ok(world.has('kept'));
});
