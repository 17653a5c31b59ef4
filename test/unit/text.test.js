import t from 'tap';
import { clipEnd, clipMiddle } from '#lib/base/clip.js';
import { decodeText } from '#lib/base/decode.js';
import { editableText, encodeEdited } from '#lib/base/editable-text.js';
import { redact, rememberSecret } from '#lib/base/secrets/redact.js';
import { oneLine, reveal, sanitize } from '#lib/base/sanitize.js';

t.test('sanitize leaves only text', async (t) => {
  t.equal(sanitize('a\x1b[2J\x1b[31mb\x1b]0;title\x07c\x9b1md\x1bce\x00\r\n\tf\u202e'), 'abcde\n\tf');
  t.equal(sanitize('\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\'), 'link');
  t.equal(sanitize('\x1b]0;never ended\nnext line'), '\nnext line');
  t.equal(oneLine(' a\n\tb '), 'a b');
});

t.test('reveal spells out what cannot be seen', async (t) => {
  t.equal(reveal('a\x1b[1m\r\u202e\u200b\u00a0 é\n'), 'a<U+001B>[1m<U+000D><U+202E><U+200B><U+00A0> é\n');
});

t.test('clipping never splits a character', async (t) => {
  t.equal(clipEnd('a😀😀', 3), 'a…');
  t.equal(clipMiddle('😀'.repeat(10), 6), '😀\n[… 14 characters omitted …]\n😀😀');
});

t.test('redact hides known values and familiar shapes', async (t) => {
  rememberSecret('plain words');
  t.equal(redact('x plain words sk-ant-0123456789abcdefgh'), 'x [redacted] [redacted]');
  t.equal(redact('https://me:hunter2@host Bearer abcdefgh1'), 'https://me:[redacted]@host Bearer [redacted]');
});

t.test('decoded text encodes to the same bytes', async (t) => {
  const utf16 = Buffer.from('\uFEFFcafé', 'utf16le');
  const forms = [Buffer.from('\uFEFFcafé'), utf16, Buffer.from(utf16).swap16()];
  for (const bytes of forms) {
    t.equal(decodeText(bytes).text, 'café');
    t.same(encodeEdited(editableText(bytes), 'café'), bytes);
  }
  t.same(decodeText(Buffer.from('\ncafé', 'latin1')), { text: '\ncaf\uFFFD', invalid: { encoding: 'utf-8', line: 2 } });
});
