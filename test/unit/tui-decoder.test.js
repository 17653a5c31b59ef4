import t from 'tap';
import { Decoder } from '#lib/tui/input/decoder.js';
import { KEYS } from '#lib/tui/input/keymap.js';
import { randomSource } from '../support/screen-state.js';

const describe = ({ type, name, text }) => (type === 'key' ? `<${name}>` : type === 'paste' ? `[${text}]` : text);

function decode(...reads) {
  const decoder = new Decoder();
  const strokes = reads.flatMap((read) => decoder.push(Buffer.from(read)));
  return [...strokes, ...decoder.flush()].map(describe).join('');
}

const SAMPLES = {
  '\r': '<Enter>',
  '\n': '<Ctrl+J>',
  '\x03': '<Ctrl+C>',
  '\x7f': '<Backspace>',
  '\x1b': '<Esc>',
  '\x1b\x03': '<Esc><Ctrl+C>',
  '\x1b\r': '<Alt+Enter>',
  '\x1bb': '<Alt+B>',
  '\x1b[A': '<Up>',
  '\x1bOA': '<Up>',
  '\x1b\x1b[A': '<Alt+Up>',
  '\x1b[1;5C': '<Ctrl+Right>',
  '\x1b[5;3~': '<Alt+PgUp>',
  '\x1b[13;2u': '<Shift+Enter>',
  '\x1b[27;2;13~': '<Shift+Enter>',
  '\x1b[27u': '<Esc>',
  '\x1b[99;133u': '<Ctrl+C>',
  '\x1b[1089::99;5u': '<Ctrl+C>',
  '\x1b[?62;4cx\x1b[<0;1;1M\x1b[I': 'x<FocusIn>',
  // Dvorak, AZERTY and Bépo keep their own keys; Greek takes those of the US layout.
  '\x1b[119::44;5u\x1b[101::100;5u\x1b[44::119;5u': '<Ctrl+W><Ctrl+E><Ctrl+,>',
  '\x1b[97::113;5u\x1b[233::119;5u\x1b[962::119;5u': '<Ctrl+A><Ctrl+W>',
  '\x1b[44:60;4u\x1b[27;4;62~\x1b[45:95;6u\x1b[122:90;6u': '<Alt+<><Alt+>><Ctrl+_><Ctrl+Shift+Z>',
  '\x1b[32;2u\x1b[57403u\x1b[57401;129u\x1b[57413u\x1b[57409u\x1b[57414u': ' 42+.<Enter>',
  '\x1b[27;2;32~\x1b[27;2;65~\x1b[27;1;233~\x1bOt\x1bOk\x1bOM': ' Aé4+<Enter>',
  '\x1b[97;2u\x1b[49:33;2u\x1b[1089:1057:99;2u\x1b[101;;233u': 'A!Сé',
  '\x1b[57441;2u\x1b[97;9u\x1b[97;1:3u\x1b[99999999u.': '.',
  // Answers of the terminal, in every way that they end.
  '\x1b]11;rgb:1010/2020/3030\x1b\\a\x1b]10;rgb:0/0/0\x07b\x1b]4;1;?\x9cc\x1b]52;c;eQ==\x18d': 'abcd',
  '\x1bP>|tmux 3.4\x1b\\a\x1bP1$r0m\x1ab\x1b_Gi=1;OK\x1b\\c\x1b^note\x1b\\d\x1bXy\x1b\\e': 'abcde',
  '\x9d11;rgb:0/0/0\x9ca\x9b?1;2cb': 'ab',
  '\x1b]11;rgb:10\x1b[A\x1b]11;rgb:10\x03': '<Up><Ctrl+C>',
  '\x1b[12;40R\x1b[?1;0;256S\x1b[?2026;2$y\x1b[?5u.': '.',
  '\x1b[<35;10y\x1b[1;\x03': 'y<Ctrl+C>',
  '\x1b_\x1b_\x05': '<Alt+_><Alt+_><Ctrl+E>',
  '\x1b[200~a\x1b[106;5ub\x1b[109;5u\x1b[106;5uc\x1b[27;5;106~d\x1b[13ue\x1b[105;5uf\x1b[201~': '[a\nb\nc\nd\ne\tf]',
  '\x1b[200~a\vb\x85c\u2028d\fe\x1b[201~': '[a\nb\nc\nd\ne]',
  'é你😀': 'é你😀',
  '\x1b[200~y\r\n/exit\r\x1b[A\x1b[201~\r': '[y\n/exit\n\x1b[A]<Enter>',
};

t.test('keys decode the same however their bytes are split', async (t) => {
  for (const [input, expected] of Object.entries(SAMPLES)) {
    const bytes = Buffer.from(input);
    const splits = [...bytes.keys()].map((at) => decode(bytes.subarray(0, at), bytes.subarray(at)));
    const byteByByte = decode(...[...bytes].map((byte) => [byte]));
    t.same([...new Set([...splits, byteByByte])], [expected], encodeURI(input));
  }
});

t.test('random runs of keys decode the same however their bytes are split', async (t) => {
  // Left out: a lone Esc joins what follows it, and bare line breaks are told from a paste by how they arrive.
  const samples = Object.entries(SAMPLES).filter(([input]) => input !== '\x1b' && !/[\r\n]$/.test(input));
  samples.push(['\x1b[200~a\r\n\x1b[20你\x1b[201~', '[a\n\x1b[20你]'], ['\x1bOQ', '<F2>'], ['\x1f', '<Ctrl+_>']);
  const random = randomSource(6);
  const wrong = [];
  for (let round = 0; round < 2000; round++) {
    const run = Array.from({ length: 1 + random(12) }, () => samples[random(samples.length)]);
    const bytes = Buffer.from(run.map(([input]) => input).join(''));
    const reads = [];
    for (let at = 0; at < bytes.length;) reads.push(bytes.subarray(at, (at += 1 + random(9))));
    if (decode(...reads) !== run.map(([, keys]) => keys).join('')) wrong.push(reads.map(String));
  }
  t.same(wrong.slice(0, 3), []);
});

t.test('several lines in one read are a paste; one line and its Enter are typing', async (t) => {
  t.equal(decode('hi\r'), 'hi<Enter>');
  t.equal(decode('one\r/exit\r'), '[one\n/exit\n]');
  t.equal(decode('a\ty'), '[a\ty]');
  t.equal(decode('one\rtw', 'o\r'), '[one\ntw][o\n]', 'the paste goes on in the next read');
  t.equal(decode('one\rtwo', '\r'), '[one\ntwo]<Enter>');
  t.equal(decode('one\r\ntwo\r', '\nthree'), '[one\ntwo\n][three]', 'a line break that two reads share is one');
  t.equal(decode('one\rtw\x1b[31mo\r'), '[one\ntw][o\n]', 'a colour does not end it');
});

t.test('more than a hand types in one read is a paste too', async (t) => {
  const long = 'word '.repeat(100);
  t.equal(decode(long, 'end'), `[${long}][end]`);
  t.equal(decode(`${long}\r`), `[${long}]<Enter>`);
});

t.test('a sequence that has begun is waited for longer than a key, and a late report types nothing', async (t) => {
  const patienceAfter = (input) => {
    const decoder = new Decoder();
    decoder.push(Buffer.from(input));
    return decoder.patience;
  };
  t.same(['\x1b', '\x1b_'].map(patienceAfter), [50, 50]);
  t.same(['\x1b[', '\x1b[<35;10', '\x1b[M ', '\x1b]11;rgb', '\x1bP>|x\x1b'].map(patienceAfter), Array(5).fill(500));
  t.equal(decode('\x1b_ab'), '<Alt+_>ab');
  const late = { '\x1b[<35;10': '1;48Mok', '\x1b': '[<35;1;1Mok', '\x1b]': '11;rgb:0/0/0\x07ok', '\x1b[1;': 'ok' };
  for (const [start, rest] of Object.entries(late)) {
    const decoder = new Decoder();
    decoder.push(Buffer.from(start));
    decoder.flush();
    t.equal(decoder.push(Buffer.from(rest)).map(describe).join(''), 'ok', JSON.stringify(start));
  }
});

t.test('no state waits for ever', async (t) => {
  for (const input of ['\x1b', '\x1b[', '\x1b[1;', '\x1b]11;rgb', '\x1bP', '\x1b[200~lost end']) {
    const decoder = new Decoder();
    decoder.push(Buffer.from(input));
    t.type(decoder.patience, 'number');
    decoder.flush();
    t.same([decoder.patience, decoder.push(Buffer.from('a')).map(describe)], [undefined, ['a']]);
  }
  t.equal(decode('\x1b[200~lost end', '\x03'), '[lost end]<Ctrl+C>');
});

t.test('no key has two meanings in one context', async (t) => {
  const bindings = KEYS.flatMap(({ context, keys }) => keys.map((key) => `${context} ${key}`));
  t.same(bindings, [...new Set(bindings)]);
});
