import { LLMock } from '@copilotkit/aimock';
import t from 'tap';
import { inspectImage } from '#lib/engine/models/images/inspect.js';
import { image, png } from '../support/images.js';
import { answered, callsOf, clientOf, connect as connectAny, KEY, user } from '../support/model-client.js';
import * as steps from '../support/model-server.js';

const { badCall, call, cut, endEarly, fail, halfCall, hold, rawEvent, startModel, stop, think } = steps;
const delta = (fields, finish_reason) => rawEvent({ choices: [{ delta: fields, finish_reason }] });
const calls = (...tool_calls) => delta({ tool_calls });
const connect = (t, replies, options) => connectAny(t, replies, { api: 'chat_completions', id: 'lab', ...options });

t.test('all three adapters hold a conversation with aimock', async (t) => {
  const mock = new LLMock({ port: 0, host: '127.0.0.1', logLevel: 'silent' });
  mock.addFixture({
    match: { predicate: ({ messages }) => messages.at(-1).role === 'tool' },
    response: { content: 'Done.' },
  });
  mock.onMessage('hi', { toolCalls: [{ name: 'a', arguments: '{"path":"é.txt"}' }] });
  mock.onMessage('why', { content: 'Because.', reasoning: 'Let me see.' });
  await mock.start();
  t.teardown(() => mock.stop());
  for (const [api, id] of [
    ['anthropic_messages', 'claude-sonnet-5-6'],
    ['chat_completions', 'deepseek-reasoner'],
    ['codex_responses', 'gpt-5.6'],
  ]) {
    const { ask } = clientOf({ api, id, baseUrl: mock.url });
    const first = await ask();
    t.match(
      [first, callsOf(first)],
      [{ model: id, stopReason: 'tool_use' }, [{ name: 'a', input: { path: 'é.txt' } }]],
    );
    const second = await ask([user('hi'), ...answered(first)]);
    t.same([second.stopReason, second.content.at(-1).text], ['end', 'Done.']);
    t.match((await ask([user('why')])).content, [{ type: 'thinking', text: 'Let me see.' }, { text: 'Because.' }]);
  }
});

t.test('reasoning goes back in the field that it came in, and only to its own model', async (t) => {
  const { server, ask } = await connect(t, [
    [think('Hm.'), 'Look.', call('a')],
    [delta({ reasoning: 'So.' }), 'x'],
    'y',
    'z',
    'w',
  ]);
  const first = await ask();
  t.same(first.usage, { input: 40, output: 7, cache_read: 60, cache_write: 0 });
  const second = await ask([user('hi'), ...answered(first)]);
  const history = [user('hi'), ...answered(first), ...answered(second), user('more')];
  await ask(history);
  t.match(server.requests[2].messages, { 2: { reasoning_content: 'Hm.' }, 4: { reasoning: 'So.' } });
  for (const api of ['chat_completions', 'anthropic_messages']) {
    await clientOf({ api, id: 'other', baseUrl: server.url }).ask(history);
    t.notMatch(JSON.stringify(server.requests.at(-1)), /Hm\.|So\./);
  }
});

t.test('OpenRouter: signed details are replayed whole, Claude is cached, and the cost is kept', async (t) => {
  const piece = (fields) =>
    delta({ reasoning: fields.text, reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
  const usage = {
    prompt_tokens: 10,
    completion_tokens: 2,
    cost: 0.5,
    prompt_tokens_details: { cache_write_tokens: 9 },
  };
  const reply = [
    piece({ text: 'a' }),
    piece({ text: 'b' }),
    piece({ signature: 's' }),
    call('a'),
    delta({}, 'tool_calls'),
  ];
  const options = { dialect: 'openrouter', apiModel: 'anthropic/claude-opus-5.5' };
  const { server, ask } = await connect(t, [[...reply, rawEvent({ usage }), endEarly()], 'ok'], options);
  const first = await ask();
  t.same(first.usage, { input: 1, output: 2, cache_read: 0, cache_write: 9, cost: 0.5 });
  await ask([user('hi'), ...answered(first)]);
  const { messages } = server.requests[1];
  t.same(messages[2].reasoning_details, [{ type: 'reasoning.text', index: 0, text: 'ab', signature: 's' }]);
  t.same(
    messages.map(({ content }) => Boolean(content?.[0].cache_control)),
    [true, true, false, true],
  );
});

t.test('calls are told apart without ids or indexes', async (t) => {
  const piece = (name, json, more) => ({ function: { name, arguments: json }, ...more });
  const zero = { index: 0 };
  const scripts = [
    [calls(piece('a', '{"n":1}'), piece('a', '{"n":2}'))],
    [calls(piece('a', '')), calls(piece(null, '{"n":1}')), calls(piece('a', '')), calls(piece(null, '{"n":2}'))],
    [calls(piece('a', '{"n":1}', { ...zero, id: 'x' })), calls(piece('a', '{"n":2}', { ...zero, id: 'x' }))],
    [calls(piece('a', '{"n"', zero)), calls(piece('a', { n: 2 }, { index: 1 })), calls(piece('a', ':1}', zero))],
  ];
  const { ask } = await connect(
    t,
    scripts.flatMap((script) => [script, 'ok']),
  );
  for (const _ of scripts) {
    const reply = await ask();
    t.same(
      callsOf(reply).map(({ input }) => input),
      [{ n: 1 }, { n: 2 }],
    );
    t.equal(reply.stopReason, 'tool_use');
    await ask([user('hi'), ...answered(reply)]);
  }
});

t.test('no half or malformed call can run', async (t) => {
  const half = halfCall('a', '{"command":"echo hal');
  const { ask, server } = await connect(t, [[call('a', { n: 1 }), half, stop('max_tokens')], badCall('a', '{"n":1,}')]);
  t.strictSame(
    callsOf(await ask()).map(({ input }) => input),
    [{ n: 1 }],
  );
  t.match(callsOf(await ask()), [{ malformed: /not valid JSON/ }]);
  for (const ending of [
    cut(),
    endEarly(),
    rawEvent({ choices: 7 }),
    rawEvent({ error: { code: 502, message: 'down' } }),
  ]) {
    server.add([call('a', { n: 1 }), ending]);
    await t.rejects(ask(), { kind: 'transient' });
  }
  const silent = await connect(t, [[half, hold()]], { stallTimeoutMs: 400 });
  await t.rejects(silent.ask(), /sent nothing/);
});

t.test('refusals are one line of the right kind', async (t) => {
  const json = { 'content-type': 'application/json' };
  const elsewhere = await startModel(t);
  const { ask, server } = await connect(t, []);
  for (const [reply, kind, message] of [
    [fail(400, "This model's maximum context length is 8192 tokens"), 'too_long', /too long for lab/],
    [fail(500, 'the request exceeds the available context size'), 'too_long', /too long/],
    [fail(400, '{"object":"error","message":"bad\\nthing"}', json), 'rejected', /bad thing/],
    [fail(400, '[{"error":{"message":"API key not valid"}}]', json), 'auth', /refused the API key/],
    [fail(401, `wrong: ${KEY}`), 'auth', /wrong: \[redacted\]/],
    [fail(429), 'transient', /rate limit/],
    [fail(200, '<html>', { 'content-type': 'text/html' }), 'rejected', /a web page/],
    [fail(307, '', { location: `${elsewhere.url}/v1/chat/completions` }), 'rejected', /redirects/],
  ]) {
    server.add(reply);
    await t.rejects(ask(), { kind, message });
  }
  t.same(elsewhere.requests, []);
});

t.test("a keyless server gets nothing from OpenAI's variables", async (t) => {
  Object.assign(process.env, { OPENAI_API_KEY: 'leak', OPENAI_ORG_ID: 'leak', OPENAI_CUSTOM_HEADERS: 'x-other: leak' });
  const { ask, server } = await connect(t, ['ok'], {
    apiKey: undefined,
    headers: { 'X-Lab': '1' },
    extraBody: { top_k: 3 },
  });
  await ask();
  t.notMatch(JSON.stringify(server.requests[0].headers), /leak|authorization/);
  t.match(server.requests[0], { top_k: 3, headers: { 'x-lab': '1' } });
});

t.test('an image never makes requests fail for good', async (t) => {
  const count = (request) => JSON.stringify(request).split('"type":"image_url"').length - 1;
  const { ask, server, events } = await connect(t, ['a', fail(500, 'image input is not supported'), 'b', 'c']);
  const images = [
    image(png(9000)),
    image(Buffer.from('text')),
    ...Array.from({ length: 21 }, () => image(png(), 'image/gif')),
  ];
  await ask([{ ...user('see'), images }]);
  t.equal(count(server.requests[0]), 20);
  t.match(JSON.stringify(server.requests[0]), /data:image\/png.*is 9000×1.*not a PNG.*made room/);
  const history = [{ ...user('see'), images: [image()] }];
  await ask(history);
  await ask(history);
  t.same(server.requests.slice(1).map(count), [1, 0, 0]);
  t.match(server.requests[3].messages[1].content, /cannot be shown to this model/);
  t.equal(events.filter(({ type }) => type === 'retry').length, 1);
});

t.test('images are measured from their bytes', async (t) => {
  const hex = (text) => inspectImage(Buffer.from(text.replaceAll(' ', ''), 'hex'));
  const size = { width: 3, height: 2 };
  t.match(hex('ffd8 ffe0 0004 0000 ffc2 0011 08 0002 0003'), { ...size, image: { mime: 'image/jpeg' } });
  t.match(hex('474946383961 0300 0200'), size);
  t.match(hex('52494646 00000000 57454250 56503858 0a000000 00000000 020000 010000'), size);
  t.match(hex('52494646 00000000 57454250 5650384c 05000000 2f 02400000'), size);
  t.match(hex('ffd8ffe000'), { problem: /damaged/ });
  t.match(inspectImage(png().subarray(0, 40)), { problem: /cut short/ });
  t.match(inspectImage(Buffer.concat([png(), Buffer.alloc(4e6)])), { problem: /over 3.75 MB/ });
});
