import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { run, spoken } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

t.test('/worktree new takes the conversation along, and leaving says where the work is', async (t) => {
  const replies = ['Noted.', call('terminal', { command: 'touch made' }), 'Made it.'];
  const world = await makeRepositoryWorld(t, { replies });
  const app = await launch(t, world, { args: ['--yolo'], cols: 160 });
  await app.ask('remember the heron');
  await app.sees('Noted.');
  await app.idle();
  await app.ask('/worktree new fix');
  await app.ask('make it');
  await app.sees('Made it.');
  await app.idle();
  t.match(spoken(world.model.requests[1]).join(), /heron[^]*workspace is now .*\.worktrees\/fix/);
  t.equal(await app.quit(), 0);
  await app.sees(/\.worktrees\/fix, on hermes\/fix: 1 uncommitted change/);
  t.same([world.has('made'), world.has('.worktrees/fix/made'), world.git('status', '--porcelain')], [false, true, '']);
});

t.test('prune removes only what holds nothing', async (t) => {
  const world = await makeRepositoryWorld(t);
  const session = await openSession(t, world);
  const worktree = (arg) => session.request('session.worktree', { arg });
  await t.rejects(session.command('/worktree list'), { reason: 'unsupported_command', message: /session\.worktree/ });
  for (const name of ['changed', 'clean', 'committed', 'ignored']) await worktree(`new ${name}`);
  await session.call('session.resume', { session_id: (await worktree('new open')).switch_to });
  for (const arg of ['new ../out', 'new clean', 'new -x', 'prune --force'])
    await t.rejects(worktree(arg), { reason: 'invalid_params' }, arg);
  writeFileSync(join(world.project, '.worktrees/changed/a.txt'), 'two\n');
  writeFileSync(join(world.project, '.worktrees/ignored/keys.local'), 'x');
  world.git('-C', '.worktrees/committed', 'commit', '--allow-empty', '-qm', 'Work');

  t.match((await worktree('prune --dry-run')).output, 'Would remove clean');
  t.ok(world.has('.worktrees/clean/a.txt'));
  t.same((await worktree('prune')).output.split('\n').sort(), [
    'Kept changed: 1 uncommitted change',
    'Kept committed: 1 unpushed commit',
    'Kept ignored: ignored files (keys.local)',
    'Kept open: in use',
    'Removed clean',
  ]);
  t.same([world.has('.worktrees/clean'), world.git('branch', '--list', 'hermes/clean')], [false, '']);
});

t.test('-w starts in a new worktree, and needs a repository', async (t) => {
  const world = await makeRepositoryWorld(t, { replies: [call('terminal', { command: 'touch made' }), 'Done.'] });
  const { stdout, stderr } = await run(world, ['-w', '--yolo', '-z', 'make it']);
  const [tree] = /\.worktrees\/make\b/.exec(stderr);
  t.same([stdout, world.has('made'), world.has(`${tree}/made`)], ['Done.\n', false, true]);
  t.match(await run(await makeWorld(t), ['-w', '-z', 'hello']), { code: 2, stderr: /needs a git repository/ });
});
