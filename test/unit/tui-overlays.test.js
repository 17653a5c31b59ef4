import t from 'tap';
import { fuzzyFilter } from '#lib/tui/fuzzy.js';
import { approval, SimulatedScreen } from '../support/screen-state.js';

const shown = (screen, pane = 'overlay') => screen.rows(pane).join('\n');
const call = (id, more) => ({ role: 'tool', id, name: id, summary: '', state: 'succeeded', ...more });

function withModels(screen = new SimulatedScreen()) {
  const options = ['haiku', 'sonnet', 'opus'].map((label) => {
    return { label, detail: '', command: `/model ${label}`, current: label === 'sonnet' };
  });
  return screen.send({ type: 'command_output', line: '/model', output: 'A list', picker: { title: 'Model', options } });
}

t.test('fuzzy matches rank runs and word starts first', async (t) => {
  const ranked = (query, items) => fuzzyFilter(query, items, String).map(({ item }) => item);
  t.same(ranked('mod', ['my old dog', 'remodel', 'model', 'dom']), ['model', 'remodel', 'my old dog']);
  t.same(ranked('TUI run', ['lib/run.ts', 'lib/tui/run.ts']), ['lib/tui/run.ts']);
});

t.test('a picker marks the current option, filters, and runs the command', async (t) => {
  const screen = withModels();
  t.match(shown(screen), /› sonnet +✓ current/);
  screen.type('zz').press('Enter');
  t.match(shown(screen), 'Nothing matches');
  screen.press('Ctrl+U').type('ops').press('Enter');
  t.same(screen.effectsOf('run_command'), [{ type: 'run_command', line: '/model opus' }]);
  t.notOk(screen.frame.panes.overlay);
  t.match(shown(withModels(new SimulatedScreen().type('typing')), 'chat'), 'A list', 'it never takes over a draft');
});

t.test('an approval waits behind an overlay, and arms afresh', async (t) => {
  const screen = withModels().emit('approval.request', approval('p')).wait(1000).type('y').wait(1000);
  t.match(screen.frame.panes.overlay.border.topRight[0][0], 'approval waits');
  t.equal(screen.effectsOf('touch').length, 1, 'a key keeps it from timing out');
  screen.press('Esc', 'Esc').type('y').wait(1000);
  t.same([screen.answers, screen.effectsOf('interrupt')], [[], []]);
  t.same(screen.type('y').wait(300).answers, ['p once']);
});

t.test('subagents nest in the tool log and stay out of the chat', async (t) => {
  const calls = [
    call('delegate'),
    call('one', { parent_id: 'delegate' }),
    call('two', { parent_id: 'delegate' }),
    call('read', { parent_id: 'one' }),
  ];
  const live = new SimulatedScreen();
  for (const item of calls) live.emit('tool.start', item);
  for (const screen of [live, new SimulatedScreen({ messages: calls })]) {
    t.match(shown(screen, 'tools'), /^✓ delegate.*\n┆ ✓ one.*\n┆ ┆ ✓ read.*\n┆ ✓ two/);
    t.same(screen.rows('chat'), ['✓ delegate ']);
  }
});

t.test('to-dos, servers in trouble and cost show', async (t) => {
  const todos = Array.from({ length: 30 }, (_, n) => {
    return { id: `${n}`, content: `step ${n}`, status: n < 20 ? 'completed' : n === 20 ? 'in_progress' : 'pending' };
  });
  const mcp = ['connected', 'failed'].map((state, n) => ({ name: `server${n}`, state, tools: 0 }));
  const screen = new SimulatedScreen({ info: { todos, mcp, cost_usd: 0.42 } });
  t.match(shown(screen, 'tools'), /mcp\n✗ server1 +failed\n\nTo do +20 of 30 done\n✓ step 19\n● step 20/);
  t.match(shown(screen, 'status'), '$0.42');
});
