// What open models and the servers that run them do differently in chat completions.
import t from 'tap';
import { withTypedEnums } from '#lib/engine/models/tool-calls/schema.js';
import { answered, callsOf, connect as connectAny, user } from '../support/model-client.js';
import { call, endEarly, fail, halfCall, rawEvent, say, stop } from '../support/model-server.js';

const connect = (t, replies, options) => connectAny(t, replies, { api: 'chat_completions', id: 'lab', ...options });
const delta = (fields) => rawEvent({ choices: [{ delta: fields }] });
const done = () => [rawEvent({ type: 'message_stop' }), endEarly()];
const partsOf = ({ content }) => content.map(({ type, text, name }) => `${type}: ${text ?? name}`);

/** What is left on the screen. */
function shown(events, kind) {
  const standing = events.splice(0).reduce((kept, event) => (event.type === 'revise' ? [] : [...kept, event]), []);
  return standing.flatMap(({ type, text }) => (type === kind ? text : [])).join('');
}

t.test('content may come in parts', async (t) => {
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: 'Six sevens.' }] };
  const parts = [
    [thinking],
    [{ type: 'text', text: 'Forty' }, { type: 'reference' }],
    [{ type: 'text', text: '-two' }],
  ];
  const { ask } = await connect(t, [parts.map((content) => delta({ content }))]);
  t.same(partsOf(await ask()), ['thinking: Six sevens.', 'text: Forty-two']);
});

t.test('a leading think tag is reasoning, wherever the stream is cut', async (t) => {
  const { server, ask, events } = await connect(t);
  for (const [written, ...expected] of [
    ['<think>a < b</think>\n\n42', 'thinking: a < b', 'text: 42'],
    ['\n[THINK]Hm.[/THINK]<think> is a tag', 'thinking: Hm.', 'text: <think> is a tag'],
    ['Use <think>so</think>.', 'text: Use <think>so</think>.'],
    ['<think> opens a thought.', 'text: <think> opens a thought.'],
    ['<thin', 'text: <thin'],
  ]) {
    const cuts = Array.from(written, (_, at) => [written.slice(0, at), written.slice(at)]);
    for (const pieces of [...cuts, written.split('')]) {
      server.add(say(pieces));
      const read = partsOf(await ask());
      t.same([read, `text: ${shown(events, 'text')}`], [expected, expected.at(-1)], pieces.join('|'));
    }
  }
  server.add(['<think>On and on', stop('max_tokens')]);
  t.same(partsOf(await ask()), ['thinking: On and on']);
});

t.test('[DONE] ends a reply that has no finish reason, unless a call is half written', async (t) => {
  const { server, ask } = await connect(t, [
    ['Hi.', ...done()],
    [call('a', { n: 1 }), ...done()],
  ]);
  t.match(await ask(), { stopReason: 'end', content: [{ text: 'Hi.' }] });
  t.match(await ask(), { stopReason: 'tool_use', content: [{ input: { n: 1 } }] });
  for (const reply of [[halfCall('a', '{"n":'), ...done()], done(), ['Hi.', endEarly()]]) {
    server.add(reply);
    await t.rejects(ask(), { kind: 'transient', message: /lost mid-reply/ });
  }
});

t.test('reasoning that only the total counts is output', async (t) => {
  const usage = { prompt_tokens: 12, completion_tokens: 1, total_tokens: 303 };
  const { ask } = await connect(t, [['Hi.', rawEvent({ choices: [], usage }), ...done()]]);
  t.same((await ask()).usage, { input: 12, output: 291, cache_read: 0, cache_write: 0 });
});

t.test('a call written as text is made, asked for again, or left as the words that it is', async (t) => {
  const { server, ask, events } = await connect(t);
  const json = '{"name": "a", "arguments": {"path": "a.txt"}}';
  for (const [written, count, said] of [
    [`<tool_call>${json}</tool_call>`, 1, ''],
    [`Reading.\n<tool_call>\n${json}\n</tool_call>\n<tool_call>${json}</tool_call>`, 2, 'Reading.'],
    [`[TOOL_CALLS][${json}]`, 1, ''],
    [`<|python_tag|>${json.replace('arguments', 'parameters')}`, 1, ''],
    [`\`\`\`json\n${json}\n\`\`\``, 1, ''],
    [json, 1, ''],
  ]) {
    server.add(written);
    const reply = await ask();
    t.match(reply, { stopReason: 'tool_use' }, written);
    t.same(
      callsOf(reply).map(({ name, input }) => [name, input]),
      Array.from({ length: count }, () => ['a', { path: 'a.txt' }]),
    );
    t.equal(shown(events, 'text'), said);
  }
  for (const [written, stopReason] of [
    ['<tool_call>\n<function=a>\n<parameter=path>a.txt</parameter>\n</function>\n</tool_call>', 'bad_call'],
    ['<function=a>{"path": "a.txt"}</function>', 'bad_call'],
    ['[TOOL_CALLS]a[ARGS]{"path": "a.txt"}', 'bad_call'],
    ['<｜tool▁calls▁begin｜>a{}<｜tool▁calls▁end｜>', 'bad_call'],
    ['<tool_call>{"name": "a", "arguments": {</tool_call>', 'bad_call'],
    ['[a(path="a.txt")]', 'bad_call'],
    [`Such a model writes:\n\`\`\`\n<tool_call>${json}</tool_call>\n\`\`\``, 'end'],
    [`It writes <tool_call>${json}</tool_call> and waits.`, 'end'],
    ['{"name": "Ada", "arguments": {}}', 'end'],
  ]) {
    server.add(written);
    const reply = await ask();
    t.same([reply.stopReason, partsOf(reply)], [stopReason, [`text: ${written}`]], written);
  }
});

t.test('Kimi gets reasoning_content on every reply of its own, and so does whoever asks', async (t) => {
  const missing = fail(400, 'thinking is enabled but reasoning_content is missing in assistant tool call message');
  for (const [options, refusals] of [
    [{ id: 'kimi-k3' }, []],
    [{ dialect: 'kimi-coding' }, []],
    [{}, [missing]],
  ]) {
    const { server, ask } = await connect(t, [call('a'), ...refusals, 'ok'], options);
    await ask([user('hi'), ...answered(await ask())]);
    t.equal(server.requests.at(-1).messages[2].reasoning_content, '');
  }
});

t.test('a model that takes tools only without reasoning gets that', async (t) => {
  const refusal = fail(
    400,
    'Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions.',
  );
  const { server, ask } = await connect(t, [refusal, 'a', 'b'], { id: 'gpt-5.6' });
  await ask();
  await ask();
  t.strictSame(
    server.requests.map((request) => request.reasoning_effort),
    [undefined, 'none', 'none'],
  );
});

t.test('every enum gets the type of its values', async (t) => {
  const properties = {
    enum: { items: { enum: ['a'] } },
    size: { anyOf: [{ enum: [1, 2.5] }, { const: 3 }], default: { enum: [true] } },
    mixed: { enum: ['a', null], description: 'Either.' },
    typed: { type: 'number', enum: [1] },
  };
  t.strictSame(withTypedEnums({ properties }).properties, {
    enum: { items: { enum: ['a'], type: 'string' } },
    size: {
      anyOf: [
        { enum: [1, 2.5], type: 'number' },
        { const: 3, type: 'integer' },
      ],
      default: { enum: [true] },
    },
    mixed: {
      description: 'Either.',
      anyOf: [
        { type: 'string', enum: ['a'] },
        { type: 'null', enum: [null] },
      ],
    },
    typed: properties.typed,
  });
});

t.test("Groq's usage and Perplexity's cost are read from their own places", async (t) => {
  const usage = { prompt_tokens: 12, completion_tokens: 3 };
  const endings = [{ x_groq: { usage } }, { usage: { ...usage, cost: { request_cost: 0.25, total_cost: 0.5 } } }];
  const { ask } = await connect(
    t,
    endings.map((ending) => ['Hi.', rawEvent(ending), ...done()]),
  );
  t.has((await ask()).usage, { input: 12, output: 3 });
  t.equal((await ask()).usage.cost, 0.5);
});

t.test('arguments may be null, or come in the order of their calls with nothing else to tell', async (t) => {
  const pieces = (...functions) => delta({ tool_calls: functions.map((one) => ({ function: one })) });
  const { ask } = await connect(t, [
    [pieces({ name: 'a', arguments: 'null' }), stop('tool_use')],
    [pieces({ name: 'a' }, { name: 'b' }), pieces({ arguments: '{"n":1}' }, { arguments: '{"n":2}' }), ...done()],
  ]);
  const read = async () => callsOf(await ask()).map(({ name, input, malformed }) => [name, malformed ?? input]);
  t.strictSame(await read(), [['a', {}]]);
  t.strictSame(await read(), [
    ['a', { n: 1 }],
    ['b', { n: 2 }],
  ]);
});
