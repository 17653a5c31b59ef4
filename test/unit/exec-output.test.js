import t from 'tap';
import { OutputBuffer } from '#lib/engine/workspace/output.js';

function through(text, { step = text.length, maxBytes = 50_000 } = {}) {
  const buffer = new OutputBuffer(maxBytes);
  for (let at = 0; at < text.length; at += step) buffer.push(text.slice(at, at + step));
  return buffer.text();
}

t.test('output becomes plain text, however it is split', async (t) => {
  const raw = '\x1b[1;31mred\x1b[0m\r\n\x1b]0;title\x07 1%\r 50%\r100%\r\x1b[K\nspin\x1b[1Gdone\nN\bNAME\nend\r';
  for (const step of [1, 2, 7, raw.length]) t.equal(through(raw, { step }), 'red\n100%\ndone\nNAME\nend');
});

t.test('a long progress bar takes none of the room', async (t) => {
  const bar = Array.from({ length: 50_000 }, (_, n) => `\r\x1b[32m${n}\x1b[0m`).join('');
  for (const step of [333, 4095]) t.equal(through(`start\n${bar}\nend`, { step, maxBytes: 100 }), 'start\n49999\nend');
});

t.test('a long coloured line leaves no debris', async (t) => {
  t.ok(through('\x1b[38;5;208mab\x1b[0m'.repeat(20_000), { step: 1001 }) === 'ab'.repeat(20_000));
});

t.test('the limit counts bytes and splits no character', async (t) => {
  t.equal(through('€'.repeat(10), { maxBytes: 30 }), '€'.repeat(10));
  t.equal(through('€'.repeat(100_000), { step: 999, maxBytes: 20 }), '€€\n[… 299982 bytes omitted …]\n€€€€');
  t.equal(through('😀\n'.repeat(1000), { maxBytes: 20 }), '😀\n\n[… 4984 bytes omitted …]\n\n😀\n😀\n');
});
