import t from 'tap';
import { messagesRequest } from '#lib/engine/models/anthropic/request.js';
import { factsOf } from '#lib/engine/models/catalog/catalog.js';
import { validHistory } from '#lib/engine/models/history.js';
import { user } from '../support/model-client.js';
import { findFault } from '../support/model-rules.js';

const text = (value) => ({ type: 'text', text: value });
const call = (id, name = 'a', input = {}) => ({ type: 'tool_call', id, name, input });
const assistant = (...content) => ({ role: 'assistant', content });
const result = (callId, value, isError = false) => ({ role: 'tool', callId, text: value, isError });
const mend = (messages, isPaused = false) => validHistory(messages, { keepsThought: () => true, isPaused });

function bodyOf(messages, isPaused) {
  const request = { system: 'half \ud83d', tools: [{ name: 'a', description: '\ude00', inputSchema: {} }], messages };
  return JSON.parse(
    JSON.stringify(messagesRequest(request, mend(messages, isPaused), factsOf('claude-sonnet-5-6')).body),
  );
}

function randomHistory(seed) {
  let state = seed;
  const below = (limit) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
  const pick = (...choices) => choices[below(choices.length)];
  const some = (limit, make) => Array.from({ length: below(limit) }, make);
  const words = () => pick('', ' \n', 'plain', 'trailing ', 'half \ud83d', '\ude00', '😀');
  const id = () => pick('a', 'b', 'c', 'a_1', 'a_2', '', 'x.y:1', 'x_y_1', '\ud83d');
  const block = () =>
    pick(
      text(words()),
      call(id(), pick('a', '', 'no such tool', 'n'.repeat(300)), { [words()]: [{ deep: words() }] }),
      { type: 'thinking', text: words(), signature: pick('', 'signed') },
      { type: 'redacted_thinking', data: pick('', 'sealed') },
    );
  return some(14, () => pick(user(words()), assistant(...some(5, block)), result(id(), words(), pick(true, false))));
}

t.test('any stored history becomes a valid request that keeps what was said', async (t) => {
  for (let seed = 1; seed <= 3000; seed++) {
    const messages = randomHistory(seed);
    const stored = JSON.stringify(messages);
    const body = bodyOf(messages);
    const blocks = body.messages.flatMap(({ content }) => content);
    const said = messages.flatMap((message) =>
      message.role === 'user' ? text(message.text) : (message.content ?? []),
    );
    const count = (list) => list.filter((block) => block.input || block.type + block.text === 'textplain').length;
    const fault =
      findFault(body) ||
      (count(blocks) !== count(said) && 'text or a call was lost') ||
      (JSON.stringify(messages) !== stored && 'the stored messages changed');
    if (fault) return t.fail(`seed ${seed}: ${fault}`, { messages });
  }
  t.pass('3000 histories');
});

t.test('a longer history starts with the shorter one', async (t) => {
  for (let seed = 1; seed <= 1000; seed++) {
    const sent = [...randomHistory(seed), user('now')];
    const before = JSON.stringify(mend(sent)).slice(0, -1);
    const after = JSON.stringify(mend([...sent, assistant(text('reply')), ...randomHistory(-seed)]));
    if (!after.startsWith(before)) return t.fail(`seed ${seed}`, { before, after });
  }
  t.pass('1000 histories');
});

t.test('results come first, in the order of their calls', async (t) => {
  const history = mend([
    user('go'),
    assistant(call('a'), call('b'), call('c'), call('a')),
    user('wait'),
    result('c', 'third'),
    result('a', 'first'),
    result('a', '', true),
    result('a', 'surplus'),
    result('z', 'orphan'),
    assistant({ type: 'thinking', text: 'cut short', signature: 'signed' }),
    user('hello?'),
  ]);
  t.equal(history.length, 3);
  t.same(history[2].texts, ['wait', 'hello?']);
  t.match(history[2].results, {
    length: 4,
    0: { callId: 'a', text: 'first', isError: false },
    1: { callId: 'b', text: /^Interrupted/, isError: true },
    2: { callId: 'c', text: 'third', isError: false },
    3: { callId: 'a_3', text: '(no output)', isError: true },
  });
});
