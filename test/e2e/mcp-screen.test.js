import t from 'tap';
import { configure, mock } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { writeFiles } from '../support/scratch.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

t.test('slow, silent, missing and noisy servers neither hold up the screen nor paint on it', async (t) => {
  const world = await makeWorld(t, { replies: ['First.', call('mcp__noisy__look'), 'Second.'] });
  configure(world, {
    noisy: mock({ isNoisy: true }),
    late: mock({ waitsFor: 'go' }),
    silent: mock({ isSilent: true }),
    missing: { command: 'no-such-program' },
  });
  const app = await launch(t, world);
  await app.ask('at once');
  await app.sees('First.', /late +connecting/, /silent +connecting/, /missing +failed/);

  writeFiles(world.project, { go: '' });
  await app.seesNo(/(late|noisy) +connecting/);
  await app.ask('later');
  await app.sees('Second.');
  t.same(
    world.model.requests.map(({ tools }) => tools.some(({ name }) => name === 'mcp__late__look')),
    [false, true, true],
  );
  t.match(world.model.results(), [{ text: /seen by/, isError: false }]);
  t.notMatch(app.raw, /red alert|Welcome to the noisy/);
});
