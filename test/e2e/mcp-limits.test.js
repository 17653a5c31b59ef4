import { json } from 'node:stream/consumers';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { configure, mock } from '../support/mcp.js';
import { call } from '../support/model-server.js';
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
