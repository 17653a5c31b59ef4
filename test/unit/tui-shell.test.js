// Modes, stepping into a command, and the user's own commands.
import t from 'tap';
import { approval, SimulatedScreen, snapshot } from '../support/screen-state.js';

const CALL = { role: 'tool', id: 'c', name: 'terminal', summary: 'login', state: 'running', interactive: true };
const WAITING = { ...CALL, output: 'Password: ', awaiting_input: true };
const ENDED = { ...CALL, state: 'failed' };

const steppedIn = () => new SimulatedScreen({ running: true, messages: [WAITING] }).press('Ctrl+O');
const sentKeys = (screen) =>
  screen
    .effectsOf('send_keys')
    .map(({ data }) => data)
    .join('');
const modes = (screen) => screen.effectsOf('set_mode').map(({ mode }) => mode);

t.test('the engine hears only the mode that the presses stop at', async (t) => {
  const screen = new SimulatedScreen().press('Shift+Tab');
  t.match(screen.rows('status')[0], 'smart');
  t.same(modes(screen.wait(399).press('Shift+Tab').wait(399)), []);
  t.same(modes(screen.wait(5000)), ['plan']);
  t.match(screen.rows('status')[0], 'plan');
  t.match(screen.send({ type: 'mode_settled', mode: 'plan' }).rows('status')[0], 'manual', 'a refusal shows');

  const hurried = new SimulatedScreen().type('go').press('Shift+Tab', 'Enter').wait(5000);
  t.same(
    hurried.effects.map(({ type }) => type),
    ['set_mode', 'submit'],
  );
});

t.test('the mode and the bypass outlast a long model name', async (t) => {
  const info = { model: 'm'.repeat(70), mode: 'plan', bypass: 'approvals.mode: off' };
  t.match(
    new SimulatedScreen({ info, prompts: [approval('A')] }).rows('status')[0],
    /mode: off.*plan.*approval pending/,
  );
});

t.test('keys reach the command as bytes, and nothing keeps them', async (t) => {
  const screen = steppedIn().type('hunter2').paste('a\nb');
  screen.press('Enter', 'Backspace', 'Ctrl+C', 'Ctrl+D', 'Up', 'Ctrl+Left', 'Delete', 'Alt+B', 'Esc', 'Tab');
  t.equal(sentKeys(screen), 'hunter2a\rb\r\x7f\x03\x04\x1b[A\x1b[1;5D\x1b[3~\x1bb\x1b\t');
  t.same(
    screen.effects.filter(({ type }) => type !== 'send_keys'),
    [],
  );
  t.notMatch(JSON.stringify(screen.state), 'hunter');
  t.same(screen.rows('command'), ['Password: ']);
  t.equal(screen.press('Ctrl+O').type('hi').draft, 'hi');
});

t.test('the rest of a password goes nowhere once its command has ended', async (t) => {
  const screen = steppedIn().type('hun').emit('tool.complete', ENDED).emit('approval.request', approval('A'));
  screen.wait(60_000).type('y', 900).type('ter2').press('Enter').wait(700);
  t.same([sentKeys(screen), screen.draft, screen.answers, screen.state.steppedIn], ['hun', '', [], undefined]);

  const askedAgain = steppedIn().type('wrong').press('Enter').wait(9000).emit('tool.complete', ENDED);
  t.equal(askedAgain.wait(9000).paste('hunter2').draft, '');
  t.notOk(askedAgain.press('Ctrl+C').state.steppedIn);
  t.notOk(steppedIn().type('right').press('Enter').emit('tool.complete', ENDED).wait(700).state.steppedIn);
});

t.test('an approval is announced, waits, and arms afresh', async (t) => {
  const screen = steppedIn().emit('approval.request', approval('A')).wait(5000).type('y').press('Enter').wait(5000);
  t.match(screen.rows('status')[0], 'approval pending');
  t.same([screen.answers, screen.effectsOf('touch')], [[], []]);
  t.same(screen.press('Ctrl+O').type('y').wait(5000).answers, []);
  t.same(screen.type('y', 250).answers, ['A once']);
});

t.test('background processes are listed, and the one that waits is stepped into', async (t) => {
  const process = (id, more) => ({ id, command: `run ${id}`, state: 'running', output: '', ...more });
  const processes = [process('repl', { awaiting_input: true }), process('server')];
  const screen = new SimulatedScreen({ columns: 100 }).send(snapshot({ info: { processes } }));
  t.match(screen.rows('tools').join('\n'), /Background[^]*run repl +wants input[^]*Ctrl\+O[^]*run server +running/);
  screen.press('Ctrl+O').type('a').press('Alt+O').type('b');
  t.same(
    screen.effects.map(({ id }) => id),
    ['repl', 'server'],
  );
});

t.test('a leading ! runs in the shell, and a refusal keeps it', async (t) => {
  const screen = new SimulatedScreen().type('!').press('Enter').type('ls').press('Enter');
  t.same(screen.effects, [{ type: 'run_shell', line: '!ls', command: 'ls' }]);
  t.equal(screen.send({ type: 'shell_refused', line: '!ls' }).draft, '!ls');
});
