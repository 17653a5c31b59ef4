import { chmodSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { makeReviewWorld } from '../support/review.js';

t.test(
  'line ends, modes, renames, a sparse checkout and a split index come through as git would have them',
  async (t) => {
    const files = { 'a.txt': 'one\n', 'old.txt': 'moved\n', 'run.sh': 'true\n', 'far/x': 'x\n', 'far/y': 'y\n' };
    const world = await makeReviewWorld(t, { files });
    world.git('config', 'core.autocrlf', 'true');
    const task = await world.task('work', { 'a.txt': 'one\r\ntwo\r\n', 'far/x': 'changed\r\n' });
    world.git('sparse-checkout', 'set', 'near');
    world.git('update-index', '--split-index');
    renameSync(join(task.path, 'old.txt'), join(task.path, 'new.txt'));
    chmodSync(join(task.path, 'run.sh'), 0o755);
    t.match(await task.get(), { files: 4, added: 2, removed: 1, diff: /rename to new\.txt/ });
    t.match(await task.merge(), { outcome: 'merged' });
    t.same([world.read('a.txt'), world.git('show', 'HEAD:a.txt')], ['one\r\ntwo\r\n', 'one\ntwo']);
    t.same([world.has('far'), world.git('show', 'HEAD:far/x'), world.git('status', '-s')], [false, 'changed', '']);
    t.ok(statSync(join(world.project, 'run.sh')).mode & 0o100);
    t.match(await (await world.task('sparse')).get(), { files: 0 }, 'what is not checked out is not deleted');
  },
);

t.test('conflicts without markers wait for a decision', async (t) => {
  const world = await makeReviewWorld(t, { files: { 'a.txt': 'one\n' }, replies: ['Looking.'] });
  const task = await world.task('work', { 'a.txt': 'two\n', place: 'a file\n' });
  world.git('rm', '-q', 'a.txt');
  world.commit({ 'place/inner': 'a folder\n' });
  await world.chat.call('session.resume', { session_id: task.id });
  t.same((await task.merge()).conflicts, ['a.txt', 'place~HEAD']);
  await world.chat.next('message.complete');
  t.same((await task.get()).conflicts, ['a.txt', 'place~HEAD']);
  await task.discard();
  await task.restore();
  t.same((await task.get()).conflicts, ['a.txt', 'place~HEAD'], 'also after a discard that was taken back');
  task.git('add', 'a.txt');
  renameSync(join(task.path, 'place~HEAD'), join(task.path, 'place.txt'));
  t.match(await task.merge(), { outcome: 'merged' });
  t.same(['a.txt', 'place.txt', 'place/inner'].map(world.read), ['two\n', 'a file\n', 'a folder\n']);
});

t.test('each state that stops a merge is named, and stops no review', async (t) => {
  const world = await makeReviewWorld(t);
  const task = await world.task('work', { 'a.txt': 'two\n' });
  const refused = async (message) => {
    t.match(await task.get(), { files: 1 });
    await t.rejects(task.merge(), { reason: 'command_unavailable', message });
  };
  const settings = join(world.env.HOME, '.gitconfig');
  writeFileSync(settings, '[user]\nuseConfigOnly = true\n');
  await refused(/set user\.name and user\.email/);
  writeFileSync(settings, '[user]\nname = Test\nemail = test@example.invalid\n');

  world.commit({ 'b.txt': 'b\n' });
  world.git('-c', 'sequence.editor=echo break >', 'rebase', '-qi', 'HEAD~1');
  await refused(/main is being rebased/);
  world.git('rebase', '--abort');

  world.git('switch', '-q', '--detach');
  world.git('branch', '-m', 'main', 'trunk');
  await refused(/is on no branch/);
  world.git('switch', '-q', 'trunk');

  t.match(await task.merge(), { output: 'into trunk' });
  rmSync(task.path, { recursive: true });
  await t.rejects(task.get(), { message: /has been removed/ });
});

t.test('work that was merged by hand as one commit is not offered again', async (t) => {
  const world = await makeReviewWorld(t);
  const task = await world.task('work', { 'a.txt': 'two\n' });
  world.commit({ 'a.txt': 'two\n', 'b.txt': 'b\n' });
  t.match(await task.get(), { files: 0, diff: /^$/ });
});
