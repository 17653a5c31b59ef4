import t from 'tap';
import { farewell } from '#lib/tui/farewell.js';
import { nextTickAt } from '#lib/tui/reduce.js';
import { approval, SimulatedScreen, snapshot } from '../support/screen-state.js';

const KEY_QUESTION = { kind: 'secret', prompt_id: 'K', topic: 'api_key', title: 'API key', question: 'Paste it.' };

t.test('the composer moves and deletes by grapheme', async (t) => {
  const screen = new SimulatedScreen().type('a👨‍👩‍👧e\u0301🇫🇷🇩🇪你');
  t.equal(screen.frame.panes.composer.caret.column, 2 + 10);
  t.equal(screen.press('Left', 'Backspace').draft, 'a👨‍👩‍👧e\u0301🇫🇷你');
  t.equal(screen.press('Home', 'Right', 'Delete', 'Right').type('!').draft, 'ae\u0301!🇫🇷你');
});

t.test('readline keys', async (t) => {
  const screen = new SimulatedScreen().type('one two').press('Shift+Enter').type('three four');
  t.equal(screen.press('Ctrl+W').draft, 'one two\nthree ');
  t.equal(screen.press('Up', 'Ctrl+A', 'Ctrl+Y').draft, 'fourone two\nthree ');
  t.equal(screen.press('Alt+F', 'Ctrl+K', 'Ctrl+K').draft, 'fouronethree ');
  t.equal(screen.press('Ctrl+U', 'Ctrl+D').draft, 'hree ');
  t.same(screen.effects, []);
});

t.test('Ctrl+C stops, clears or explains, and never quits', async (t) => {
  const screen = new SimulatedScreen({ running: true }).type('keep').press('Ctrl+C').emit('message.complete', {});
  for (let n = 0; n < 30; n++) screen.wait(100).press('Ctrl+C');
  t.equal(screen.draft, 'keep', 'hammering past the end of the turn keeps the draft');
  t.equal(screen.wait(1000).press('Ctrl+C').draft, '');
  t.match(screen.press('Ctrl+C').state.hint, 'Ctrl+D');
  t.equal(screen.press('Ctrl+Y').draft, 'keep');
  t.same(screen.effects, [{ type: 'interrupt' }]);
});

t.test('a message shows once at every stage', async (t) => {
  const screen = new SimulatedScreen().type('hi').press('Enter');
  const input = { input_id: screen.effects[0].inputId, text: 'hi' };
  t.same(screen.rows('chat'), ['› hi', '  sending']);
  t.equal(screen.press('Esc').effectsOf('interrupt').length, 1, 'it can be stopped before it is acknowledged');
  screen.emit('session.info', snapshot({ pending: [input] }).snapshot);
  t.same(screen.rows('chat'), ['› hi', '  queued']);
  t.same(screen.emit('message.start', { ...input, id: 'm' }).rows('chat'), ['› hi']);
});

t.test('what was not sent returns before the draft, once', async (t) => {
  const screen = new SimulatedScreen().type('first').press('Enter').type('later');
  const { inputId } = screen.effects[0];
  t.equal(farewell(screen.state, true), 'Not sent:\nfirst\nNot sent:\nlater\n');
  screen.send({ type: 'submit_refused', inputId, message: 'The disk is full.' }).type('!');
  t.same([screen.draft, screen.rows('chat')], ['first\nlater!', ['✗ The disk is full.']]);
  const unsent = [{ input_id: 'old', text: 'older' }];
  screen.emit('prompt.returned', { inputs: unsent }).send(snapshot({ unsent }));
  t.equal(screen.draft, 'older\nfirst\nlater!');
});

t.test('a refusal shows below a queue that fills the chat', async (t) => {
  const pending = Array.from({ length: 100 }, (_, n) => ({ admission_id: `a${n}`, input_id: `i${n}`, text: 'x' }));
  const screen = new SimulatedScreen({ running: true, pending }).type('more').press('Enter');
  screen.send({ type: 'submit_refused', inputId: screen.effects[0].inputId, message: 'The queue is full.' });
  t.match(JSON.stringify(screen.frame.panes.composer), 'The queue is full.');
});

t.test('commands', async (t) => {
  const effectOf = (line) => new SimulatedScreen().paste(line).press('Enter').effects.at(-1);
  for (const line of ['/new', '/new now', '/reset --yes', '/new -y']) t.equal(effectOf(line).title, undefined, line);
  t.match(effectOf('/new -y nowhere now'), { type: 'new_session', title: 'nowhere now' });
  t.same(effectOf('/exit'), { type: 'quit' });
  t.equal(effectOf('/etc/hosts is wrong').type, 'submit');
  t.equal(new SimulatedScreen().paste('/quit\nand more').press('Enter').draft, '/quit\nand more');
});

t.test('under a draft, a long report shows from its start; a short one leaves the chat following', async (t) => {
  const report = (line) =>
    new SimulatedScreen().type('x').send({ type: 'command_output', line, output: '/new  Start afresh' });
  t.same(report('/help').rows('chat').slice(0, 3), ['› /help', '', '  /new  Start afresh']);
  t.equal(report('/help new').state.anchors.chat, undefined);
});

t.test('a lost engine closes its prompts, and the notice outlives the next snapshot', async (t) => {
  const screen = new SimulatedScreen({ running: true, prompts: [approval('A')] }).type('keep');
  t.equal(screen.send({ type: 'engine_lost' }).frame.panes.popup, undefined);
  t.match(screen.send(snapshot()).rows('chat')[0], 'The engine stopped');
  t.equal(screen.draft, 'keep');
});

t.test('the key field waits for a sentence under way, but takes a paste', async (t) => {
  const screen = new SimulatedScreen().type('half a').emit('clarify.request', KEY_QUESTION).type(' sentence', 100);
  screen.paste('the-secret\n');
  t.notMatch(JSON.stringify(screen.frame) + farewell(screen.state, true), 'the-secret');
  t.same([screen.press('Enter').effects[0].answer, screen.draft], ['the-secret', 'half a sentence']);
});

t.test("a skill's secret offers no demo, and may be left empty", async (t) => {
  const open = (question) => new SimulatedScreen({ running: true, prompts: [question] });
  const pin = { ...KEY_QUESTION, topic: undefined, title: 'PIN' };
  t.match(open(KEY_QUESTION).rows('popup').join(), 'demo');
  t.same(open(KEY_QUESTION).press('Enter', 'Ctrl+T').effects, [{ type: 'start_demo' }]);
  t.notMatch(open(pin).rows('popup').join(), 'demo');
  t.same(open(pin).press('Ctrl+T').effects, []);
  t.match(open(pin).press('Enter').effects, [{ type: 'answer_question', answer: '' }]);
  t.same(new SimulatedScreen().type('hi').wait(500).emit('clarify.request', pin).press('Enter').effects, []);
});

t.test('what a command says of its message stands under it, and is never lost', async (t) => {
  const made = { type: 'command_message', message: 'Work on it', display: '/goal it', notice: 'Goal set.' };
  const said = (screen) => screen.state.transcript.entries.map(({ text }) => text);
  const start = { id: 'u', input_id: 'input-1', text: made.message, display: made.display };
  t.same(said(new SimulatedScreen().send(made).emit('message.start', start)), ['/goal it', 'Goal set.']);
  t.same(said(new SimulatedScreen({ running: true }).send(made)), ['Goal set.'], 'at once during a turn');
  const refused = new SimulatedScreen().send(made).send({ type: 'submit_refused', inputId: 'input-1', message: 'No.' });
  t.same(said(refused), ['No.', 'Goal set.']);
});

t.test('no timer runs when idle', async (t) => {
  const dueIn = (session) => nextTickAt(new SimulatedScreen(session).type('x').wait(1000).state, 1000);
  t.equal(dueIn({}), undefined);
  t.equal(dueIn({ running: true, prompts: [KEY_QUESTION] }), undefined);
  t.equal(dueIn({ running: true }), 1125);
});
