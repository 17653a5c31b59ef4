import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, hold } from '../support/model-server.js';
import { spoken } from '../support/program.js';
import { makeReviewWorld } from '../support/review.js';
import { until } from '../support/wait.js';

/** Waits for the turn that the engine started, and the session to be free again. */
const whenIdle = async (world, { id }, requests) => {
  await world.model.request(requests);
  const isIdle = ({ session_id, running }) => session_id !== id || !running;
  await until(async () => (await world.chat.call('gateway.status', {})).sessions.every(isIdle));
};

t.test('a review shows all of the change, and a merge leaves the rest of the checkout alone', async (t) => {
  const files = { 'a.txt': 'one\n', 'b.txt': 'b\n', 'c.txt': 'c\n', 'dir/x': 'x\n', '.gitignore': '*.local\n' };
  const world = await makeReviewWorld(t, { files });
  const task = await world.task('export', { 'done.txt': 'committed\n' });
  task.git('add', '.');
  task.git('commit', '-qm', 'Part');
  task.write({
    'a.txt': 'one\ntwo\n',
    'né w\n.txt': 'new\n',
    'key.local': 'secret',
    '.gitattributes': 'a.txt -diff\n',
  });
  rmSync(join(task.path, 'dir'), { recursive: true });
  symlinkSync('a.txt', join(task.path, 'dir'));
  world.commit({ 'later.txt': 'later\n' });
  world.write({ 'b.txt': 'staged\n' });
  world.git('add', 'b.txt');
  world.write({ 'b.txt': 'and more\n', 'c.txt': 'mine\n', 'notes.txt': 'untracked\n' });
  const state = () => [world.git('status', '--porcelain'), world.git('diff'), world.git('diff', '--cached')];
  const [before, objects, inTree] = [state(), world.git('count-objects'), task.git('status', '--porcelain')];

  const review = await task.get();
  t.match(review, { branch: 'hermes/export', base: 'main', files: 6, removed: 1, conflicts: { length: 0 } });
  t.match(review.diff, /\+two[^]*\+committed[^]*\+new/, 'attributes hide nothing');
  t.notMatch(review.diff, /later|secret/);
  t.same([world.git('count-objects'), task.git('status', '--porcelain')], [objects, inTree], 'looking leaves no trace');

  task.write({ 'unseen.txt': 'x' });
  await t.rejects(task.merge({ revision: review.revision }), { reason: 'revision_conflict' });
  rmSync(join(task.path, 'unseen.txt'));
  t.match(await task.merge({ revision: review.revision }), { outcome: 'merged', output: 'into main: 6 files' });
  t.same(['a.txt', 'dir', 'né w\n.txt', 'later.txt'].map(world.read), ['one\ntwo\n', 'one\ntwo\n', 'new\n', 'later\n']);
  t.same(state(), before);
  t.equal(world.git('log', '-1', '--format=%s|%an'), 'Merge hermes/export|Test');
  t.same([task.git('status', '--porcelain'), (await task.get()).files], ['', 0]);
  t.match(await task.merge(), { outcome: 'nothing' });
  t.same(
    readdirSync(join(world.project, '.git')).filter((name) => /hermes|\.lock/.test(name)),
    [],
  );
});

t.test('whatever the user has not committed stops a merge that would touch it', async (t) => {
  const world = await makeReviewWorld(t);
  const task = await world.task('work', { 'a.txt': 'two\n', 'new/file': 'x\n', 'keys.local': 'theirs\n' });
  task.git('add', '-f', 'keys.local');
  const head = world.git('rev-parse', 'HEAD');
  const refused = async (message) => {
    const before = world.git('status', '--porcelain', '--ignored');
    await t.rejects(task.merge(), { reason: 'command_unavailable', message });
    t.same([world.git('rev-parse', 'HEAD'), world.git('status', '--porcelain', '--ignored')], [head, before]);
  };
  for (const name of ['a.txt', 'keys.local', 'new', 'new/file', 'new/file/inner.local']) {
    world.write({ [name]: 'mine\n' });
    await refused(new RegExp(`uncommitted work in .*: ${name}\\.`));
    t.equal(world.read(name), 'mine\n');
    rmSync(join(world.project, name.split('/')[0]), { recursive: true });
    if (name === 'a.txt') await refused(/: a\.txt/);
    world.git('checkout', 'a.txt');
  }
  world.git('update-index', '--assume-unchanged', 'a.txt');
  world.write({ 'a.txt': '' });
  await refused(/a\.txt/);
  t.equal(world.read('a.txt'), '');
  world.write({ 'a.txt': 'one\n' });
  world.git('update-index', '--no-assume-unchanged', 'a.txt');
  for (const [mark, message] of Object.entries({ 'index.lock': /Another git/, MERGE_HEAD: /in the middle/ })) {
    world.write({ [`.git/${mark}`]: `${head}\n` });
    await refused(message);
    rmSync(join(world.project, '.git', mark));
  }

  world.git('switch', '-qc', 'other');
  t.match(await task.merge(), { outcome: 'merged', output: 'into main' }, 'the base need not be checked out');
  t.same([world.git('show', 'main:a.txt'), world.read('a.txt'), world.git('status', '-s')], ['two', 'one\n', '']);
});

t.test('a conflict goes back to the session, and merges only once it is resolved', async (t) => {
  const files = { 'a.txt': 'one\n', 'logo.bin': '\0old' };
  const world = await makeReviewWorld(t, { files, replies: ['Later.', 'Still later.', hold()] });
  const first = await world.task('first', { 'a.txt': 'first\n', 'logo.bin': '\0first', 'only.txt': 'x\n' });
  const second = await world.task('second', { 'a.txt': 'second\n', 'logo.bin': '\0second' });
  t.match(await first.merge(), { outcome: 'merged' });
  const head = world.git('rev-parse', 'HEAD');
  t.same((await second.get()).conflicts, ['a.txt', 'logo.bin']);

  t.match(await second.merge(), { outcome: 'conflict', conflicts: ['a.txt', 'logo.bin'] });
  await whenIdle(world, second, 1);
  t.match(spoken(world.model.requests[0]).join(), /merge of main.*\n- a\.txt\n- logo\.bin/);
  t.match(second.read('a.txt'), /^<{7} HEAD\nsecond\n={7}\nfirst\n>{7}/);
  t.match(second.git('status', '--porcelain'), /UU a\.txt\nUU logo\.bin\nA {2}only\.txt/);

  second.git('add', 'a.txt');
  t.same((await second.merge()).conflicts, ['a.txt', 'logo.bin'], 'staged markers, and a file nobody looked at');
  await whenIdle(world, second, 2);
  t.same([world.git('rev-parse', 'HEAD'), world.git('status', '-s'), world.read('a.txt')], [head, '', 'first\n']);

  second.write({ 'a.txt': 'first\nsecond\n', 'logo.bin': '\0both' });
  t.match(await second.get(), { files: 2, conflicts: { length: 0 } });
  t.match(await second.merge(), { outcome: 'merged' });
  t.same([world.read('a.txt'), world.read('only.txt'), second.git('status', '-s')], ['first\nsecond\n', 'x\n', '']);

  const comments = [
    { path: 'a.txt', line: 2, quote: 'second', text: 'Why last?' },
    { path: 'a.txt', line: 1, side: 'old', text: 'Keep this.' },
  ];
  await second.comment({ comments, note: 'Otherwise good.' });
  await world.model.request(3);
  const said = spoken(world.model.requests[2]);
  t.match(said.join(), 'committed and merged your work');
  t.match(
    said.at(-1),
    /a\.txt:2\n> second\nWhy last\?\n\na\.txt:1 \(a line that you removed\)\nKeep this\.\n\nOtherwise/,
  );
  for (const verb of ['merge', 'discard']) await t.rejects(second[verb](), { reason: 'session_busy' });
});

t.test('a discard can be taken back, also after more work or a prune', async (t) => {
  const world = await makeReviewWorld(t);
  const task = await world.task('idea', { 'done.txt': 'committed\n' });
  await t.rejects(task.restore(), { message: /Nothing has been discarded/ });
  task.git('add', '.');
  task.git('commit', '-qm', 'Part');
  task.write({ 'a.txt': 'two\n', 'new.txt': 'new\n', 'key.local': 'kept' });
  const state = () => [task.git('rev-parse', 'HEAD'), task.git('status', '--porcelain'), task.git('diff')];
  const before = state();

  t.match(await task.discard(), { outcome: 'discarded', output: `agents restore ${task.id}` });
  t.same([(await task.get()).files, task.has('new.txt'), task.read('key.local')], [0, false, 'kept']);
  t.match(await task.discard(), { outcome: 'nothing', output: 'nothing to discard' });
  await task.restore();
  t.same(state(), before);

  await task.discard();
  rmSync(join(task.path, 'key.local'));
  t.match((await world.chat.request('session.worktree', { arg: 'prune' })).output, 'Removed idea');
  world.git('gc', '-q', '--prune=now');
  await task.restore();
  t.same(state(), before);

  await task.discard();
  task.write({ 'since.txt': 'since\n' });
  await task.restore();
  t.same(['a.txt', 'new.txt', 'since.txt'].map(task.read), ['two\n', 'new\n', 'since\n']);
});

t.test('no hook, filter, driver or nested setting runs', async (t) => {
  const lines = (first, last) => `${first}\n2\n3\n4\n5\n${last}\n`;
  const world = await makeReviewWorld(t, { files: { 'a.txt': lines(1, 6) } });
  const task = await world.task('work', { 'a.txt': lines('top', 6), 'inner/f': 'x\n', 'loose/f': 'x\n' });
  world.commit({ 'a.txt': lines(1, 'end') });
  const [marker, program] = ['ran', 'program'].map((name) => join(world.root, name));
  writeFileSync(program, `#!/bin/sh\necho "$0 $*" >> ${marker}\n`, { mode: 0o755 });
  for (const nested of ['inner', 'loose']) {
    task.git('-C', nested, 'init', '-q');
    task.git('-C', nested, 'add', '.');
    task.git('-C', nested, 'commit', '-qm', 'Inner');
  }
  task.git('update-index', '--add', 'inner');
  task.git('-C', 'inner', 'config', 'filter.own.clean', program);
  task.write({ 'inner/.gitattributes': '* filter=own\n', 'inner/f': 'y\n' });
  task.write({ '.gitattributes': '*.txt merge=x diff=x\n*.big filter=x\n' });
  const keys = 'core.fsmonitor merge.x.driver diff.x.textconv diff.x.command diff.external gpg.program filter.x.clean';
  for (const key of [...keys.split(' '), 'filter.x.smudge']) world.git('config', key, program);
  world.git('config', 'commit.gpgSign', 'true');
  for (const hook of ['reference-transaction', 'post-index-change', 'post-merge', 'post-checkout', 'pre-commit'])
    symlinkSync(program, join(world.project, '.git/hooks', hook));

  t.match((await task.get()).diff, 'not merged: loose/');
  await task.discard();
  await task.restore();
  task.write({ 'film.big': 'raw' });
  await t.rejects(task.merge(), { message: /filter.*film\.big/ });
  rmSync(join(task.path, 'film.big'));
  t.match(await task.merge(), { outcome: 'merged', output: /Left out.*loose/ });
  t.equal(world.read('a.txt'), lines('top', 'end'), 'both sides are there');

  writeFileSync(join(task.path, '.git'), `gitdir: ${task.path}/inner/.git\n`);
  await t.rejects(task.merge(), { message: /is not a worktree of/ });
  t.notOk(existsSync(marker));
});

t.test('merging needs the right to approve, and a worktree', async (t) => {
  const world = await makeReviewWorld(t, { replies: [call('terminal', { command: 'touch made' })] });
  const task = await world.task('work', { 'a.txt': 'two\n' });
  await t.rejects(world.chat.request('changes.merge'), { message: /not in a worktree/ });
  const limited = await openSession(t, world, { capabilities: ['read', 'create', 'submit', 'control'] });
  await t.rejects(limited.call('changes.merge', { session_id: task.id }), { reason: 'permission_denied' });
  await task.comment({ comments: [], note: 'Make a file too.' });
  await until(async () => (await world.chat.call('gateway.status', {})).sessions.some(({ waiting }) => waiting));
  t.pass('its request waits with nobody attached');
});
