import { createTwoFilesPatch } from 'diff';
import t from 'tap';
import { library } from '#lib/tui/markdown/libraries.js';
import { loadWantedLibraries } from '#lib/tui/markdown/on-demand.js';
import { SimulatedScreen } from '../support/screen-state.js';

library('inline');
await loadWantedLibraries();

const run = (id, more) => ({ role: 'tool', id, name: 'terminal', summary: `run ${id}`, state: 'succeeded', ...more });
const failed = (id, more) => run(id, { state: 'failed', exit_code: 1, ...more });
const diffOf = (name, before, after) =>
  createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after).replace(/^=+\n/, '');
const edit = (diff, more) => run('edit', { name: 'patch', summary: 'a.txt', diff, ...more });
const numbered = (count, word = 'line') => Array.from({ length: count }, (_, n) => `${word} ${n}\n`).join('');
const open = (columns, ...messages) => new SimulatedScreen({ columns, messages });
const rowsOf = (screen, pane = 'tools') => screen.rows(pane).map((row) => row.replace(/ +/g, ' ').trim());
const chosen = (screen) => screen.state.overlay.id;
const lookups = (screen) => screen.effectsOf('look_up').map(({ lookup }) => lookup);
const answer = (screen, detail) => screen.send({ type: 'found', finding: { ...lookups(screen).at(-1), detail } });
const copied = (screen) => screen.effectsOf('copy').map(({ text }) => text);

t.test('a call has one row, with its result in brief', async (t) => {
  const screen = open(
    160,
    failed('a', { output: 'boom' }),
    run('b', { exit_code: 0, output: 'fine' }),
    edit(diffOf('a.txt', 'one\n', 'two\nthree\n')),
    run('c', { name: 'patch', summary: 'b.txt', tally: { unit: 'hunk', count: 24, of: 26 } }),
    run('d', { state: 'running', output: numbered(20) }),
  );
  t.same(rowsOf(screen), [
    '✗ $ run a exit 1',
    '✓ $ run b exit 0',
    '✓ patch a.txt +2 -1',
    '✓ patch b.txt 24 of 26 hunks',
    '⠋ $ run d running',
    '│ … more above',
    ...[15, 16, 17, 18, 19].map((n) => `│ line ${n}`),
  ]);
});

t.test('the log takes its columns by the width, and when it is called', async (t) => {
  const panes = (screen) => ['chat', 'tools', 'detail'].filter((name) => screen.frame.panes[name]).join();
  const seen = [80, 120, 200]
    .map((columns) => open(columns, run('a')))
    .map((s) => [panes(s), panes(s.press('Ctrl+T'))]);
  t.same(seen, [
    ['chat', 'tools'],
    ['chat,tools', 'tools,detail'],
    ['chat,tools', 'chat,tools,detail'],
  ]);
  t.equal(panes(open(80, run('a')).press('Alt+T')), 'chat,tools');
  t.same(rowsOf(open(80, run('a', { output: 'said' }), run('b')).press('Ctrl+T', 'Up')).slice(0, 2), [
    '✓ $ run a done',
    '│ said',
  ]);
});

t.test('a filter narrows the list, and its letters are never keys', async (t) => {
  const screen = open(120, run('a', { output: 'hazard' }), failed('b'), run('c'))
    .press('Ctrl+T')
    .type('fhaz');
  t.same(rowsOf(screen), ['Filter: haz', '✓ $ run a done']);
  t.same(rowsOf(screen.press('Ctrl+U').type('exit 1').press('Enter')).slice(1), ['✗ $ run b exit 1']);
  t.match(rowsOf(screen.type('fzz'))[1], 'Nothing matches');
  t.equal(rowsOf(screen.press('Esc')).length, 3);
});

t.test('the failures are gone through in a ring, without what the user denied', async (t) => {
  const screen = open(80, failed('a'), run('b', { state: 'denied' }), run('c', { state: 'blocked' }), run('d'));
  screen.press('Ctrl+T');
  t.same(
    ['n', 'n', 'n', 'N'].map((key) => chosen(screen.type(key))),
    ['a', 'c', 'a', 'c'],
  );
  t.equal(open(80, run('a')).press('Ctrl+T').type('n').state.hint, 'No call has failed');
});

t.test('a copy holds the whole output, or the whole command', async (t) => {
  const screen = open(80, run('a', { summary: 'echo lo…', output: 'end', output_cut: true })).press('Ctrl+T');
  const detail = { input: { command: 'echo long' }, output: 'start\nend' };
  answer(screen.type('c'), detail);
  answer(screen.press('Enter').type('C'), detail);
  t.same(copied(screen), ['start\nend', 'echo long']);
});

t.test('an opened call follows its output until it is scrolled, with one request at a time', async (t) => {
  const running = (count) => run('a', { state: 'running', output: numbered(count).slice(-50) });
  const screen = open(80, running(50)).press('Ctrl+T', 'Enter');
  screen.emit('tool.update', running(60)).emit('tool.update', running(70));
  t.equal(lookups(screen).length, 1);
  answer(answer(screen, { output: numbered(50) }), { output: numbered(70) });
  t.equal(rowsOf(screen, 'overlay').at(-1), 'line 69');
  const held = rowsOf(screen.press('PgUp'), 'overlay');
  answer(screen.emit('tool.update', running(90)), { output: numbered(90) });
  t.same(rowsOf(screen, 'overlay'), held);
  t.match(rowsOf(screen.press('Esc').type('/line 7').press('Enter'), 'overlay')[2], 'line 7');
});

t.test('output keeps its colours and no other control, and a cut is marked', async (t) => {
  const call = failed('a', { output: 'ok FAIL', output_cut: true, colors: [[3, 7, 'red', 'bold']] });
  const screen = open(120, call).press('Ctrl+T');
  t.same(screen.frame.panes.detail.rows.at(-1).at(-1), ['FAIL', 'red bold']);
  t.equal(rowsOf(screen, 'detail').at(-2), '… the start is cut off');
  t.same(rowsOf(open(120, failed('a', { output: '\x1b]0;title\x07a\x1b[2Jb' }))).at(-1), '│ ab');
});

t.test('a line of output wraps under its own indent', async (t) => {
  const screen = open(80, failed('a', { output: `    at ${'x'.repeat(50)} ${'y'.repeat(30)}` })).press('Ctrl+T');
  t.equal(screen.rows('tools').at(-1), `  │     ${'y'.repeat(30)}`);
  t.equal(screen.press('Enter').rows('overlay').at(-1), `    ${'y'.repeat(30)}`);
});

t.test('an edit that did not ask shows the change itself at 80 columns', async (t) => {
  const line = (word) => `${'the same words '.repeat(10)}${word}\n`;
  const diff = diffOf('a.txt', line('before'), line('after'));
  t.match(rowsOf(open(80, edit(diff, { unasked: true })), 'chat'), [
    /a\.txt · \+1 -1$/,
    /- ….*before$/,
    /\+ ….*after$/,
  ]);
  t.equal(rowsOf(open(80, edit(diff)), 'chat').length, 1, 'one that was reviewed is not shown again');

  const patch = (count) => Array.from({ length: count }, (_, n) => diffOf(`f${n}`, numbered(9), numbered(9, 'row')));
  const under = (count) => rowsOf(open(80, edit(patch(count).join(''), { unasked: true })), 'chat').slice(1);
  t.same(under(2), ['f0', 'f1'].flatMap((f) => [`│ ${f} +9 -9`, '│ - line 0', '│ + row 0']).concat('│ … 32 more'));
  t.same(under(20).slice(-2), ['│ f7 +9 -9', '│ … 12 more files']);
});

t.test('a wrapped address copies whole', async (t) => {
  const address = `https://example.com/${'a/long/path/'.repeat(14)}end`;
  const text = `See ${address}\nnext`;
  const screens = {
    ...Object.fromEntries(['assistant', 'reasoning', 'user'].map((role) => [role, open(80, { role, id: 'm', text })])),
    shell: open(80, run('a', { by_user: true, output: text })),
    report: open(80).send({ type: 'command_output', line: '/report', output: text }),
    log: open(80, failed('a', { output: text })).press('Ctrl+T'),
    pager: open(80, failed('a', { output: text })).press('Ctrl+T', 'Enter'),
  };
  for (const [name, screen] of Object.entries(screens)) {
    const mouse = (action, column, row) => screen.send({ type: 'mouse', action, column, row });
    mouse('press', 2, 1);
    for (const action of ['drag', 'release']) mouse(action, 77, 15);
    t.match(copied(screen)[0], `${address}\nnext`, name);
  }
});

t.test('only the calls and the lines in view are laid out', async (t) => {
  const seen = new Set();
  const watched = (call) =>
    new Proxy(call, { get: (_, field) => (field === 'summary' && seen.add(call), call[field]) });
  const screen = open(200, ...Array.from({ length: 5000 }, (_, n) => watched(run(`${n}`))));
  rowsOf(screen.press('Ctrl+T', 'PgUp'));
  t.ok(seen.size < 80, `${seen.size} of 5000`);
});
