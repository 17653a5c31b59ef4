import t from 'tap';
import { fuzzyFilter } from '#lib/base/fuzzy.js';
import { approval, randomSource, SimulatedScreen } from '../support/screen-state.js';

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
  const live = new SimulatedScreen({ columns: 100 });
  for (const item of calls) live.emit('tool.start', item);
  for (const screen of [live, new SimulatedScreen({ columns: 100, messages: calls })]) {
    t.match(shown(screen, 'tools'), /^✓ delegate.*\n┆ ✓ one.*\n┆ ┆ ✓ read.*\n┆ ✓ two/);
    t.same(screen.rows('chat'), ['✓ delegate ']);
  }
});

t.test('to-dos, servers in trouble and cost show', async (t) => {
  const todos = Array.from({ length: 30 }, (_, n) => {
    return { id: `${n}`, content: `step ${n}`, status: n < 20 ? 'completed' : n === 20 ? 'in_progress' : 'pending' };
  });
  const mcp = ['connected', 'failed'].map((state, n) => ({ name: `server${n}`, state, tools: 0 }));
  const screen = new SimulatedScreen({ columns: 100, info: { todos, mcp, cost_usd: 0.42 } });
  t.match(shown(screen, 'tools'), /mcp\n✗ server1 +failed\n\nTo do +20 of 30 done\n✓ step 19\n● step 20/);
  t.match(shown(screen, 'status'), '$0.42');
});

const report = (screen, output, more) => screen.send({ type: 'command_output', line: '/report', output, ...more });
const numbered = (count) => Array.from({ length: count }, (_, n) => `line ${n}`).join('\n');
const found = (screen, finding) => screen.send({ type: 'found', finding });
const lookups = (screen) => screen.effectsOf('look_up').map(({ lookup }) => Object.values(lookup).join(' '));

t.test('a long report opens in the pager, which scrolls and searches', async (t) => {
  t.notOk(report(new SimulatedScreen(), numbered(5)).frame.panes.overlay);
  const screen = report(new SimulatedScreen(), numbered(5000));
  t.equal(screen.press('PgDn').rows('overlay')[0], 'line 20');
  t.equal(screen.type('G').rows('overlay').at(-1), 'line 4999');
  t.equal(screen.type('g/e 123').press('Enter').rows('overlay')[2], 'line 123');
  t.equal(screen.type('n').rows('overlay')[2], 'line 1230');
  t.equal(screen.type('NN').rows('overlay')[2], 'line 1239');
  t.notOk(screen.type('q').frame.panes.overlay);
  t.equal(screen.draft, '');
});

t.test('the pager lays out only what is in view', async (t) => {
  const screen = report(new SimulatedScreen(), numbered(5000));
  let reads = 0;
  const count = (lines, key) => (reads++, lines[key]);
  screen.state.overlay.lines = new Proxy(screen.state.overlay.lines, { get: count });
  screen.press('End', 'PgUp', 'Home').rows('overlay');
  t.ok(reads < 500, `${reads} reads`);
});

t.test('the pager wraps or pans, and colours diffs', async (t) => {
  const diff = `--- a/f\n+++ b/f\n@@ -1,1 +1,31 @@\n-old\n+${'x'.repeat(80)}END\n${'+more\n'.repeat(30)}`;
  const screen = report(new SimulatedScreen(), diff, { format: 'diff' });
  t.match(screen.frame.panes.overlay.rows.flat().find(([text]) => text === 'old')[1], /^removed/);
  t.match(shown(screen), 'END');
  t.notMatch(shown(screen.type('w')), 'END');
  t.match(shown(screen.press('Right')), 'END');
});

t.test('a chart takes the place of its table', async (t) => {
  const chart = [
    { label: 'Tools', tokens: 250 },
    { label: 'Free', tokens: 750 },
  ];
  const screen = report(new SimulatedScreen(), 'Head\n  Tools  250\n  Free   750\nFoot', { chart, chart_line: 1 });
  t.match(shown(screen), /^Head\n\nWindow used +■{12}·{36} +250 +25%\nof which\nTools +■{48} +250 +100%\n\nFoot$/);
});

t.test('the palette inserts a command, and runs an action', async (t) => {
  const skills = [['/deploy', 'Ship it']];
  const screen = new SimulatedScreen({ columns: 100 }).type('to staging').press('Ctrl+P').type('deplo');
  found(screen, { what: 'catalog', catalog: { pairs: skills, skills } }).press('Home', 'Enter');
  t.same([screen.draft, screen.effectsOf('run_command')], ['/deploy to staging', []]);
  t.notOk(screen.press('Ctrl+P').type('toggle tool').press('Enter').frame.panes.tools);
});

t.test('sessions are previewed one at a time, and deleted only after a yes', async (t) => {
  const sessions = ['s1', 's2', 's3'].map((session_id) => ({ session_id, title: '', cwd: '/', active_at: 0 }));
  const screen = found(new SimulatedScreen().type('/sessions').press('Enter'), { what: 'sessions', sessions });
  screen.press('Ctrl+X', 'Down', 'Down');
  found(screen, { what: 'preview', id: 's1', messages: [] });
  t.same(lookups(screen), ['sessions', 'preview s1', 'preview s3']);
  t.equal(lookups(screen.press('Ctrl+X', 'Enter')).length, 3);
  t.equal(lookups(screen.press('Ctrl+X').type('y')).at(-1), 'delete s3');
  t.match(screen.press('Enter').effectsOf('resume'), [{ idOrTitle: 's3' }]);
  t.equal(new SimulatedScreen({ running: true }).type('/resume s2').press('Enter').effectsOf('resume').length, 1);
});

t.test('the tool log is reached on a narrow terminal, and its selection stays put', async (t) => {
  const screen = new SimulatedScreen({ columns: 40, rows: 10, messages: [call('a'), call('b')] });
  t.notOk(screen.frame.panes.tools);
  screen.press('Ctrl+T', 'Up').emit('tool.start', call('c')).press('Enter', 'F1');
  t.match(shown(screen), 'In the pager');
  found(screen, { what: 'call', id: 'b', detail: { output: 'of the one chosen before' } });
  found(screen, { what: 'call', id: 'a', detail: { input: { path: 'x' }, output: 'all of it' } });
  t.match(shown(screen.press('Esc')), /path: x[^]*all of it/);
  t.equal(screen.press('Esc').frame.panes.tools.rect.width, 40);
  t.notOk(screen.press('Esc').frame.panes.tools);
});

t.test('no key in an overlay answers a request, at any size', async (t) => {
  const random = randomSource(7);
  const keys = ['Enter', 'Tab', 'Up', 'Down', 'PgDn', 'End', 'F1', 'Ctrl+T', 'Ctrl+X', 'Esc', 'y', 'n', 'z', '/', 'w'];
  for (let round = 0; round < 45; round++) {
    const screen = new SimulatedScreen({ columns: 8 + random(120), rows: 3 + random(40), messages: [call('a')] });
    screen.emit('approval.request', approval('p')).wait(500);
    if (round % 3 === 0) report(screen, numbered(99));
    else screen.press(round % 3 === 1 ? 'Ctrl+P' : 'Ctrl+T');
    for (let n = 0; n < 30 && screen.frame && screen.state.overlay; n++) {
      const key = keys[random(keys.length)];
      (key.length === 1 ? screen.type(key) : screen.press(key)).wait(random(600));
    }
    if (screen.wait(1000).answers.length > 0) t.fail(`answered in round ${round}`);
  }
  t.pass('none was answered');
});
