import t from 'tap';
import { PlainLoop } from '#lib/tui/plain/loop.js';
import { rebind } from '#lib/tui/input/rebind.js';
import { initialState } from '#lib/tui/state/state.js';
import { approval, snapshot } from '../support/screen-state.js';

let now = 0;
process.uptime = () => now / 1000;

function open(t, ...prompts) {
  const effects = [];
  const loop = new PlainLoop(initialState({ columns: 80, rows: 24 }, '/home/me', 'input'), {
    write: (text) => (plain.output += text),
    observe() {},
    perform: (effect) => effects.push(effect),
  });
  t.teardown(() => loop.stop());
  const plain = {
    output: '',
    send: (event) => (loop.post(event), plain),
    emit: (type, payload) => plain.send({ type: 'event', event: { type, payload, session_id: 's1' } }),
    rest: () => ((now += 500), plain),
    press: (name) => plain.send({ type: 'key', name }),
    type: (text) => (loop.dispatch(Array.from(text, (one) => ({ type: 'text', text: one }))), plain),
    line: (text) => plain.rest().type(text).press('Enter'),
    answers: () => effects.filter(({ type }) => type.startsWith('answer_')),
    sent: () => effects.filter(({ type }) => type === 'submit').map(({ text }) => text),
  };
  return plain.send(snapshot({ prompts }));
}

const question = (kind, more) => ({ kind, prompt_id: 'q', title: 'Title', question: 'Which?', ...more });

t.test('typing never answers a request', async (t) => {
  const ways = {
    'too early': (plain) => plain.type('y').rest().press('Enter'),
    'a sentence': (plain) => plain.line('yes please'),
    pasted: (plain) => plain.rest().send({ type: 'paste', text: 'y\n' }).rest().press('Enter'),
    'Enter alone': (plain) => plain.line(''),
    'in a run of lines': (plain) => plain.line('one').type('y').press('Enter'),
    'a rule that was not offered': (plain) => plain.line('a').line('s'),
  };
  for (const [name, act] of Object.entries(ways)) t.same(act(open(t, approval('A'))).answers(), [], name);
  t.same(open(t).type('y').emit('approval.request', approval('A')).rest().press('Enter').answers(), [], 'begun before');
  const replaced = open(t, approval('A'), approval('B')).rest().type('y').emit('approval.settled', { prompt_id: 'A' });
  t.same(replaced.rest().press('Enter').answers(), [], 'meant for another');
  const twice = open(t, approval('A'), approval('B')).line('y').type('y').press('Enter');
  t.same(
    twice.answers().map(({ promptId }) => promptId),
    ['A'],
  );
  t.same(open(t, approval('A')).line('yes please').sent(), ['yes please']);
});

t.test('every answer can be given', async (t) => {
  const rules = { choices: ['once', 'session', 'always', 'deny'], rules: ['terminal(touch *)'] };
  const edit = { action: 'write', hunks: 2, diff: '@@ -1 +1 @@\n-a\n+b\n@@ -9 +9 @@\n-c\n+d\n' };
  const choices = ['red', 'green', 'blue'];
  const second = { tool_id: 'b', reply_calls: ['a', 'b', 'c'] };
  for (const [prompt, lines, expected, shown] of [
    [approval('A', { command: 'a\n\x1b[2Jb' }), ['y'], { choice: 'once' }, '  a\n  <U+001B>[2Jb\n'],
    [approval('A'), ['no'], { choice: 'deny' }, 'n to deny'],
    [approval('A', { destructive: true }), ['y', 'n'], { choice: 'deny' }, 'yes in full'],
    [approval('A', { destructive: true }), ['yes'], { choice: 'once' }, 'destructive'],
    [approval('A', rules), ['s', 'y'], { choice: 'session' }, '  terminal(touch *)'],
    [approval('A', rules), ['a', 'y'], { choice: 'always' }, 'from now on'],
    [approval('A'), ['r', 'not now'], { choice: 'deny', reason: 'not now' }, 'the reason'],
    [approval('A', second), ['d', 'stop'], { choice: 'deny', reason: 'stop', rest: true }, 'call 2 of 3'],
    [approval('A', second), ['D', 'n'], { choice: 'deny', reason: undefined, rest: true }, 'deny all 2'],
    [approval('A'), ['d', 'n'], { choice: 'deny', rest: undefined }, 'still waits'],
    [approval('A'), ['e', 'ls'], { type: 'answer_with_edit', command: 'ls' }, 'instead'],
    [approval('A', edit), ['h', '3', '2'], { choice: 'once', hunks: [1] }, 'Hunk 2 of 2:\n  @@ -9 +9 @@\n  -c\n  +d'],
    [question('confirm'), ['y'], { answer: 'yes' }, 'Which?'],
    [question('clarify', { choices }), ['1 2', '4', '2'], { answer: 'green' }, '  3. blue'],
    [question('clarify', { choices, multi_select: true }), ['3, 1'], { answer: 'red\nblue' }, 'or more'],
    [question('clarify'), ['o', 'mauve'], { answer: 'mauve' }, 'own words'],
  ]) {
    const plain = open(t, prompt);
    for (const line of lines) plain.line(line);
    t.has(plain.answers(), { length: 1, 0: expected }, lines.join(', '));
    t.match(plain.output, shown);
  }
});

t.test('what was denied with the rest is not asked, unless that answer is refused', async (t) => {
  const requests = ['a', 'b'].map((id) => approval(id, { tool_id: id, reply_calls: ['a', 'b'] }));
  const plain = open(t, ...requests)
    .line('d')
    .line('stop');
  t.notMatch(plain.output, 'touch b');
  plain.emit('approval.settled', { prompt_id: 'a' }).send({ type: 'answer_refused', promptId: 'a', message: 'Late.' });
  t.match(plain.output, 'touch b');
});

t.test('a request gives its grave reasons first, each with its line, and no filler', async (t) => {
  const reasons = [{ text: 'Uses the network.' }, { text: 'Deletes files.', grave: true, span: [8, 15] }];
  const { output } = open(t, approval('A', { command: 'mkdir a\nrm -r b', description: 'Changes files.', reasons }));
  t.match(output, 'Warning: Line 2: Deletes files. (rm -r b)\nWhy: Uses the network.\n  mkdir a');
  t.notMatch(output, 'Changes files');
});

t.test('a secret is not echoed, and leaves the line alone', async (t) => {
  const plain = open(t).type('half').emit('clarify.request', question('secret')).type(' done').line('hunter2');
  t.match(plain.answers(), [{ answer: 'hunter2' }]);
  t.notMatch(plain.output, 'hunter2');
  t.same(plain.press('Enter').sent(), ['half done']);
});

t.test('only an API key has the demo beside it, and the words name the keys in force', async (t) => {
  t.teardown(() => rebind());
  t.equal(rebind({ anywhere: { interrupt: 'F2' }, secret: { demo: 'F3' } }), undefined);
  t.match(open(t, { ...question('secret'), topic: 'api_key' }).output, 'F2 skips it. F3 tries the demo.');
  const plain = open(t, question('secret'));
  t.notMatch(plain.output, 'demo');
  t.match(plain.press('Enter').answers(), [{ answer: '' }]);
  t.match(open(t, approval('A')).line('r').output, 'F2 goes back.');
});

t.test('a reply comes in whole lines, once', async (t) => {
  const plain = open(t).emit('message.start', { id: 'u', input_id: 'other', text: 'hi' });
  for (const text of ['On', 'e\nTw', 'o\x1b[2J\nThr', 'ee']) plain.emit('message.delta', { id: 'm', text });
  t.notMatch(plain.output, 'Thr');
  t.match(plain.emit('message.complete', {}).output, /You: hi\nHermes: One\n {2}Two\n {2}Three\nReady.\n> $/);
});
