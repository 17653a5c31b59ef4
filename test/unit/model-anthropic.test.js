import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import t from 'tap';
import { contextWindowOf } from '#lib/engine/models/catalog/catalog.js';
import { answered, clientOf, connect, KEY, user } from '../support/model-client.js';
import * as steps from '../support/model-server.js';

const { badCall, call, fail, gate, halfCall, hold, pings, rawEvent, redacted, say, stop, think } = steps;
const thoughtsIn = ({ messages }) =>
  messages.flatMap(({ content }) => content).flatMap(({ thinking }) => thinking ?? []);
const SIGNATURE = 'messages.1.content.0: Invalid `signature` in `thinking` block';

t.test('a reply streams, and goes back as it came', async (t) => {
  const first = [think(['Hm', '.']), say(['é', '😀']), redacted(), think(''), call('a', { x: 1 }), call('b')];
  const { server, ask, events } = await connect(t, [first, 'Done.']);
  const reply = await ask();
  t.same(events, [
    { type: 'thinking', block: 0, text: 'Hm' },
    { type: 'thinking', block: 0, text: '.' },
    { type: 'text', block: 1, text: 'é' },
    { type: 'text', block: 1, text: '😀' },
  ]);
  t.match(reply, { stopReason: 'tool_use', content: { length: 6, 1: { text: 'é😀' }, 4: { input: { x: 1 } } } });
  t.same(reply.content[5], { type: 'tool_call', id: reply.content[5].id, name: 'b', input: {} });

  const { usage } = await ask([user('hi'), ...answered(reply)]);
  t.same(thoughtsIn(server.requests[1]), ['Hm.', '']);
  t.match(server.results(), [{ id: reply.content[4].id, text: 'ok', isError: false }, { id: reply.content[5].id }]);
  t.match(usage, { input: 3, output: 3 });
  t.ok(usage.cache_read > 0 && usage.cache_write > 0);
  const { system, messages } = server.requests[1];
  const ends = [system, ...messages.map(({ content }) => content)].map((blocks) => blocks.at(-1));
  t.same(
    ends.map((block) => 'cache_control' in block),
    [true, true, false, true],
  );
});

t.test('each model gets the thinking that it supports', async (t) => {
  const adaptive = { type: 'adaptive', display: 'summarized' };
  const budget = { type: 'enabled', budget_tokens: 10_000, display: 'summarized' };
  for (const [id, model, thinking, window] of [
    ['claude-sonnet-5-6', 'claude-sonnet-5-6', adaptive, 1_000_000],
    ['claude-fable-5', 'claude-fable-5', adaptive, 1_000_000],
    ['anthropic/claude-sonnet-4.6', 'claude-sonnet-4-6', adaptive, 1_000_000],
    ['claude-haiku-4-5-20251001', 'claude-haiku-4-5-20251001', budget, 200_000],
    ['claude-sonnet-4-20250514', 'claude-sonnet-4-20250514', budget, 200_000],
    ['local/qwen3.5', 'local/qwen3.5', undefined, 128_000],
  ]) {
    const { server, ask } = await connect(t, ['ok'], { id });
    await ask();
    t.strictSame([server.requests[0].model, server.requests[0].thinking], [model, thinking], id);
    t.equal(contextWindowOf(id), window);
  }
  const small = await connect(t, ['ok'], { id: 'claude-haiku-4-5', contextWindow: 4000 });
  await small.ask();
  t.equal(small.server.requests[0].max_tokens, 1000, 'a small window leaves room for the prompt');
});

t.test('every stop reason is mapped', async (t) => {
  const { server, ask } = await connect(t);
  for (const [providerReason, stopReason] of Object.entries({
    end_turn: 'end',
    stop_sequence: 'end',
    tool_use: 'end',
    max_tokens: 'max_tokens',
    pause_turn: 'pause',
    refusal: 'refusal',
    model_context_window_exceeded: 'context_full',
    schema_enforcement_failed: 'other',
    constructor: 'other',
  })) {
    server.add(['text', stop(providerReason)]);
    t.has(await ask(), { stopReason, providerReason });
  }
  server.add([call('a'), stop('end_turn')]);
  t.has(await ask(), { stopReason: 'tool_use' });
});

t.test('only a paused reply ends a request', async (t) => {
  const { server, ask } = await connect(t, [['So far ', stop('pause_turn')], 'the rest.', 'More.']);
  const messages = [user('hi'), ...answered(await ask())];
  await ask([...messages, ...answered(await ask(messages))]);
  t.same(server.requests[1].messages.at(-1), { role: 'assistant', content: [{ type: 'text', text: 'So far' }] });
  t.equal(server.requests[2].messages.at(-1).role, 'user');
});

t.test('damaged calls cannot run', async (t) => {
  const { server, ask } = await connect(t);
  const deep = `{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`;
  for (const json of ['{"command":"ls",', '[1]', 'null', '"ls"', '{}{}', deep]) {
    server.add(badCall('terminal', json));
    const [{ input, malformed }] = (await ask()).content;
    t.same(input, {});
    t.match(malformed, /^The arguments are/);
  }
  server.add(halfCall('terminal', '{"command":"ls"}'));
  t.match((await ask()).content, [{ malformed: 'never finished' }]);
  for (const cutOff of [halfCall('b', '{"command":"ls"}'), badCall('b', '{"command":"ls'), badCall('b', '')]) {
    server.add([call('whole'), cutOff, stop('max_tokens')]);
    t.match((await ask()).content, { length: 1, 0: { name: 'whole' } });
  }
});

t.test('what this version does not know is ignored', async (t) => {
  const delta = (index, value) => rawEvent({ type: 'content_block_delta', index, delta: value });
  const { ask } = await connect(t, [
    [
      rawEvent({ type: 'novelty' }),
      rawEvent({ type: 'content_block_start', index: 9, content_block: { type: 'server_tool_use' } }),
      delta(9, { type: 'input_json_delta', partial_json: '{' }),
      say(['a', delta(0, { type: 'citations_delta' }), 'b']),
    ],
  ]);
  t.same((await ask()).content, [{ type: 'text', text: 'ab' }]);
});

t.test('a stream left open after its end is still a reply', async (t) => {
  const { ask } = await connect(t, [['a', rawEvent({ type: 'message_stop' }), pings(60_000)]]);
  t.same((await ask()).content, [{ type: 'text', text: 'a' }]);
});

t.test('silence is a stall, and pings are not silence', async (t) => {
  const stalling = await connect(t, [hold(), [halfCall('a', '{"x'), hold()]], { stallTimeoutMs: 200 });
  const stall = { kind: 'transient', message: /sent nothing for 0.2 s\. .*agent\.stall_timeout/ };
  await t.rejects(stalling.ask(), stall, 'before the headers');
  await t.rejects(stalling.ask(), stall, 'inside a call');
  const pinging = await connect(t, [[pings(2000), 'late']], { stallTimeoutMs: 1500 });
  t.match(await pinging.ask(), { content: [{ text: 'late' }] });
});

t.test('an abort rejects with its reason, at any point', async (t) => {
  const reason = new Error('stop');
  const silent = gate();
  const { server, ask, stream } = await connect(t, [silent, [say(['a', 'b', 'c']), hold()]]);
  t.equal(await ask(undefined, AbortSignal.abort(reason)).catch((error) => error), reason);
  t.equal(server.requests.length, 0);

  const waiting = new AbortController();
  silent.reached.then(() => waiting.abort(reason));
  t.equal(await ask(undefined, waiting.signal).catch((error) => error), reason);

  const streaming = new AbortController();
  const seen = [];
  const onEvent = ({ text }) => {
    seen.push(text);
    streaming.abort(reason);
  };
  const request = { system: '', tools: [], messages: [user('hi')] };
  t.equal(await stream(request, { signal: streaming.signal, onEvent }).catch((error) => error), reason);
  t.same(seen, ['a'], 'nothing follows the abort');
});

t.test('a refused signature is repaired once and for all', async (t) => {
  const { server, ask, events } = await connect(t, [
    [think('old'), redacted(), call('a')],
    fail(400, SIGNATURE),
    [think('new'), call('a')],
    'Done.',
  ]);
  const messages = [user('hi')];
  for (let round = 0; round < 3; round++) messages.push(...answered(await ask(messages)));
  t.same(server.requests.map(thoughtsIn), [[], ['old'], [], ['new']]);
  t.match(
    events.filter(({ type }) => type === 'retry'),
    { length: 1, 0: { reason: /Invalid `signature`.*without its earlier thinking/ } },
  );
});

t.test('an endpoint that refuses every signature stops getting them', async (t) => {
  const picky = (request) => (thoughtsIn(request).length > 0 ? fail(400, SIGNATURE) : [think('t'), call('a')]);
  const { server, ask } = await connect(t, Array(7).fill(picky));
  const messages = [user('hi')];
  for (let round = 0; round < 5; round++) messages.push(...answered(await ask(messages)));
  t.equal(server.requests.length, 7);
});

t.test('a repair that does not help is not repeated', async (t) => {
  const { ask } = await connect(t, [[think('t'), call('a')], fail(400, SIGNATURE), fail(400, SIGNATURE)]);
  await t.rejects(ask([user('hi'), ...answered(await ask())]), { kind: 'rejected', message: /signature/ });
});

t.test('only the given key and address are used', async (t) => {
  const other = await steps.startModel(t);
  const variables = {
    ANTHROPIC_BASE_URL: other.url,
    ANTHROPIC_API_KEY: 'foreign',
    ANTHROPIC_AUTH_TOKEN: 'foreign',
    ANTHROPIC_CUSTOM_HEADERS: 'authorization: foreign\nx-secret: foreign',
  };
  Object.assign(process.env, variables);
  t.teardown(() => Object.keys(variables).forEach((name) => delete process.env[name]));
  const server = await steps.startModel(t, ['ok', fail(307, '', { location: `${other.url}/v1/messages` })]);
  const { ask } = clientOf({ id: 'm', apiKey: 'given-key', baseUrl: `${server.url}/v1/` });
  await ask();
  t.has(server.requests[0].headers, { authorization: 'Bearer given-key', 'x-stainless-lang': 'js' });
  t.notMatch(JSON.stringify(server.requests[0].headers), 'foreign');
  await t.rejects(ask(), { kind: 'rejected', message: /redirects to .* the key is not sent on/ });
  t.equal(other.requests.length, 0);
});

t.test('the key goes in one header, and in the other if that is refused', async (t) => {
  const { server, ask, events } = await connect(t, [fail(401, 'x-api-key header is required'), 'a', 'b']);
  await ask();
  await ask();
  t.strictSame(
    server.requests.map(({ headers }) => [headers.authorization, headers['x-api-key']]),
    [
      [`Bearer ${KEY}`, undefined],
      [undefined, KEY],
      [undefined, KEY],
    ],
  );
  t.notOk(events.some(({ type }) => type === 'retry'));
  const gateway = await connect(t, ['a'], { headers: { Authorization: 'Basic of-the-gateway' } });
  await gateway.ask();
  t.has(gateway.server.requests[0].headers, { authorization: 'Basic of-the-gateway', 'x-api-key': KEY });
});

t.test('whoever asks for no reasoning gets the least that the model has', async (t) => {
  const refusal = (type) => fail(400, `thinking.type: "${type}" is not supported for this model`);
  const replies = [refusal('disabled'), refusal('between_tools'), 'a', 'b'];
  const { server, ask } = await connect(t, replies, { request: { reasoning: 'none' } });
  await ask();
  await ask();
  t.same(
    server.requests.map(({ thinking, output_config }) => output_config?.effort ?? thinking.type),
    ['disabled', 'between_tools', 'low', 'low'],
  );
});

t.test('a refusal keeps its reason', async (t) => {
  const delta = { stop_reason: 'refusal', stop_details: { category: 'cyber', explanation: 'It looks like malware.' } };
  const { ask } = await connect(t, [[rawEvent({ type: 'message_delta', delta }), rawEvent({ type: 'message_stop' })]]);
  t.has(await ask(), { stopReason: 'refusal', explanation: 'cyber: It looks like malware.' });
});

t.test('a gateway that misses x-api-key gets it, whatever its status', async (t) => {
  for (const refusal of [fail(403, 'Forbidden'), fail(400, 'Missing x-api-key header')]) {
    const { server, ask } = await connect(t, [refusal, 'a']);
    await ask();
    t.equal(server.requests[1].headers['x-api-key'], KEY);
  }
});

t.test('a reply may be whole in its first event', async (t) => {
  const made = { id: 'toolu_1', name: 'a', input: { n: 1 } };
  const content = [{ type: 'code_execution_tool_result' }, { type: 'tool_use', ...made }];
  const opening = rawEvent({ type: 'message_start', message: { content, stop_reason: 'tool_use' } });
  const { ask } = await connect(t, [[opening, rawEvent({ type: 'message_stop' }), steps.endEarly()]]);
  const reply = await ask();
  t.same([reply.stopReason, reply.content], ['tool_use', [{ type: 'tool_call', ...made }]]);
});

t.test('a message that starts in mid-stream voids the one before, and its calls', async (t) => {
  const again = [
    { type: 'message_start', message: { id: 'msg_again' } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: 'Second.' } },
  ];
  const { ask, events } = await connect(t, [[say('First.'), call('a'), ...again.map(rawEvent)]]);
  t.same((await ask()).content, [{ type: 'text', text: 'Second.' }]);
  t.same(
    events.map(({ type, text }) => text ?? type),
    ['First.', 'revise', 'Second.'],
  );
});

t.test("another maker's thinking goes back whatever has changed before it, and to no other model", async (t) => {
  const bodies = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      bodies.push(body);
      const content = [
        { type: 'thinking', thinking: 'Hm.', signature: 'its-own' },
        { type: 'text', text: 'Hi.' },
      ];
      const events = [
        { type: 'message_start', message: { content, stop_reason: 'end_turn' } },
        { type: 'message_stop' },
      ];
      response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const history = [user('hi'), ...answered(await clientOf({ id: 'deepseek-v4', baseUrl }).ask()), user('more')];
  await clientOf({ id: 'deepseek-v4', baseUrl, request: { tools: [] } }).ask(history);
  await clientOf({ baseUrl }).ask(history);
  t.same(bodies.map(thoughtsIn), [[], ['Hm.'], []]);
});
