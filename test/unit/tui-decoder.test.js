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
  'é你😀': 'é你😀',
  '\x1b[200~y\r\n/exit\r\x1b[A\x1b[201~\r': '[y\n/exit\n\x1b[A]<Enter>',
};

t.test('keys decode the same however their bytes are split', async (t) => {
  for (const [input, expected] of Object.entries(SAMPLES)) {
    const bytes = Buffer.from(input);
    const splits = [...bytes.keys()].map((at) => decode(bytes.subarray(0, at), bytes.subarray(at)));
    const byteByByte = decode(...[...bytes].map((byte) => [byte]));
    t.same([...new Set([...splits, byteByByte])], [expected], JSON.stringify(input));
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
});

t.test('no state waits for ever', async (t) => {
  for (const input of ['\x1b', '\x1b[', '\x1b[1;', '\x1b[200~lost end']) {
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
