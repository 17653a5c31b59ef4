import { execFileSync } from 'node:child_process';
import t from 'tap';
import { homeAt } from '#lib/config/home.js';
import { listEngines } from '#lib/config/sockets.js';
import { call } from '../support/model-server.js';
import { byTask, run } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { until } from '../support/wait.js';

const shell = (command) => call('terminal', { command });

t.test('from the shell: three tasks, a conflict, and a discard that is taken back', async (t) => {
  const replies = byTask({
    first: [shell('echo first > a.txt'), 'Done.'],
    second: [shell('echo second > a.txt'), 'Done.', shell('echo both > a.txt'), 'Resolved.'],
    third: [shell("printf 'dos\\r\\n' > dos.txt"), 'Done.'],
  });
  const world = await makeRepositoryWorld(t, { replies, env: { HERMES_YOLO_MODE: '1' } });
  const agents = (...words) => run(world, ['agents', ...words]);
  const enginesHaveGone = () => until(() => listEngines(homeAt(world.hermesHome)).length === 0);
  const rows = async () => {
    await enginesHaveGone();
    const listed = JSON.parse((await agents('--json')).stdout);
    return Object.fromEntries(listed.map(({ branch, state, changes }) => [branch, [state, changes?.merges]]));
  };
  const [first, second, third] = await Promise.all(
    ['first', 'second', 'third'].map(async (name) => (await run(world, ['--bg', `Task: ${name}`])).stdout.trim()),
  );
  await enginesHaveGone();

  const patch = await agents('diff', third);
  t.match(patch, { code: 0, stderr: 'hermes/task-third (1 file, +1 -0) merges cleanly into main' });
  t.match(patch.stdout, '+dos\r\n');
  t.doesNotThrow(() =>
    execFileSync('git', ['apply', '--check'], { cwd: world.project, env: world.env, input: patch.stdout }),
  );

  world.git('rm', '-q', 'a.txt');
  t.match(await agents('merge', first), { code: 2, stderr: /uncommitted work.*a\.txt/ });
  world.git('checkout', 'HEAD', 'a.txt');
  t.match(await agents('merge', first), { code: 0, stdout: 'Merged hermes/task-first into main' });
  const afterFirst = await rows();
  t.same(afterFirst['hermes/task-second'], ['to_review', false]);
  t.not(afterFirst['hermes/task-first']?.[0], 'to_review');
  t.match(await agents('diff', second), { stderr: 'conflicts with main in a.txt' });

  t.match(await agents('merge', second), { code: 3, stdout: 'Nothing was merged' });
  t.same((await rows())['hermes/task-second'], ['to_review', true], 'it was resolved after the command had ended');
  t.match(await agents('merge', second), { code: 0 });
  t.same([world.read('a.txt'), world.git('status', '--porcelain')], ['both\n', '']);

  t.match(await agents('discard', third), { code: 0, stdout: `agents restore ${third}` });
  t.not((await rows())['hermes/task-third']?.[0], 'to_review');
  t.match(await agents('restore', third), { code: 0 });
  t.same((await rows())['hermes/task-third'], ['to_review', true]);
  t.match(await agents('merge', 'nonesuch'), { code: 2, stderr: /nonesuch/ });
});
