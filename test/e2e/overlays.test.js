import t from 'tap';
import { call, gate, say } from '../support/model-server.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

t.test('a question, a call in full, and an approval that arrives behind the pager', async (t) => {
  const later = gate();
  const replies = [
    call('clarify', { questions: [{ question: 'Which file?', choices: ['long.txt', 'short.txt'] }] }),
    call('read_file', { path: 'long.txt' }),
    [say(['Read it.', later]), call('terminal', { command: 'touch made' })],
    'All done.',
  ];
  const files = { 'long.txt': Array.from({ length: 300 }, (_, n) => `entry ${n}\n`).join('') };
  const world = await makeWorld(t, { files, replies });
  const app = await launch(t, world, { cols: 80, rows: 24 });
  await app.ask('look');
  await app.sees('Which file?', '↑↓ choose');
  app.press('1');
  await app.sees('› 1 long.txt');
  app.press('Enter');
  await app.sees('Read it.');
  t.match(JSON.stringify(world.model.requests[1].messages.at(-1)), /long\.txt/);

  app.press('Ctrl+T', 'Enter');
  await app.sees('path: long.txt', 'entry 1');
  later.open();
  await app.sees('approval waits');
  app.type('y/entry 150');
  await app.sees('entry 151', 'match 1/1');
  app.press('Enter');
  await app.sees('n next');
  app.resize(40, 10);
  app.type('qq');
  await app.sees('Run this command?');
  await app.deny('touch made');
  await app.sees('All done.');
  t.match(JSON.stringify(world.model.requests[3].messages.at(-1)), /denied/i);
});

t.test('the palette, the model picker, and sessions', async (t) => {
  const home = { 'skills/deploy/SKILL.md': '---\nname: deploy\ndescription: Ship it to staging\n---\nShip.\n' };
  const world = await makeWorld(t, { home, replies: ['About apples.', 'About pears.'] });
  const app = await launch(t, world, { cols: 80, rows: 24 });
  await app.ask('apples');
  await app.sees('About apples.');
  await app.idle();

  app.press('Ctrl+P');
  app.type('staging');
  await app.sees('› /deploy');
  app.press('Enter');
  await app.hasDraft('/deploy');
  app.press('Ctrl+U');
  await app.ask('/model');
  await app.sees('✓ current');
  app.type('haiku');
  await app.sees('Find: haiku');
  app.press('Enter');
  await app.until(() => app.statusBar.includes('haiku'));

  await app.ask('/new');
  await app.sees('New session');
  await app.ask('pears');
  await app.sees('About pears.');
  await app.idle();
  await app.ask('/sessions');
  await app.sees('1/2');
  app.press('Down');
  await app.sees('About apples.');
  app.press('Ctrl+R', 'Ctrl+U');
  app.type('Orchard');
  await app.sees('Title: Orchard');
  app.press('Enter');
  await app.sees('› Orchard');
  app.press('Enter');
  await app.sees('Chat · Orchard', 'About apples.');

  await app.ask('/branch Copy');
  await app.sees('Chat · Copy', 'Branched');
  await app.ask('/switch');
  await app.sees('/3');
  app.type('orchard');
  app.press('Ctrl+X');
  await app.sees('Delete “Orchard”');
  app.press('y');
  await app.sees('Nothing matches');
  app.press('Esc');
  await app.sees('Type a message');
  await app.ask('/resume Orchard');
  await app.hasDraft('/resume Orchard');
  t.match(app.text, 'Chat · Copy');
});
