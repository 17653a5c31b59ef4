// A scripted model on loopback, as strict as a real one. It speaks Anthropic Messages (see model-rules.js), chat
// completions (chat-api.js) and Responses (responses-api.js).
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
import { findResponsesFault, ResponsesWriter } from './responses-api.js';
import { until } from './wait.js';

export * from './model-steps.js';

const APIS = {
  '/v1/messages': { Writer: ReplyWriter, findFault },
  '/v1/chat/completions': { Writer: ChatWriter, findFault: findChatFault },
  '/v1/responses': { Writer: ResponsesWriter, findFault: findResponsesFault },
};

/** Kimi's rule. */
function findSchemaFault(tools) {
  let fault;
  JSON.stringify(tools, (key, value) => {
    if (Array.isArray(value?.enum) && !value.type) fault = `tools: the enum at "${key}" has no type`;
    return value;
  });
  return fault;
}

/**
 * Without `key`, any key passes; with `keyless`, so does none. `models` is what /v1/models lists, to anyone with
 * `isListPublic`, and `props` what /props gives.
 */
export async function startModel(
  t,
  replies = [],
  { key, keyless = false, models = [], isListPublic = !key, props } = {},
) {
  const script = [...replies];
  const requests = [];
  const past = Object.fromEntries(Object.keys(APIS).map((path) => [path, []]));
  const faults = [];

  function refuse(status, fault) {
    faults.push(`request ${requests.length}: ${fault}`);
    return fail(status, fault);
  }

  function isAdmitted(headers) {
    const given = headers['x-api-key'] ?? headers['api-key'] ?? headers.authorization?.replace(/^Bearer /, '');
    return Boolean(given || keyless) && given === (key ?? given);
  }

  function replyTo(request, { method, headers }, path) {
    if (method !== 'POST' || !APIS[path]) return refuse(404, `Not found: ${method} ${path}`);
    if (!isAdmitted(headers)) return fail(401, 'invalid x-api-key');
    if (path === '/v1/messages' && !headers['anthropic-version'])
      return refuse(400, 'anthropic-version: header is required');
    if (request.stream !== true) return refuse(400, 'stream: this server only streams');
    const fault = findSchemaFault(request.tools) ?? APIS[path].findFault(request, past[path]);
    if (fault) return refuse(400, fault);
    if (script.length === 0) return refuse(400, 'the script has no reply left');
    const reply = script.shift();
    return typeof reply === 'function' ? reply(request) : reply;
  }

  async function serve(incoming, response) {
    const [path] = incoming.url.split('?');
    if (path === '/v1/models' && !isListPublic && !isAdmitted(incoming.headers))
      return void response.writeHead(401).end(JSON.stringify({ error: { message: 'invalid x-api-key' } }));
    if (path === '/v1/models')
      return void response.end(JSON.stringify({ data: models.map((model) => (model.id ? model : { id: model })) }));
    if (path === '/props') return void response.writeHead(props ? 200 : 404).end(JSON.stringify(props));
    const request = Object.defineProperties(await json(incoming), {
      headers: { value: incoming.headers },
      url: { value: incoming.url },
    });
    requests.push(request);
    const writer = new (APIS[path]?.Writer ?? ReplyWriter)(request, response);
    const reply = await replyTo(request, incoming, path);
    past[path]?.push(writer);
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
    /** The parsed bodies, each with a non-enumerable `headers` and `url`. */
    requests,
    add: (...more) => void script.push(...more),
    /** Resolves with the nth request, counted from 1. */
    request: (n) => until(() => requests[n - 1], `request ${n} to the model`),
    /** The tools that the model can read in the nth request, by default the latest: a deferred one only once it is found. */
    tools(n = requests.length) {
      const { tools, messages } = requests[n - 1];
      return tools.filter(
        ({ name, defer_loading }) => !defer_loading || JSON.stringify(messages).includes(`"tool_name":"${name}"`),
      );
    },
    /** The tool results in the last user message of the nth request, by default the latest. */
    results: (n = requests.length) =>
      blocksOf(requests[n - 1].messages.findLast(({ role }) => role === 'user').content)
        .filter(({ type }) => type === 'tool_result')
        .map((result) => ({
          id: result.tool_use_id,
          text: blocksOf(result.content)
            .map(({ text, tool_name }) => text ?? `[${tool_name}]`)
            .join(''),
          isError: result.is_error === true,
        })),
  };
}
