import { json } from 'node:stream/consumers';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { configure, journalOf, mock } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { until } from '../support/wait.js';
import { startSite } from '../support/web.js';
import { makeWorld } from '../support/world.js';

const RESULTS = {
  initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
  'tools/list': { tools: [{ name: 'flood' }] },
  'tools/call': { content: [{ type: 'text', text: 'x'.repeat(33 * 1024 * 1024) }] },
};

async function answerInAStream(response, request) {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const { id, method } = await json(request);
  if (id === undefined) return response.writeHead(202).end();
  const message = JSON.stringify({ jsonrpc: '2.0', id, result: RESULTS[method] ?? {} });
  return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`data: ${message}\n\n`);
}

t.test('too large an answer fails its call at once, and too long a list says where it ends', async (t) => {
  const world = await makeWorld(t, { replies: [call('mcp__remote__flood'), 'Done.'] });
  const site = await startSite(t, { '/': answerInAStream });
  configure(world, { remote: { url: site.url }, many: mock({ count: 5001 }) });
  const session = await openSession(t, world, { yolo: true });
  t.match(await session.command('/reload-mcp now'), /many +connected +5,?000 tools/);
  t.match(await session.command('/mcp log many'), 'Only its first 5000 tools are listed.');
  await session.turn('go');
  t.match(world.model.results(), [{ text: /a message of over 32 MiB/, isError: true }]);
});

t.test('a message that never ends fails its call as it passes the limit', async (t) => {
  const world = await makeWorld(t, { replies: [call('mcp__local__flood'), call('mcp__local__look'), 'Done.'] });
  configure(world, { local: mock({ extra: [{ name: 'flood' }] }) });
  const session = await openSession(t, world, { yolo: true });
  await session.command('/reload-mcp now');
  await session.turn('go');
  t.match(session.payloads('tool.complete'), [{ output: /a message of over 32 MiB/ }, { output: /seen by/ }]);
});

t.test('small pages lose no tool, and empty ones do not go on for ever', async (t) => {
  const replies = [call('tool_search', { query: 'number 4499' }), call('mcp__paged__tool_4499'), 'Done.'];
  const world = await makeWorld(t, { replies });
  configure(world, { paged: mock({ count: 4500, pageSize: 20 }), endless: mock({ isEndless: true }) });
  const session = await openSession(t, world, { yolo: true });
  t.match(await session.command('/reload-mcp now'), /paged +connected +4,?500 tools\nendless +connected +6 tools/);
  await session.turn('go');
  t.match(world.model.results(), [{ text: 'tool_4499 got {}' }]);
});

t.test(
  'a server that always announces a change is listed ever less often, and a real change still shows',
  async (t) => {
    const world = await makeWorld(t, { replies: [call('mcp__restless__grow'), 'Done.'] });
    configure(world, { restless: mock({ isRestless: true, journal: 'journal' }) });
    const started = performance.now();
    const session = await openSession(t, world, { yolo: true });
    await until(() => journalOf(world).filter((line) => line === 'list').length >= 5);
    t.ok(performance.now() - started > 1500, 'five listings cannot come sooner');
    await session.turn('go');
    t.ok(world.model.requests.at(-1).tools.some(({ name }) => name === 'mcp__restless__grown'));
  },
);
