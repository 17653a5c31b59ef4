import { createInterface } from 'node:readline';
import t from 'tap';
import { openSession, spawnEngine } from '../support/engine.js';
import { say } from '../support/model-server.js';
import { sessionFiles } from '../support/program.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';
import { readFileSync } from 'node:fs';

t.test('a bad frame gets its typed error, and the connection goes on', async (t) => {
  const { stream } = spawnEngine(t, await makeWorld(t));
  const answers = createInterface({ input: stream })[Symbol.asyncIterator]();
  const send = async (line) => {
    stream.write(`${line}\n`);
    return JSON.parse((await answers.next()).value);
  };
  const request = (method, params) => send(JSON.stringify({ jsonrpc: '2.0', id: 7, method, params }));

  t.match(await send('{oops'), { id: null, error: { code: -32700 } });
  t.match(await send('{"id":3}'), { id: 3, error: { code: -32600 } });
  t.match(await send('x'.repeat(9 * 1024 * 1024)), { error: { data: { detail: /8 MiB/ } } });
  t.match(await request('toString'), { id: 7, error: { code: -32601, message: 'unknown_method' } });
  t.match(await request('session.create', { colour: 1 }), { error: { code: 4001, data: { field: 'colour' } } });
  t.match(await request('session.create', { yolo: 'yes' }), {
    error: { message: 'invalid_params', data: { field: 'yolo' } },
  });
  t.match(await request('session.create', { cwd: '/no/such/folder' }), { error: { message: 'cwd_unavailable' } });
  t.match(await request('session.interrupt', { session_id: 'x' }), { error: { message: 'not_found' } });
  t.match(await request('session.create'), { result: { running: false } });
});

t.test('commands come from the table', async (t) => {
  const session = await openSession(t, await makeWorld(t));
  t.match(await session.command('/HELP'), /\/new[^]*\/quit.*\/exit[^]*\/help/);
  t.notMatch(await session.command('help quit'), '/new');
  await t.rejects(session.command('/quit'), { reason: 'unsupported_command' });
  await t.rejects(session.command('/nope'), { reason: 'unsupported_command', message: /\/help/ });
  await t.rejects(session.request('session.interrupt', { execution_generation: 9 }), { reason: 'stale_generation' });
});

t.test('a client that stops reading is told to resume, and misses nothing', async (t) => {
  const part = 'x'.repeat(1024 * 1024);
  const world = await makeWorld(t, {
    home: { 'config.yaml': 'compression: {enabled: false}' },
    replies: Array.from({ length: 12 }, () => say([part, part])),
  });
  const session = await openSession(t, world);
  session.engine.stream.pause();
  const receipts = Array.from({ length: 12 }, () => session.submit('more'));
  await world.model.request(12);
  await until(() => readFileSync(sessionFiles(world)[0], 'utf8').split('"turn_end"').length === 13);
  session.engine.stream.resume();
  await Promise.all(receipts);
  await session.next('session.replay_gap');
  const { messages } = await session.request('session.resume');
  t.equal(messages.filter(({ role, text }) => role === 'assistant' && text.length === 2 * part.length).length, 12);
});
