import t from 'tap';
import { sanitize } from '#lib/base/sanitize.js';
import { widthOf } from '#lib/tui/paint/graphemes.js';
import { wrap } from '#lib/tui/paint/wrap.js';
import { EventQueue } from '#lib/tui/queue.js';
import { approval, randomSource, SimulatedScreen, unseenScreen } from '../support/screen-state.js';
import { until } from '../support/wait.js';

const PIECES = [
  'word',
  ' ',
  ' ',
  '\n',
  '\t',
  '你好',
  '👨‍👩‍👧',
  'e\u0301',
  'x'.repeat(50),
  '\x1b[31m',
  '\x1b]0;t\x1b\\',
  '\x9b2J',
];
const randomText = (random, length) => Array.from({ length }, () => PIECES[random(PIECES.length)]).join('');
const tool = (id, more) => ({ role: 'tool', id, name: 'terminal', summary: `run ${id}`, state: 'succeeded', ...more });

t.test('wrapping loses nothing, and no row is too wide', async (t) => {
  t.same(wrap('one two three\n\n  indented', 7), ['one two ', 'three', '', '  inden', 'ted']);
  const random = randomSource(1);
  const faults = Array.from({ length: 200 }, () => [sanitize(randomText(random, 40)), 4 + random(40)]).filter(
    ([text, width]) => {
      const rows = wrap(text, width);
      return rows.join('') !== text.replaceAll('\n', '') || rows.some((row) => widthOf(row.replace(/ $/, '')) > width);
    },
  );
  t.same(faults, []);
});

t.test('a reply looks the same however its deltas are split', async (t) => {
  const random = randomSource(2);
  for (let round = 0; round < 30; round++) {
    const text = randomText(random, 30);
    const streamed = new SimulatedScreen({ rows: 60 });
    for (let at = 0; at < text.length;) {
      streamed.emit('message.delta', { id: 'm', text: text.slice(at, (at += 1 + random(5))) }).rows('chat');
    }
    const whole = new SimulatedScreen({ rows: 60, messages: [{ role: 'assistant', id: 'm', text }] });
    t.same(streamed.rows('chat'), whole.rows('chat'));
  }
});

t.test('a frame looks only at the entries in view', async (t) => {
  const seen = new Set();
  const watched = (call) => new Proxy(call, { get: (_, field) => (seen.add(call.id), call[field]) });
  const screen = new SimulatedScreen({ messages: Array.from({ length: 5000 }, (_, n) => watched(tool(`${n}`))) });
  seen.clear();
  t.equal(screen.type('a').rows('chat').at(-1), '✓ terminal run 4999');
  t.ok(seen.size < 24, `${seen.size} of 5000`);
});

t.test('a key is painted at once, after the deltas that came before it', async (t) => {
  const frames = [];
  const loop = new EventQueue(new SimulatedScreen().state, {
    screen: unseenScreen(),
    paint: (_, state) => frames.push(state),
    perform() {},
  });
  const delta = { type: 'event', event: { type: 'message.delta', payload: { id: 'm', text: 'twenty bytes of text' } } };
  for (let n = 0; n < 10_000; n++) loop.post(delta);
  loop.dispatch([{ type: 'text', text: 'k' }]);
  loop.stop();
  t.same(
    frames.map(({ draft, transcript }) => [draft.text, transcript.entries[0].text.length]),
    [['k', 200_000]],
  );
});

t.test('a key does not wait for streamed text to be laid out, unless it acts on the chat', async (t) => {
  const frames = [];
  const loop = new EventQueue(new SimulatedScreen().state, {
    screen: unseenScreen(),
    paint: ({ panes }) => frames.push(panes),
    perform() {},
  });
  t.teardown(() => loop.stop());
  const stream = (text) => loop.post({ type: 'event', event: { type: 'message.delta', payload: { id: 'm', text } } });
  const shows = (pane, text) => JSON.stringify(frames.at(-1)[pane].rows).includes(text);
  stream('First words');
  loop.dispatch([{ type: 'text', text: 'a' }]);
  stream(' and more');
  loop.dispatch([{ type: 'text', text: 'b' }]);
  t.ok(shows('composer', 'ab'));
  t.equal(frames[1].chat, frames[0].chat);
  await until(() => shows('chat', 'and more'));
  stream(' and the last');
  loop.dispatch([{ type: 'key', name: 'Ctrl+End' }]);
  t.ok(shows('chat', 'the last'));
});

t.test('both panes hold still when scrolled back, and follow again at the end', async (t) => {
  const screen = new SimulatedScreen({ columns: 100, messages: Array.from({ length: 50 }, (_, n) => tool(`${n}`)) });
  const view = () => [screen.rows('chat'), screen.rows('tools')];
  const latest = view();
  const scrolled = (screen.press('PgUp', 'Alt+Up'), view());
  t.notSame(scrolled[0], latest[0]);
  t.notSame(scrolled[1], latest[1]);
  screen.emit('tool.start', tool('new'));
  t.same(view(), scrolled);
  screen.press('PgDn', 'PgDn', 'Alt+Down', 'Alt+Down').emit('tool.start', tool('newest'));
  t.match(
    view().map((rows) => rows.at(-1)),
    [/run newest/, /run newest/],
  );
  t.equal(screen.press('Ctrl+Home').rows('chat')[0], '✓ terminal run 0');
});

t.test('every end of a call has its own word', async (t) => {
  const words = { denied: 'denied', expired: 'expired', unattended: 'nobody to ask', cancelled: 'cancelled' };
  for (const [state, word] of Object.entries(words)) {
    const screen = new SimulatedScreen({ columns: 100, messages: [tool('1', { state })] });
    t.match([screen.rows('chat')[0], screen.rows('tools')[0]], [word, word]);
  }
  const failed = tool('1', { state: 'failed', output: 'boom\n', exit_code: 3, duration_ms: 1234 });
  t.same(new SimulatedScreen({ columns: 150, messages: [failed] }).rows('tools'), [
    `✗ $ run 1${'1.2s exit 3'.padStart(41)}`,
    '  │ boom',
  ]);
});

t.test('at any size the dialog stays above the composer, and nothing throws', async (t) => {
  const request = approval('A', { command: 'line\n'.repeat(200) });
  const messages = [tool('1'), { role: 'assistant', id: 'm', text: '你好 there' }];
  const faults = [];
  for (const columns of [1, 2, 7, 12, 40, 72, 200]) {
    for (let rows = 1; rows < 40; rows++) {
      const screen = new SimulatedScreen({ columns, rows, messages, prompts: [request] }).paste('a\n'.repeat(30));
      const { popup, composer } = screen.press('PgUp', 'Up').frame.panes;
      const isFine = popup
        ? popup.rect.top >= 0 && popup.rect.top + popup.rect.height <= composer.rect.top
        : columns < 40 || rows < 10;
      if (!isFine) faults.push(`${columns}x${rows}`);
    }
  }
  t.same(faults, []);
});

t.test('a narrow status bar keeps what matters most', async (t) => {
  const info = { bypass: '--yolo', model: 'a-model-with-a-very-long-name' };
  t.match(
    new SimulatedScreen({ columns: 40, info, prompts: [approval('A')] }).rows('status')[0],
    /--yolo.*approval pending/,
  );
  t.match(
    new SimulatedScreen({ info: { context_tokens: 250 } }).rows('status')[0],
    /a-model · manual · ~\/project +25% context/,
  );
});
