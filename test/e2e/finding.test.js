import t from 'tap';
import { openSession } from '../support/engine.js';
import { run } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { openList } from '../support/session-list.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';
import { tellingTitle } from '#lib/engine/store/sessions/titles.js';

t.test('a bare -r opens the picker, which finds a session by what was said', async (t) => {
  const world = await makeWorld(t, { replies: ['The culprit is a stale (cookie) jar.', 'Nothing there.'] });
  await run(world, ['-z', 'Why does login fail on Mondays?']);
  await run(world, ['-z', 'Another matter']);
  t.match(await run(world, ['-r']), { code: 2, stderr: /-r alone opens a picker/ });

  const app = await launch(t, world, { args: ['-r'], cols: 80, rows: 24, ready: false });
  await app.sees('Find:', 'Another matter', '1/2');
  app.type('mondays (COOKIE');
  await app.sees('Why does login', '1/1');
  app.press('Ctrl+U');
  app.type('stale jar');
  await app.sees('Find: stale jar', /Mondays\? +The culprit/);
  app.press('Enter');
  await app.until(() => !app.text.includes('Find:'));
  await app.sees('The culprit is a stale');

  const plain = await launch(t, world, { args: ['--plain', '-r'], ready: false });
  await plain.sees('Sessions:', 'Another matter');
});

t.test('a title leaves out greetings, courtesies and pasted code', async (t) => {
  const titles = {
    'Fix the login test': 'Fix the login test',
    'Hi! Could you please fix the login test?': 'fix the login test?',
    'Hello,\n\nthe build is red': 'the build is red',
    '```\nError: boom\n```\nWhy is that?': 'Why is that?',
    '# Plan for paging\nDetails': 'Plan for paging',
    'hello world in C': 'hello world in C',
    'history is wrong': 'history is wrong',
    ログインを直して: 'ログインを直して',
    'hey there': '',
    '```\nunfinished': '',
  };
  for (const [message, title] of Object.entries(titles)) t.equal(tellingTitle(message), title);

  const world = await makeWorld(t, { replies: ['Hello.', 'Looking.', 'Yes.', 'Again.'] });
  const session = await openSession(t, world);
  for (const text of ['hi', 'Please look at the cache', 'Is that all?']) await session.turn(text);
  session.engine.stream.end();
  await session.engine.exited;
  t.match(JSON.parse((await run(world, ['sessions', 'list', '--json'])).stdout), [{ title: 'look at the cache' }]);
  t.match(await run(world, ['-c', 'Please look at the cache', '-z', 'More']), { stdout: 'Again.\n' });
});

t.test("-c sees the repository's worktrees, but a task or a script is not led astray", async (t) => {
  const world = await makeRepositoryWorld(t, { replies: ['a', 'b', 'c', 'd'] });
  const latest = async (cwd, unattended) => {
    const { snapshot, engine } = await openSession(t, world, { resume: { latest: true, cwd }, unattended });
    engine.stream.end();
    await engine.exited;
    return snapshot.info.title;
  };
  const startTask = async (text) => {
    const list = await openList(t, world);
    const { session_id, cwd } = await list.start({ text, cwd: world.project });
    await list.row({ id: session_id, state: 'done' });
    list.close();
    await list.engine.exited;
    return cwd;
  };
  const tree = await startTask('First task');
  t.equal(await latest(world.project), 'First task', 'for want of any other');
  await run(world, ['-z', 'At home']);
  await run(world, ['-w', '-z', 'In a tree']);
  await startTask('Second task');
  t.equal(await latest(world.project), 'In a tree');
  t.equal(await latest(world.project, true), 'At home');
  t.equal(await latest(tree), 'First task');
});
