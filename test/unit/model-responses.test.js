import t from 'tap';
import { image } from '../support/images.js';
import { answered, callsOf, clientOf, connect as connectAny, KEY, user } from '../support/model-client.js';
import * as steps from '../support/model-server.js';

const { badCall, call, cut, endEarly, fail, halfCall, rawEvent, say, stop, streamError, think } = steps;
const RESPONSES = { api: 'codex_responses', id: 'gpt-5.6' };
const connect = (t, replies, options) => connectAny(t, replies, { ...RESPONSES, ...options });
const event = (name, fields) => rawEvent({ type: `response.${name}`, ...fields });
const completed = (response = {}) => [event('completed', { response }), endEarly()];
const typesIn = ({ input }) => input.map(({ type }) => type);

t.test('a reply streams, and its items go back in order to the model that made them', async (t) => {
  const request = { reasoning: 'high', cacheKey: 'session' };
  const first = [think(['Hm', '.']), say('Looking.'), call('a', { x: 1 })];
  const { server, ask, events } = await connect(t, [first, 'Done.', 'Other.'], { request });
  const reply = await ask([{ ...user('hi'), images: [image()] }]);
  t.same(
    events.map(({ type, text }) => `${type} ${text}`),
    ['thinking Hm', 'thinking .', 'text Looking.'],
  );
  t.match(reply, { stopReason: 'tool_use', usage: { input: 40, output: 7, cache_read: 60 } });
  t.match(server.requests[0], {
    instructions: 'Be brief.',
    store: false,
    include: ['reasoning.encrypted_content'],
    reasoning: { effort: 'high', summary: 'auto' },
    prompt_cache_key: 'session',
    tools: [{ type: 'function', name: 'a', strict: false }],
    input: [{ content: [{ image_url: /^data:image\/png/ }, { text: 'hi' }] }],
  });
  const history = [user('hi'), ...answered(reply)];
  await ask(history);
  t.same(typesIn(server.requests[1]), ['message', 'reasoning', 'message', 'function_call', 'function_call_output']);
  t.match(server.requests[1].input, { 1: { encrypted_content: /^sealed/ }, 2: { phase: 'commentary' } });
  await clientOf({ ...RESPONSES, id: 'gpt-4.1', baseUrl: server.url }).ask(history);
  t.same(typesIn(server.requests[2]), ['message', 'message', 'function_call', 'function_call_output']);
});

t.test('reasoning that led to nothing, or cannot be found again, stays out', async (t) => {
  const plain = event('output_item.done', { output_index: 0, item: { type: 'reasoning', id: 'rs_1', summary: [] } });
  const text = event('output_text.delta', { output_index: 1, delta: 'Hi.' });
  const { server, ask } = await connect(t, [[think('Hm.'), stop('max_tokens')], [plain, text, ...completed()], 'ok']);
  const [first, second] = [await ask(), await ask()];
  t.equal(first.stopReason, 'max_tokens');
  await ask([user('hi'), ...answered(first), user('on'), ...answered(second), user('more')]);
  t.same(typesIn(server.requests[2]), ['message', 'message', 'message']);
});

t.test('items are matched by place, else by id, and finished items decide', async (t) => {
  const item = (id, text) => ({ type: 'message', id, content: [{ type: 'output_text', text }] });
  const spoken = (name, places) => [
    event('output_item.added', { ...places[0], item: item(name, '') }),
    event('output_text.delta', { ...places[1], delta: name }),
    event('output_item.done', { ...places[2], item: item(name, name) }),
  ];
  const changingIds = spoken(
    'one',
    [0, 1, 2].map((n) => ({ output_index: 0, item_id: `id${n}` })),
  );
  const noIndex = ['one', 'two'].flatMap((name) => spoken(name, [{}, { item_id: name }, {}]));
  const foreign = event('output_item.done', { output_index: 5, item: { type: 'web_search_call' } });
  const { ask, events } = await connect(t, [
    [event('novelty'), foreign, ...changingIds, ...completed()],
    [...noIndex, ...completed()],
    completed({ output: [item('m', 'late')] }),
  ]);
  for (const texts of [['one'], ['one', 'two'], ['late']]) {
    const { content } = await ask();
    t.same(
      [content, events.splice(0)].map((parts) => parts.map(({ text }) => text)),
      [texts, texts],
    );
  }
});

t.test('no half call runs, and no stream passes without its end', async (t) => {
  const half = halfCall('a', '{"command":"echo hal');
  const { server, ask } = await connect(t, [[call('a', { n: 1 }), half, stop('max_tokens')], badCall('a', '{"n":1,}')]);
  t.match(callsOf(await ask()), { length: 1, 0: { input: { n: 1 } } });
  t.match(callsOf(await ask()), [{ malformed: /not valid JSON/ }]);
  const failed = (code) => event('failed', { response: { error: { code, message: 'Its words.' } } });
  for (const [ending, kind, message] of [
    [cut(), 'transient', /lost mid-reply/],
    [endEarly(), 'transient', /lost mid-reply/],
    [
      event('output_text.delta', { delta: 7 }),
      'transient',
      /^The provider lab at \S+ sent a reply that cannot be read/,
    ],
    [failed('server_error'), 'transient', /Its words/],
    [failed('context_length_exceeded'), 'too_long', /Its words/],
    [streamError('insufficient_quota', 'Its words.'), 'no_funds', /Its words/],
  ]) {
    server.add([call('a', { n: 1 }), ending]);
    await t.rejects(ask(), { kind, message });
  }
  server.add([event('refusal.delta', { output_index: 0, delta: 'No.' }), ...completed()]);
  t.has(await ask(), { stopReason: 'refusal', explanation: 'No.' });
});

t.test('what the endpoint refuses is given up, and nothing else', async (t) => {
  const { server, ask } = await connect(
    t,
    [
      fail(400, 'Your organization must be verified to generate reasoning summaries.'),
      [think('Hm.'), call('a')],
      fail(400, 'The encrypted content for item rs_1 could not be verified.'),
      'ok',
    ],
    { request: { reasoning: 'high' } },
  );
  t.has(await ask([user('hi'), ...answered(await ask())]), { voidsThoughts: true });
  t.same(server.requests[3].reasoning, { effort: 'high' });
  t.same(typesIn(server.requests[3]), ['message', 'function_call', 'function_call_output']);
});

t.test('where the API was only assumed, a server without it gets chat completions', async (t) => {
  const chunks = fail(200, 'data: {"choices":[]}\n\n', { 'content-type': 'text/event-stream' });
  const ofGateways = [fail(403, 'Missing Authentication Token'), fail(500, 'not implemented'), fail(400, 'No route')];
  for (const refusal of [fail(404, 'Not Found'), fail(400, "'messages' is required"), chunks, ...ofGateways]) {
    const { server, ask } = await connect(t, [refusal, 'a', 'b'], { isApiAssumed: true });
    await ask();
    await ask();
    t.same(
      server.requests.map(({ url }) => url),
      ['/v1/responses', '/v1/chat/completions', '/v1/chat/completions'],
    );
  }
  await t.rejects((await connect(t, [fail(404, 'Not Found')])).ask(), /no model API/);
  await t.rejects((await connect(t, [fail(404, 'No such model')], { isApiAssumed: true })).ask(), /has no model/);
});

t.test("Azure gets its own header, and the address's query", async (t) => {
  const server = await steps.startModel(t, ['ok']);
  await clientOf({ ...RESPONSES, dialect: 'azure-foundry', baseUrl: `${server.url}/v1/?api-version=preview` }).ask();
  const [{ url, headers }] = server.requests;
  t.strictSame([url, headers['api-key'], headers.authorization], ['/v1/responses?api-version=preview', KEY, undefined]);
});

t.test(
  "a call that ends as the provider's own item is passed over, and an unclosed one keeps its arguments",
  async (t) => {
    const opened = (fields) =>
      event('output_item.added', {
        output_index: 0,
        item: { type: 'function_call', call_id: 'c', name: 'a', ...fields },
      });
    const whole = { arguments: '{"n":1}' };
    const { ask } = await connect(t, [
      [opened(whole), event('output_item.done', { output_index: 0, item: { type: 'search_results' } }), ...completed()],
      [opened(whole), ...completed()],
      [opened(), event('function_call_arguments.done', { output_index: 0, ...whole }), ...completed()],
    ]);
    const inputs = async () => callsOf(await ask()).map(({ input }) => input);
    t.strictSame([await inputs(), await inputs(), await inputs()], [[], [{ n: 1 }], [{ n: 1 }]]);
  },
);
