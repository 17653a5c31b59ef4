import t from 'tap';
import { call, hold, say } from '../support/model-server.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

t.test('each screen gets back its own messages, and one that only watches is offered no answer', async (t) => {
  const world = await makeWorld(t, { replies: [call('terminal', { command: 'touch x' }), [say('Holding'), hold()]] });
  const first = await launch(t, world);
  await first.ask('go');
  await first.sees('Run this command?');
  const [second, watcher] = await Promise.all([
    launch(t, world, { args: ['attach'] }),
    launch(t, world, { args: ['attach', '--read-only'] }),
  ]);
  await watcher.sees('touch x', 'waits for another viewer');
  await second.approve('touch x');
  await first.sees('Holding');
  await first.ask('from the first');
  await second.ask('from the second');
  await watcher.sees('from the first', 'from the second');
  first.press('Ctrl+C');
  await Promise.all([first, second, watcher].map((app) => app.sees('Interrupted.')));
  t.same([first.draft, second.draft, watcher.draft], ['from the first', 'from the second', '']);
  t.notMatch(watcher.text, 'from the');
});
