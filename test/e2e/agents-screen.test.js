import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call, gate, hold, say } from '../support/model-server.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { DIALOG_HAS_FOCUS, launch } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';

const SMALL = { cols: 80, rows: 24 };
const write = (path, content) => call('write_file', { path, content });

/** Each session has a script of its own, found by its first message. */
async function worldWith(t, scripts, env) {
  const next = ({ messages }) => {
    const [, script] = Object.entries(scripts).find(([task]) => JSON.stringify(messages[0]).includes(task));
    return script.shift();
  };
  return makeRepositoryWorld(t, { env, replies: Object.values(scripts).flatMap((script) => script.map(() => next)) });
}

async function openList(t, world, args = ['agents']) {
  const app = await launch(t, world, { args, ...SMALL });
  await app.sees('Sessions · project');
  return app;
}

async function start(app, task) {
  app.type(task);
  await app.sees(`› ${task}`);
  app.press('Enter');
  await app.sees(new RegExp(`[?●✓] ${task}`));
}

async function choose(app, title) {
  app.press('Ctrl+S');
  await app.sees('─ Search ─');
  app.type(title);
  await app.sees(new RegExp(`─ Search ─.*\n│ › ${title} `), new RegExp(`›. ${title}`));
  app.press('Enter');
  await app.sees('New task');
  app.press('Esc');
  await app.sees('Sessions · project', new RegExp(`›. ${title}`));
}

async function merge(app, title) {
  await choose(app, title);
  await app.sees('Ctrl+G merge');
  app.press('Ctrl+G');
  await app.sees(`Merge “${title}”?`);
  app.press('Enter');
}

t.test('start three tasks, answer them, comment, merge two that conflict, and kill the screen midway', async (t) => {
  const read = call('read_file', { path: 'a.txt' });
  const world = await worldWith(t, {
    'Add tea': [read, write('a.txt', 'one\ntae\n'), 'Tea is in.', write('a.txt', 'one\ntea\n'), 'Spelled right.'],
    'Add mugs': [
      read,
      write('a.txt', 'one\nmugs\n'),
      'Mugs are in.',
      read,
      write('a.txt', 'one\ntea\nmugs\n'),
      'Both kept.',
    ],
    'Plan paging': [
      call('clarify', { questions: [{ question: 'Cursor or offset?', choices: ['cursor', 'offset'] }] }),
      call('terminal', { command: 'echo offset > plan.txt' }),
      'Planned.',
    ],
  });
  writeFileSync(join(world.project, 'mine.txt'), 'uncommitted\n');
  let app = await openList(t, world);
  for (const task of ['Add tea', 'Add mugs', 'Plan paging']) await start(app, task);
  await app.sees('NEEDS YOU 3', 'Cursor or offset?');
  t.match(app.statusBar, '3 need you');
  await choose(app, 'Add tea');
  await app.approve('+ tae');
  await app.sees('NEEDS YOU 2', /✓ Add tea.*\n.*\+1 -0 {2}merges/);

  const engine = app.enginePid;
  t.teardown(() => isAlive(engine) && process.kill(engine));
  process.kill(app.pid, 'SIGKILL');
  await app.exited();
  app = await openList(t, world);
  await app.sees('NEEDS YOU 2', 'TO REVIEW 1');
  await choose(app, 'Plan paging');
  await app.sees('1-2 choose');
  app.press('2', 'Enter');
  await app.sees(/›\? Add mugs/);
  await app.approve('+ mugs');
  await choose(app, 'Plan paging');
  await app.approve('$ echo offset > plan.txt');
  await app.sees('TO REVIEW 3');
  t.equal(world.read('a.txt'), 'one\n');

  await choose(app, 'Add tea');
  app.press('Ctrl+O');
  await app.sees('Review · Add tea', 'merges cleanly', '+ tae');
  app.press('Right', 'c');
  await app.sees('Comment on a.txt:2');
  app.type('A typo');
  await app.sees('› A typo');
  app.press('Enter');
  await app.sees('s send 1 comment');
  app.press('s');
  await app.approve('+ tea');
  t.match(JSON.stringify(world.model.requests.at(-1).messages), String.raw`a.txt:2\n> tae\nA typo`);
  await app.sees('Spelled right.', 'TO REVIEW 3');

  await merge(app, 'Add tea');
  await app.sees('Merged hermes/add-tea into main', /✓ Add mugs.*\n.*conflicts/);
  await merge(app, 'Add mugs');
  await app.sees('Nothing was merged', '- <<<<<<<');
  t.same([world.read('a.txt'), world.git('status', '--porcelain')], ['one\ntea\n', '?? mine.txt']);
  await app.approve();
  await app.sees('Both kept.', /✓ Add mugs.*\n.*merges/);
  await merge(app, 'Add mugs');
  await app.sees('Merged hermes/add-mugs into main');
  t.same([world.read('a.txt'), world.git('status', '--porcelain')], ['one\ntea\nmugs\n', '?? mine.txt']);

  await choose(app, 'Plan paging');
  app.press('Ctrl+X');
  await app.sees('Discard the changes to 1 file');
  app.press('Enter');
  await app.sees('Alt+Z brings them back');
  t.notOk(world.has('.worktrees/plan-paging/plan.txt'));
  app.press('Alt+Z');
  await until(() => world.has('.worktrees/plan-paging/plan.txt'), 'the work to be back');
  await app.sees('TO REVIEW 1');
  t.equal(await app.quit(), 0);
  t.match(app.text, '1 other session: 1 to review. To see them: hermes-tui agents');
});

t.test('/new and quitting leave the turn running, and another screen counts its request', async (t) => {
  const [first, second] = [gate(), gate()];
  const world = await worldWith(t, {
    'Long job': [
      [say('Begun.'), first, call('terminal', { command: 'touch made' })],
      [say('Nearly.'), second],
      'Welcome back.',
    ],
  });
  const [app, other] = [await launch(t, world, SMALL), await launch(t, world, SMALL)];
  await app.ask('Long job');
  await app.sees('Begun.');
  await app.ask('/new');
  await app.sees('“Long job” goes on working');
  first.open();
  await Promise.all([app, other].map((each) => each.sees('1 needs you: Alt+A')));
  t.notMatch(app.text, 'touch made', 'it takes no keyboard');
  app.press('Alt+A');
  await app.sees(DIALOG_HAS_FOCUS);
  app.press('Enter');
  await app.sees('Chat · Long job');
  await app.approve('$ touch made');
  await app.sees('Nearly.');
  const engine = app.enginePid;
  t.equal(await app.quit(), 0);
  t.match(app.text, /^Still running\. To return: hermes-tui attach \S+\nTo stop it: /);

  other.press('Alt+A');
  await other.sees('WORKING 1', 'Nearly.');
  other.press('Ctrl+R', 'Ctrl+U');
  other.type('Renamed');
  await other.sees('› Renamed');
  other.press('Enter');
  await other.sees('● Renamed');
  other.press('Ctrl+X');
  await other.sees('Stopped “Renamed”.', 'DONE 1');
  other.press('Ctrl+T');
  other.type('go on');
  await other.sees('Reply to Renamed', '› go on');
  other.press('Enter');
  await other.sees('Welcome back.');
  t.equal(await other.quit(), 0);
  await until(() => !isAlive(engine), 'the first engine to end');
});

t.test('a proposed file goes to the editor from the list, and back to its own session', async (t) => {
  const scripts = { 'Add tea': [write('tea.txt', 'tae\n'), 'Tea is in.'] };
  const world = await worldWith(t, scripts, { EDITOR: `sh -c 'echo edited > "$0"'` });
  const app = await openList(t, world);
  await start(app, 'Add tea');
  await app.sees(DIALOG_HAS_FOCUS, '+ tae');
  app.press('e');
  await app.approve('+ edited');
  await app.sees('TO REVIEW 1');
  t.equal(world.read('.worktrees/add-tea/tea.txt'), 'edited\n');
});

t.test('a request stays in view when keys that come together take the choice away and back', async (t) => {
  const scripts = { 'Add tea': [write('tea.txt', 'tea\n'), 'Tea is in.'], 'Say hello': ['Hello.'] };
  const world = await worldWith(t, scripts);
  const app = await openList(t, world);
  await start(app, 'Add tea');
  await app.sees(DIALOG_HAS_FOCUS, '+ tea');
  app.type('Say hello');
  await app.sees('› Say hello');
  app.press('Enter');
  await app.sees('DONE 1', '›? Add tea', DIALOG_HAS_FOCUS);
  app.type('\x1b[B\x1b[A\x13');
  await app.sees('─ Search ─');
  app.press('Esc');
  await app.approve('+ tea');
  await app.sees('TO REVIEW 1');
  t.equal(world.read('.worktrees/add-tea/tea.txt'), 'tea\n');
});

t.test('a task that was being written is back after a signal', async (t) => {
  const world = await worldWith(t, {});
  const app = await openList(t, world);
  app.type('Half a task');
  await app.sees('› Half a task');
  process.kill(app.pid, 'SIGTERM');
  await app.exited();
  t.match(app.text, 'Not sent:\nHalf a task');
  await (await launch(t, world)).hasDraft('Half a task');
});

t.test('in plain mode the same is done in lines', async (t) => {
  const world = await worldWith(t, { 'Add tea': [write('tea.txt', 'tae\n'), 'Tea is in.', 'I see.'] });
  const app = await launch(t, world, { args: ['--plain', 'agents'], ready: false, cols: 160, rows: 90 });
  async function enter(line, ...wanted) {
    app.type(line);
    await app.sees(line);
    app.press('Enter');
    await app.sees(...wanted);
  }
  await app.sees('No session is listed.');
  await enter('/agents start Add tea', 'Another session needs you: Add tea. /agents open 1 goes to it.');
  await enter('/agents all tea', 'Needs you:\n  1. Add tea; approval: tea.txt; hermes/add-tea');
  await enter('/agents open 1', 'Approval needed', 'y to allow');
  // An answer counts only after the keyboard has rested.
  await new Promise((resolve) => setTimeout(resolve, 500));
  app.press('y', 'Enter');
  await app.sees('Tea is in.', 'Ready.');
  await enter('/agents review 1', 'File tea.txt:\n  1 + tae', 'merges cleanly');
  await enter('/agents comment 1 tea.txt:1 A typo', 'sends 1 comment');
  await enter('/agents send 1', 'tea.txt:1\n  A typo', /I see\.\n(.*\n)*Ready\./);
  await enter('/agents stop 7', 'No listed session is 7');
  await enter('/agents merge 1', 'Merged hermes/add-tea into main');
  t.equal(world.read('tea.txt'), 'tae\n');
  t.notMatch(app.raw, '\x1b[?1049h');
});

t.test('the board follows its cards, and leads to their sessions', async (t) => {
  const working = gate();
  const world = await worldWith(t, { 'Brew tea': [[working, call('terminal', { command: 'touch pot' })], 'Brewed.'] });
  const app = await launch(t, world);
  await app.ask('/kanban create "Brew tea"');
  await app.sees('t1');
  await app.ask('/kanban');
  await app.sees('READY 1');
  app.press('Tab', 'D');
  await app.sees('RUNNING 1');
  working.open();
  await app.sees('needs you');
  app.press('Enter');
  await app.sees(/›\? .*Brew tea.*card t1/);
  await app.approve('$ touch pot');
  await app.sees('TO REVIEW 1');
  app.press('Esc');
  await app.sees('DONE 1', 'merges');
  world.model.add(hold());
  app.press('o');
  await app.sees('DONE 0');
});

t.test('the demo has the story too', async (t) => {
  const app = await launch(t, await makeRepositoryWorld(t), { args: ['--demo'], ...SMALL });
  app.press('Alt+A');
  for (const task of ['Add free shipping', 'Add gift wrap', 'Write the returns policy']) {
    await app.sees(`│ › ${task}   `, 'Enter start');
    app.press('Enter');
  }
  await app.sees('NEEDS YOU 3');
  await choose(app, 'Write the');
  await app.sees('1-2 choose');
  app.press('1', 'Enter');
  for (let request = 0; request < 5; request++) {
    await app.sees('NEEDS YOU');
    if (!/›\?/.test(app.text)) app.press('Home');
    await app.approve();
  }
  await app.sees('TO REVIEW 3');
  await merge(app, 'Add free shipping');
  await app.sees('Merged hermes/add-free-shipping', 'conflicts');
  await merge(app, 'Add gift wrap');
  await app.approve('Make this edit?');
  await app.sees('You can merge again', 'TO REVIEW 2');
  await merge(app, 'Add gift wrap');
  await app.sees('Merged hermes/add-gift-wrap into main: 1 file, +1 -0');
  const engine = app.enginePid;
  t.equal(await app.quit(), 0);
  await until(() => !isAlive(engine), 'the engine to end');
});
