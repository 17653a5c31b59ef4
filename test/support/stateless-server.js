// A server of revision 2026-07-28, on the protocol's own server library. Run as a program, it speaks on stdio.
import { appendFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { startSite } from './web.js';

const PATH = fileURLToPath(import.meta.url);

const text = (words) => ({ content: [{ type: 'text', text: words }] });
const form = (message) => inputRequired.elicit({ message, requestedSchema: z.object({ word: z.string() }) });

function build({ note, tools, onGrown }) {
  const server = new McpServer({ name: 'stateless', version: '1' });
  const tool = (name, shape, run) => server.registerTool(name, { inputSchema: z.object(shape) }, run);
  tool('double', { n: z.number().int().meta({ 'x-mcp-header': 'N' }) }, ({ n }) => text(String(2 * n)));
  tool('ask', {}, (_, { mcpReq: { inputResponses } }) =>
    inputResponses
      ? text(JSON.stringify(inputResponses))
      : inputRequired({ inputRequests: { one: form('One?'), two: form('Two?'), where: inputRequired.listRoots() } }),
  );
  tool('hang', {}, async (_, { mcpReq }) => {
    mcpReq.signal.addEventListener('abort', () => note('cancelled'));
    await mcpReq.notify({ method: 'notifications/progress', params: { ...mcpReq._meta, progress: 1, total: 2 } });
    return new Promise(() => {});
  });
  tool('grow', {}, () => {
    tools.push('grown');
    tool('grown', {}, () => text('here'));
    onGrown?.();
    return text('grew');
  });
  for (const name of tools) tool(name, {}, () => text('here'));
  server.registerPrompt('greet', {}, () => ({ messages: [{ role: 'user', content: text('Hello').content[0] }] }));
  server.registerResource('note', 'note://one', {}, ({ href }) => ({ contents: [{ uri: href, text: 'A note' }] }));
  return server;
}

/** An entry for `mcp_servers`. It writes its starts to `journal`, a file in the project. */
export const stateless = (journal, more) => ({ command: 'node', args: [PATH, journal], ...more });

/** With `legacy: 'stateless'`, it takes the handshake too. `cut()` breaks every open stream. */
export async function serveStateless(t, legacy = 'reject') {
  const [journal, tools] = [[], []];
  const options = { note: (line) => journal.push(line), tools, onGrown: () => handler.notify.toolsChanged() };
  const handler = createMcpHandler(() => build(options), { legacy });
  t.teardown(() => handler.close());
  const site = await startSite(t, {
    async '/'(response, request) {
      const { method, headers } = request;
      const gone = new AbortController();
      response.on('close', () => gone.abort());
      const body = method === 'POST' ? await buffer(request) : undefined;
      const answer = await handler.fetch(new Request(site.url, { method, headers, body, signal: gone.signal }));
      response.writeHead(answer.status, Object.fromEntries(answer.headers));
      await pipeline(Readable.from(answer.body ?? []), response).catch(() => {});
    },
  });
  return { ...site, journal, tools, cut: () => site.requests.forEach(({ socket }) => socket.destroy()) };
}

if (process.argv[1] === PATH) {
  const note = (line) => appendFileSync(process.argv[2], `${line}\n`);
  note('start');
  serveStdio(() => build({ note, tools: [] }), { legacy: 'reject' });
}
