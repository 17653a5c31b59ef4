// Work is counted as the characters that are measured, each of which is read with charCodeAt.
import t from 'tap';
import { Decoder } from '#lib/tui/input/decoder.js';
import { nextBoundary } from '#lib/tui/paint/graphemes.js';
import { itemsOf } from '#lib/tui/paint/list.js';
import { partsOf } from '#lib/tui/paint/parts.js';
import { randomSource, SimulatedScreen } from '../support/screen-state.js';

const SCRIPTS = {
  Japanese: '吾輩は猫である。名前はまだ無い。どこで生れたか',
  Korean: '모든 인간은 태어날 때부터 자유로우며',
  Hindi: 'सभी मनुष्यों को गौरव और अधिकारों के मामले में',
  Arabic: 'يُولَدُ جميع الناس أحرارًا متساوين في الكرامة',
};
const MOST_READS = 250_000;

/** Adds up `cost` over the calls of a method that `work` makes. */
function counted(owner, method, work, cost = () => 1) {
  const real = owner[method];
  let count = 0;
  owner[method] = function (...args) {
    count += cost(this);
    return real.apply(this, args);
  };
  try {
    work();
  } finally {
    owner[method] = real;
  }
  return count;
}

const report = (output) => ({ type: 'command_output', line: '/status', output });
const shell = (summary, output) => ({ role: 'tool', id: 't', name: 'terminal', by_user: true, summary, output });
const PLACES = {
  'a message': (screen, text) => screen.emit('message.start', { id: 'u', input_id: 'i', text }),
  'a message that waits': (screen, text) => screen.paste(text).press('Enter'),
  'a notice': (screen, text) => screen.emit('notice', { role: 'notice', id: 'n', level: 'info', text }),
  'a shell command': (screen, text) => screen.emit('tool.complete', { ...shell(text, text), state: 'failed' }),
  'a report in the chat': (screen, text) => screen.type('a').send(report(text)),
  'the pager': (screen, text) => screen.send(report(text)),
  'the history': (screen, text) => PLACES['a message'](screen, text).type('/history').press('Enter'),
  'the composer': (screen, text) => screen.send({ type: 'dictated', text }),
};

for (const [place, show] of Object.entries(PLACES)) {
  t.test(`of long text in ${place}, only what is in view is laid out`, async (t) => {
    for (const separator of ['\n', '']) {
      const text = Array.from({ length: 40_000 }, (_, n) => SCRIPTS.Japanese + n).join(separator);
      const screen = new SimulatedScreen();
      const steps = [
        () => show(screen, text),
        () => screen.press('PgUp'),
        () => screen.send({ type: 'resized', size: { columns: 97, rows: 31 } }),
        () => screen.press('Ctrl+S').type('%'),
      ];
      const reads = steps.map((act) => counted(String.prototype, 'charCodeAt', () => act().frame));
      t.ok(reads[0] > 0 && Math.max(...reads) < MOST_READS, `${reads.join(', ')} reads`);
    }
  });
}

t.test('a long message reads on across its parts, from its first line to its last', async (t) => {
  const lines = Array.from({ length: 1000 }, (_, n) => (n % 7 === 3 ? '' : `line ${n}`));
  const messages = [{ role: 'user', id: 'u', text: lines.join('\n') }];
  const rows = new SimulatedScreen({ rows: 1100, messages }).rows('chat');
  t.same(
    rows.map((row) => row.slice(2)),
    lines,
  );
});

t.test('parts lose nothing, and never divide a character', async (t) => {
  const random = randomSource(3);
  for (const pieces of [
    ['👨‍👩‍👧', 'क्षि', '猫'],
    ['word ', 'x'],
    ['a line\n', '\n', 'y'.repeat(1500)],
  ]) {
    const text = Array.from({ length: 3000 }, () => pieces[random(pieces.length)]).join('');
    const parts = itemsOf(partsOf(text));
    t.ok(parts.join('').replaceAll('\n', '') === text.replaceAll('\n', ''));
    t.notOk(parts.some((part) => part.length > 4000 || !part.isWellFormed() || /^[\p{M}\u200d]|\u200d$/u.test(part)));
  }
});

t.test('characters are told apart as the segmenter does, which is seldom asked twice', async (t) => {
  const split = (text) => {
    const found = [];
    for (let at = 0; at < text.length; at += found.at(-1).length) found.push(text.slice(at, nextBoundary(text, at)));
    return found;
  };
  const odd = { jamo: '\u1112\u1161\u11ab\u1100\u1173', marks: 'か\u3099ｶﾞ น้ำ ที่', emoji: '🇯🇵🇰🇷👍🏽❤️‍🔥1️⃣☺☺' };
  for (const [script, line] of Object.entries({ ...SCRIPTS, ...odd })) {
    t.same(
      split(line),
      Array.from(new Intl.Segmenter().segment(line), ({ segment }) => segment),
      script,
    );
    t.ok(counted(Intl.Segmenter.prototype, 'segment', () => split(`${line}\n`.repeat(100))) < 5);
  }
});

t.test('a paste without markers costs in proportion to its length', async (t) => {
  for (const [unit, chip] of [
    ['some words ', '220,000 characters'],
    ['a line\r\n', '20,000 lines'],
  ]) {
    const [decoder, screen, bytes] = [new Decoder(), new SimulatedScreen(), Buffer.from(unit.repeat(20_000))];
    let events = 0;
    function pasteAll() {
      for (let at = 0; at < bytes.length; at += 1023) {
        for (const stroke of decoder.push(bytes.subarray(at, at + 1023)))
          events += Number(Boolean(screen.send(stroke)));
      }
    }
    const scanned = counted(String.prototype, 'split', pasteAll, ({ length }) => length);
    t.equal(screen.draft, `[Pasted #1: ${chip}]`);
    t.equal(events, Math.ceil(bytes.length / 1023));
    t.ok(scanned <= 2 * bytes.length, `${scanned} characters scanned`);
  }
});
