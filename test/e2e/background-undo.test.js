import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, hold } from '../support/model-server.js';
import { makeWorld } from '../support/world.js';

const write = (path) => call('write_file', { path, content: 'text\n' });

t.test("/undo takes back a turn's changes, and its subagent's, while a background task runs", async (t) => {
  const replies = [
    write('beside'),
    hold(),
    call('delegate_task', { goal: 'write' }),
    write('nested'),
    'Wrote.',
    'Done.',
  ];
  const world = await makeWorld(t, { replies });
  const session = await openSession(t, world, { yolo: true });
  await session.command('/bg write');
  await world.model.request(2);
  await session.turn('go');
  t.ok(world.has('nested'));
  await session.command('/undo --yes');
  t.same([world.has('nested'), world.has('beside')], [false, true]);
});

t.test('what a background task changes after a turn belongs to no turn', async (t) => {
  const world = await makeWorld(t, { replies: [write('turn.txt'), 'Done.', write('task.txt'), 'Wrote.'] });
  const session = await openSession(t, world, { yolo: true });
  await session.turn('go');
  await session.command('/bg write');
  await world.model.request(4);
  await session.command('/undo --yes');
  t.same([world.has('turn.txt'), world.has('task.txt')], [false, true]);
  t.match(await session.command('/rollback'), 'before "/bg write"');
});
