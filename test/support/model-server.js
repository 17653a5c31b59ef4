// A scripted model on loopback, as strict as a real one. It speaks Anthropic Messages (see model-rules.js) and chat
// completions (chat-api.js).
//
//   const model = await startModel(t, [[think('Hm.'), say('Looking.'), call('read_file', { path: 'a' })], 'Done.']);
//
// Each request takes the next reply: a string, a step, a list of these, or a function of the request that returns one.
//
//   content   say(text | deltas)  think(text | deltas)  redacted()  call(name, input)
//   damage    halfCall(name, partialJson)  badCall(name, rawJson)  rawEvent(event)
//   waiting   hold()  gate()  pings(ms)
//   endings   stop(reason)  cut()  endEarly()  streamError(type)  fail(status, message?, headers?)
//
// model-steps.js describes each. An invalid request, or one past the script's end, fails the test at teardown.
// A wrong key does not, since the test chose it: the request is recorded, gets a 401 and takes no reply.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { ChatWriter, findChatFault } from './chat-api.js';
import { blocksOf, findFault } from './model-rules.js';
import { fail, say } from './model-steps.js';
import { ReplyWriter } from './model-writer.js';
import { until } from './wait.js';

export * from './model-steps.js';

const CHAT_PATH = '/v1/chat/completions';

/** Without `key`, any key passes; with `keyless`, so does none. `models` is what /v1/models lists. */
export async function startModel(t, replies = [], { key, keyless = false, models = [] } = {}) {
  const script = [...replies];
  const requests = [];
  const past = [];
  const faults = [];

  function refuse(status, fault) {
    faults.push(`request ${requests.length}: ${fault}`);
    return fail(status, fault);
  }

  function replyTo(request, { method, url, headers }) {
    const isChat = url === CHAT_PATH;
    if (method !== 'POST' || (url !== '/v1/messages' && !isChat)) return refuse(404, `Not found: ${method} ${url}`);
    const given = headers['x-api-key'] ?? headers.authorization?.replace(/^Bearer /, '');
    if ((!given && !keyless) || given !== (key ?? given)) return fail(401, 'invalid x-api-key');
    if (!isChat && !headers['anthropic-version']) return refuse(400, 'anthropic-version: header is required');
    if (request.stream !== true) return refuse(400, 'stream: this server only streams');
    const fault = isChat ? findChatFault(request) : findFault(request, past);
    if (fault) return refuse(400, fault);
    if (script.length === 0) return refuse(400, 'the script has no reply left');
    const reply = script.shift();
    return typeof reply === 'function' ? reply(request) : reply;
  }

  async function serve(incoming, response) {
    if (incoming.url.split('?')[0] === '/v1/models')
      return void response.end(JSON.stringify({ data: models.map((id) => ({ id })) }));
    const request = Object.defineProperty(await json(incoming), 'headers', { value: incoming.headers });
    requests.push(request);
    const writer = new (incoming.url === CHAT_PATH ? ChatWriter : ReplyWriter)(request, response);
    const reply = await replyTo(request, incoming);
    if (incoming.url !== CHAT_PATH) past.push(writer);
    await writer.play([reply].flat().map((step) => (typeof step === 'string' ? say(step) : step)));
  }

  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    serve(incoming, response).catch((error) => {
      // A client may be interrupted or killed halfway through sending.
      if (incoming.complete) faults.push(error.stack);
      response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => {
    server.close();
    server.closeAllConnections();
    if (faults.length > 0) throw new Error(`The model server found fault with ${faults.join('\n')}`);
  });

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** The parsed bodies, each with a non-enumerable `headers`. */
    requests,
    add: (...more) => void script.push(...more),
    /** Resolves with the nth request, counted from 1. */
    request: (n) => until(() => requests[n - 1], `request ${n} to the model`),
    /** The tool results in the last user message of the nth request, by default the latest. */
    results: (n = requests.length) =>
      blocksOf(requests[n - 1].messages.findLast(({ role }) => role === 'user').content)
        .filter(({ type }) => type === 'tool_result')
        .map((result) => ({
          id: result.tool_use_id,
          text: blocksOf(result.content)
            .map(({ text }) => text)
            .join(''),
          isError: result.is_error === true,
        })),
  };
}
