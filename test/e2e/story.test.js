import t from 'tap';
import { call, gate, hold, say, think } from '../support/model-server.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const FILES = {
  'sum.js': 'exports.sum = (a, b) => a - b;\n',
  'check.js': "require('assert').equal(require('./sum').sum(2, 3), 5);\nconsole.log('1 passed');\n",
};

t.test('fix a failing test, quit, and resume the next day', async (t) => {
  const midReply = gate();
  const replies = [
    [think('Read it first.'), say(['Let me look', midReply, ' at the code.']), call('read_file', { path: 'sum.js' })],
    call('patch', { path: 'sum.js', old_string: 'a - b', new_string: 'a + b' }),
    call('terminal', { command: 'node check.js' }),
    'The test passes now.',
    'I changed minus to plus.',
  ];
  const world = await makeWorld(t, { files: FILES, replies });
  const app = await launch(t, world);
  await app.ask('fix the failing test');
  await app.sees('Read it first.', 'Let me look', 'working');
  midReply.open();

  await app.sees('Make this edit?', '- exports.sum = (a, b) => a - b;', '+ exports.sum = (a, b) => a + b;', 'y allow');
  t.equal(world.read('sum.js'), FILES['sum.js']);
  app.press('y');
  await app.approve('$ node check.js');
  await app.sees('The test passes now.', /patch sum\.js +\+1 -1/, /\$ node check\.js +exit 0/);
  t.match(world.read('sum.js'), 'a + b');
  await app.idle();
  t.equal(await app.quit(), 0);
  t.match(app.text, /^To resume: hermes-tui -r \S+\s*$/);

  const nextDay = await launch(t, world, { args: ['-c'] });
  await nextDay.sees('› fix the failing test', 'The test passes now.', 'exit 0');
  await nextDay.ask('what did you change?');
  await nextDay.sees('I changed minus to plus.');
  t.match(JSON.stringify(world.model.requests.at(-1).messages), /fix the failing test.*1 passed.*what did you change/);
});

t.test('a message sent mid-turn is queued; an interrupt hands it back', async (t) => {
  const first = gate();
  const world = await makeWorld(t, {
    replies: [
      [say('One.'), first],
      [say('Two.'), hold()],
    ],
  });
  const app = await launch(t, world, { args: ['-q', 'first'] });
  await app.sees('One.');
  await app.ask('second');
  await app.sees(/› second.*\n.*queued/);
  first.open();
  await app.sees('Two.');
  await app.ask('third');
  app.type('half typed');
  app.press('Esc');
  await app.hasDraft('third\nhalf typed');
  await app.idle();
  t.match(app.text, 'Two.', 'what was said stays');
  t.equal(world.model.requests.length, 2);
});

t.test('/help, a refused command, /new and /quit', async (t) => {
  const world = await makeWorld(t, { replies: ['Hello.', 'Fresh.'] });
  const app = await launch(t, world);
  await app.ask('hi');
  await app.sees('Hello.');
  await app.ask('/help');
  await app.sees('─ /help ─', '/new');
  app.press('End');
  await app.sees(/Ctrl\+T +In place of an API key, try the demo/);
  app.press('q');
  await app.sees('Type a message');
  await app.ask('/nwe');
  await app.sees('There is no command /nwe');
  await app.hasDraft('/nwe');
  app.press('Ctrl+U');
  await app.ask('/new --yes');
  await app.sees('New session');
  const [, id] = /hermes-tui -r (\S+)/.exec(app.lines.map((line) => line.split('│')[1]?.trim()).join(' '));
  await app.ask('again');
  await app.sees('Fresh.');
  t.equal(world.model.requests[1].messages.length, 1);
  await app.ask('/quit');
  t.equal(await app.exited(), 0);
  await (await launch(t, world, { args: ['-r', id] })).sees('› hi', 'Hello.');
});
