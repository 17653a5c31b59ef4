import xterm from '@xterm/headless';
import t from 'tap';
import { EventQueue } from '#lib/tui/queue.js';
import { Screen } from '#lib/tui/screen.js';
import { initialState } from '#lib/tui/state/state.js';
import { SEED, seeded } from '../support/random.js';
import { approval, snapshot, unseenScreen } from '../support/screen-state.js';

// What is given, and the cells that it should fill. The emulator takes an emoji for narrow, as some terminals do.
const GRAPHEMES = [
  ...Array.from('aab  ─éя✓', (plain) => [plain, [plain]]),
  ['界', ['界', '']],
  ['한', ['한', '']],
  ['e\u0301', ['e\u0301']],
  ['界\u0301', ['界\u0301', '']],
  ['🙂', ['🙂', ' ']],
  ['\t', [' ', ' ', ' ', ' ']],
  ['\x07', [' ']],
];
// Only at the start of a span can a mark be without its letter. It must not settle on the cell before.
const LONE_MARK = ['\u0301', [' \u0301']];
const LOOKS = { plain: '', strong: 'bold', good: 'colour 2', found: 'inverse', heading: 'bold colour 6' };

function randomSpan({ pick, some, below }) {
  const runs = some(5, () => Array(below(4) ? 1 : below(12)).fill(pick(GRAPHEMES)));
  return { style: pick(Object.keys(LOOKS)), graphemes: [...(below(10) ? [] : [LONE_MARK]), ...runs.flat()] };
}

/** Mostly a small change, so that what stays is tested as much as what is written. */
function changed(spans, random) {
  if (random.below(3) === 0) return spans;
  if (random.below(4) === 0) return random.some(6, () => randomSpan(random));
  const at = random.below(spans.length + 1);
  const restyled = spans[at] && random.below(2) && { ...spans[at], style: random.pick(Object.keys(LOOKS)) };
  return spans.toSpliced(at, 1, restyled || randomSpan(random));
}

function expectedCells(spans, columns) {
  const line = [];
  for (const { style, cells } of spans.flatMap((span) => span.graphemes.map(([, cells]) => ({ ...span, cells })))) {
    if (line.length + cells.length > columns) break;
    // The cell that a narrow emoji leaves over is erased, and so has no style.
    line.push(...cells.map((text, n) => `${text}|${n > 0 && cells[0] === '🙂' ? '' : LOOKS[style]}`));
  }
  return [...line, ...Array(columns - line.length).fill(' |')];
}

function shownCells(emulator, row) {
  return Array.from({ length: emulator.cols }, (_, column) => {
    const cell = emulator.buffer.active.getLine(row).getCell(column);
    const colour = !cell.isFgDefault() && `colour ${cell.getFgColor()}`;
    const look = [cell.isBold() && 'bold', cell.isInverse() && 'inverse', colour].filter(Boolean).join(' ');
    return `${cell.getChars() || (cell.getWidth() === 0 ? '' : ' ')}|${look}`;
  });
}

t.test(`whatever was painted before, the terminal shows the last frame (seed ${SEED})`, async (t) => {
  const random = seeded();
  const size = { columns: 40, rows: 4 };
  const emulator = new xterm.Terminal({ cols: size.columns, rows: size.rows, allowProposedApi: true });
  let output = '\x1b[?1049h\x1b[?7l';
  const screen = new Screen((text) => (output += text), { colors: 16, unicode: true });
  let lines = Array(size.rows).fill([]);
  for (let frame = 1; frame <= 600; frame++) {
    if (random.below(40) === 0) {
      size.columns = 10 + random.below(60);
      emulator.resize(size.columns, size.rows);
      screen.invalidate();
    }
    lines = lines.map((spans) => changed(spans, random));
    const rows = lines.map((spans) => spans.map(({ style, graphemes }) => [graphemes.map(([g]) => g).join(''), style]));
    const status = { rect: { left: 0, top: 0, width: size.columns, height: size.rows }, rows };
    screen.paint({ panes: { status }, title: '' }, size, 'default');
    await new Promise((resolve) => emulator.write(output, resolve));
    output = '';
    const shown = lines.map((_, row) => shownCells(emulator, row));
    const expected = lines.map((spans) => expectedCells(spans, size.columns));
    if (JSON.stringify(shown) !== JSON.stringify(expected)) return t.strictSame(shown, expected, `frame ${frame}`);
    screen.paint({ panes: { status }, title: '' }, size, 'default');
    if (output) return t.equal(output, '', `frame ${frame} is not written twice`);
  }
  t.pass('600 frames');
});

t.test('while frames are slowed, text waits, but no key, request or end of a turn does', async (t) => {
  let now = 0;
  t.intercept(process, 'uptime', { value: () => now / 1000 });
  const painted = [];
  const loop = new EventQueue(initialState({ columns: 80, rows: 24 }, '/home/me', 'input'), {
    screen: unseenScreen(),
    paint: (_, state) => ((now += 20), painted.push(state)),
    perform() {},
  });
  t.teardown(() => loop.stop());
  const event = (type, payload) => ({ type: 'event', event: { type, payload, session_id: 's1' } });
  const isPaintedAtOnce = async (...events) => {
    for (const each of events) loop.post(each);
    await new Promise(setImmediate);
    // Painting a dialog marks it as seen, which is itself a change of the state.
    const [shown, actual] = [painted.at(-1), loop.state].map((state) => ({ ...state, dialog: state.dialog?.prompt }));
    return Object.keys(actual).every((key) => shown[key] === actual[key]);
  };
  const settled = (prompt_id) => event('approval.settled', { prompt_id });
  const start = event('message.start', { id: 'u', input_id: 'other', text: 'hi' });

  t.ok(await isPaintedAtOnce(snapshot()));
  t.ok(await isPaintedAtOnce(start, event('message.complete', {})), 'a turn that ends as it begins');
  t.ok(await isPaintedAtOnce(event('approval.request', approval('A')), event('approval.request', approval('B'))));
  t.ok(await isPaintedAtOnce(settled('A')), 'a request that moves up');
  t.ok(await isPaintedAtOnce(settled('B'), event('approval.request', approval('C'))), 'one that replaces another');
  t.ok(await isPaintedAtOnce(event('message.delta', { id: 'm', text: 'some' })), 'the first words of an answer');
  t.notOk(await isPaintedAtOnce(event('message.delta', { id: 'm', text: 'more' })));
  loop.dispatch([{ type: 'text', text: 'x' }]);
  t.equal(painted.at(-1).draft.text, 'x');
});
