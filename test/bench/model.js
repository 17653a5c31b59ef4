// A loopback model that costs little itself. It speaks Anthropic Messages and OpenAI Responses.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setImmediate as yieldToInput } from 'node:timers/promises';

const DELTAS_BETWEEN_YIELDS = 50;

const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));
const lastUserBlocks = ({ messages, input }) =>
  blocksOf((messages ?? input ?? []).findLast(({ role }) => role === 'user')?.content);

/**
 * `replies` maps a prompt to a function that gives `{ deltas }`, `{ command }` or `{ tool, input }`.
 * A tool's result gets `afterTool`. Any other request, such as one for a title, gets a word.
 */
export async function startModel() {
  const model = { replies: new Map(), afterTool: () => ({ deltas: ['Done.'] }), turn: undefined, endedAt: 0 };
  let count = 0;

  async function serve(incoming, response) {
    const speak = { '/v1/messages': messages, '/v1/responses': responses }[incoming.url.split('?')[0]];
    if (!speak || incoming.method !== 'POST') return void response.writeHead(404).end('{}');
    const request = await json(incoming);
    const blocks = request.tools?.length || request.input ? lastUserBlocks(request) : [];
    const script =
      blocks.map(({ text }) => model.replies.get(text?.trim())).findLast(Boolean) ??
      (blocks.some(({ type }) => type === 'tool_result') ? model.afterTool : undefined);
    if (script) model.turn = request;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    let sent = 0;
    for await (const event of speak(script?.() ?? { deltas: ['Title'] }, request, ++count)) {
      if (response.destroyed) return;
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
      if (++sent % DELTAS_BETWEEN_YIELDS === 0) await yieldToInput();
    }
    response.end();
    if (script) model.endedAt = performance.now();
  }

  const server = createServer({ noDelay: true }, (incoming, response) => {
    serve(incoming, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}

async function* messages({ deltas, command, tool = command && 'terminal', input = { command } }, { model }, count) {
  const usage = { input_tokens: 100, output_tokens: 1 };
  const message = { id: `msg_${count}`, type: 'message', role: 'assistant', model, content: [], usage };
  const block = tool ? { type: 'tool_use', id: `call_${count}`, name: tool, input: {} } : undefined;
  const deltaOf = (delta) => ({ type: 'content_block_delta', index: 0, delta });
  yield { type: 'message_start', message };
  yield { type: 'content_block_start', index: 0, content_block: block ?? { type: 'text', text: '' } };
  if (tool) yield deltaOf({ type: 'input_json_delta', partial_json: JSON.stringify(input) });
  else for await (const text of deltas) yield deltaOf({ type: 'text_delta', text });
  yield { type: 'content_block_stop', index: 0 };
  yield { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage };
  yield { type: 'message_stop' };
}

async function* responses({ deltas }, _, count) {
  const item = { type: 'message', id: `msg_${count}`, role: 'assistant', content: [] };
  const usage = { input_tokens: 100, output_tokens: 1, total_tokens: 101 };
  let text = '';
  yield { type: 'response.created', response: { id: `resp_${count}` } };
  yield { type: 'response.output_item.added', output_index: 0, item };
  for await (const delta of deltas) {
    text += delta;
    yield { type: 'response.output_text.delta', item_id: item.id, output_index: 0, content_index: 0, delta };
  }
  const content = [{ type: 'output_text', text }];
  yield { type: 'response.output_item.done', output_index: 0, item: { ...item, content } };
  yield { type: 'response.completed', response: { id: `resp_${count}`, usage } };
}
