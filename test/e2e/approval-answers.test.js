import t from 'tap';
import { call } from '../support/model-server.js';
import { DIALOG_HAS_FOCUS, launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const run = (command) => call('terminal', { command });
const GO = { args: ['-q', 'go'], cols: 80, rows: 24 };

async function choose(app, key, request, ...shown) {
  await app.sees(request, DIALOG_HAS_FOCUS);
  app.press(key);
  await app.sees(...shown);
}

function underlined({ emulator: { buffer, cols }, lines }) {
  const cells = lines.flatMap((_, y) => Array.from({ length: cols }, (_, x) => buffer.active.getLine(y).getCell(x)));
  return cells.map((cell) => (cell.isUnderline() ? cell.getChars() : '')).join('');
}

t.test('the dialog points at the part that no rule covers', async (t) => {
  const world = await makeWorld(t, { replies: [run('ls && touch m1'), 'Done.'] });
  const app = await launch(t, world, { ...GO, env: { NO_COLOR: '1' } });
  await app.sees('$ ls && touch m1');
  t.equal(underlined(app), 'touch m1');
});

t.test('a remembered rule covers its like and no more', async (t) => {
  const replies = [run('make test T=a'), run('make test T=b'), run('make clean'), 'Done.'];
  const app = await launch(t, await makeWorld(t, { replies }), GO);
  await choose(app, 'a', '$ make test T=a', /\+ .*make test/, 'in this project');
  app.press('Enter');
  await app.deny('$ make clean');
  await app.sees('Done.');
});

t.test('a destructive command needs Enter, and is remembered only exactly', async (t) => {
  const replies = [run('rm -rf old'), run('rm -rf build'), run('rm -rf build'), run('rm -rf src'), 'Done.'];
  const world = await makeWorld(t, { replies, files: { 'old/a': '', 'build/a': '', 'src/a': '' } });
  const app = await launch(t, world, GO);
  await choose(app, 'y', '$ rm -rf old', 'destructive', 'Enter to confirm');
  t.ok(world.has('old'));
  app.press('Enter');
  await choose(app, 'a', '$ rm -rf build', /\+ .*rm -rf build/);
  app.press('Enter');
  await app.deny('$ rm -rf src');
  await app.sees('Done.');
  t.same(['old', 'build', 'src'].map(world.has), [false, false, true]);
});

t.test('a reason and an edit both reach the model', async (t) => {
  const world = await makeWorld(t, { replies: [run('touch live'), run('touch A'), 'Done.'] });
  const app = await launch(t, world, GO);
  await choose(app, 'r', '$ touch live', 'Deny with a reason');
  app.type('use the staging file\r');
  await choose(app, 'e', '$ touch A', 'Edit the command');
  app.press('Backspace', 'B', 'Enter');
  await app.approve('Run your edited command?');
  await app.sees('Done.');
  t.match(JSON.stringify([world.model.results(2), world.model.results(3)]), /use the staging file.*edited.*touch B/);
  t.same(['live', 'A', 'B'].map(world.has), [false, false, true]);
});

t.test('only the hunks that were kept are written', async (t) => {
  const file = (first, last) => [first, ...Array(12).keys(), last, ''].join('\n');
  const replies = [
    call('read_file', { path: 'f' }),
    call('write_file', { path: 'f', content: file('ONE', 'TWO') }),
    'Done.',
  ];
  const world = await makeWorld(t, { replies, files: { f: file('one', 'two') } });
  const app = await launch(t, world, GO);
  await choose(app, 'Space', '1 file +2 -2', '1 of 2 hunks kept');
  await app.approve();
  await app.sees('Done.');
  t.equal(world.read('f'), file('one', 'TWO'));
});
