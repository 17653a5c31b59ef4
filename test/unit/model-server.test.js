// Every end-to-end test leans on the loopback model's strictness, so its checks are shown to fail.
import t from 'tap';
import { findFault } from '../support/model-rules.js';
import { startModel } from '../support/model-server.js';

const user = (...content) => ({ role: 'user', content });
const assistant = (...content) => ({ role: 'assistant', content });
const text = (value = 'hi') => ({ type: 'text', text: value });
const use = (id) => ({ type: 'tool_use', id, name: 'a', input: {} });
const result = (id) => ({ type: 'tool_result', tool_use_id: id, content: 'ok' });
const thought = (signature, thinking = 'hm') => ({ type: 'thinking', thinking, signature });
const request = (...messages) => ({ model: 'm', max_tokens: 1, stream: true, messages });
const hi = user(text());

t.test('invalid requests are found', async (t) => {
  const past = [{ sent: [thought('s1'), thought('s2'), use('t')], stopReason: 'tool_use' }];
  const replay = (...thoughts) => request(hi, assistant(...thoughts, use('t')), user(result('t')));
  t.equal(findFault(replay(thought('s1'), thought('s2')), past), undefined);
  for (const [body, fault] of [
    [{ ...request(hi), max_tokens: undefined }, 'max_tokens'],
    [{ ...request(hi), tools: [{ name: 'a.b', input_schema: { type: 'object' } }] }, 'tools.0.name'],
    [{ ...request(hi), tools: [{ name: 'a', input_schema: {} }] }, 'input_schema'],
    [request(assistant(text()), hi), 'first message'],
    [request(hi, assistant(text())), 'end with a user'],
    [request(user()), 'non-empty'],
    [request(user(text(' '))), 'non-whitespace'],
    [request(user(text('\ud83d'))), 'surrogate'],
    [request(user(...Array(5).fill({ ...text(), cache_control: {} }))), 'maximum of 4'],
    [request(hi, assistant(use('a')), hi), 'without a tool_result'],
    [request(hi, assistant(use('a')), user(text(), result('a'))), 'come first'],
    [request(hi, assistant(use('a')), user(result('a'), result('a'))), 'repeated'],
    [request(user(result('a'))), 'unexpected'],
    [request(hi, assistant(use('a'), use('a')), user(result('a'))), 'unique'],
    [request(hi, assistant(use('a.b')), user(result('a.b'))), 'should match'],
    [replay(thought('s1', 'altered'), thought('s2')), 'signature'],
    [replay(thought('s2'), thought('s1')), 'order'],
    [replay(thought('s2')), 'must remain'],
  ]) {
    t.match(findFault(body, past), fault, fault);
  }
});

t.test('an unscripted refusal fails the test at teardown, but a wrong key does not', async (t) => {
  for (const [key, body, status, fault] of [
    ['wrong', request(hi), 401, undefined],
    ['right', request(hi), 400, /no reply left/],
    ['right', request(user()), 400, /non-empty/],
  ]) {
    let teardown;
    const { url } = await startModel({ teardown: (action) => (teardown = action) }, [], { key: 'right' });
    const headers = { 'x-api-key': key, 'anthropic-version': '2023-06-01' };
    const response = await fetch(`${url}/v1/messages`, { method: 'POST', headers, body: JSON.stringify(body) });
    t.equal(response.status, status);
    if (fault) t.throws(teardown, fault);
    else t.doesNotThrow(teardown);
  }
});
