// The bound on what is spent with nobody looking.
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { makeWorld } from '../support/world.js';

const reads = (count) =>
  Array.from({ length: count }, (_, n) => call('read_file', { path: `${n % 10}.txt`, offset: n }));
const files = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`${n}.txt`, 'line\n'.repeat(100)]));
// A call of under ten tokens costs under $1.
const DEAR = {
  'config.yaml': 'model: mine\nspending: {prices: {mine: {input: 0, output: 100000, cache_read: 0, cache_write: 0}}}',
};
const UNPRICED = { 'config.yaml': 'model: mystery\nspending: {unattended_usd: 0.15}' };

t.test('with no setting, a one-shot run stops at $25 and says how to allow more', async (t) => {
  const world = await makeWorld(t, { home: DEAR, files, replies: reads(60) });
  const { code, stderr } = await run(world, ['-z', 'go']);
  t.equal(code, 2);
  t.match(stderr, /Stopped.* \$25\.\d\d of \$25\.00.*spending\.unattended_usd/);
});

t.test("requests of unknown price are counted, a subagent's too, and a cron job is then paused", async (t) => {
  const replies = [call('delegate_task', { goal: 'read' }), ...reads(10)];
  const world = await makeWorld(t, { home: UNPRICED, files, replies });
  await run(world, ['cron', 'add', '1h', 'Read', '--name', 'reader']);
  t.match(await run(world, ['cron', 'run', 'reader']), { code: 2, stderr: /3 of 3 requests at an unknown price/ });
  t.equal(world.model.requests.length, 3);
  t.match((await run(world, ['cron', 'list'])).stdout, /paused/);
});

t.test('the screen is asked, and a yes or a message starts the count again, but a report does not', async (t) => {
  const world = await makeWorld(t, { home: UNPRICED, files, replies: [...reads(6), 'Done.'] });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  for (const [answer, requests] of Object.entries({ yes: 3, no: 6 })) {
    const { prompt_id } = await session.next('clarify.request');
    t.match(await session.command('/usage'), /Since your input +3 of 3 requests/);
    t.equal(world.model.requests.length, requests);
    await session.request('clarify.respond', { prompt_id, answer });
  }
  t.match(await turn, { outcome: 'failed' });
  t.match(await session.turn('go on'), { text: 'Done.' });
  t.match(await session.command('/usage'), /Since your input +1 of 3 requests/);
});
