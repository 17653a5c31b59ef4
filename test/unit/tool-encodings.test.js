import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { editableText, encodeEdited } from '#lib/base/editable-text.js';
import { encodingNamed } from '#lib/base/encodings.js';
import { scratch } from '../support/scratch.js';
import { toolsIn } from '../support/tools.js';

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const latin = (text) => Buffer.from(text, 'latin1');
const hex = (digits) => Buffer.from(digits.replaceAll(' ', ''), 'hex');
const v4a = (...lines) => ({ mode: 'patch', patch: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });

function fileOf(t, content) {
  const folder = scratch(t, { file: content });
  const { call, prepare } = toolsIn(folder);
  const use = async (tool, input) => (await call(tool, { path: 'file', ...input })).text;
  return {
    prepare,
    use,
    read: (encoding) => use('read_file', { encoding }),
    patch: (old_string, new_string) => use('patch', { old_string, new_string }),
    now: (name = 'file') => readFileSync(join(folder, name)),
  };
}

t.test('one invalid byte leaves a UTF-8 file UTF-8, and stays', async (t) => {
  for (const gap of ['\n', ' ']) {
    const { read, patch, now } = fileOf(t, bytes(`crème brûlée${gap}soufflé${gap}`, [0xff], `${gap}tea\n`));
    t.match(await read(), /crème brûlée.*soufflé/s);
    t.ok((await patch('tea', 'thé')).isWellFormed());
    t.same(now(), bytes(`crème brûlée${gap}soufflé${gap}`, [0xff], `${gap}th`, [0xc3, 0xa9], '\n'));
  }
});

t.test('an edit may quote the mark of an invalid byte, but never writes it', async (t) => {
  const { read, patch, use, now } = fileOf(t, latin('A\nx\xe9\nx\xe8\ncaf\xe9 = 1\n'));
  await read();
  await patch('A\nx\uFFFD\n', 'A\n');
  await patch('caf\uFFFD = 1', 'caf\uFFFD = 2');
  await use('patch', v4a('*** Update File: file', ' caf\uFFFD = 2', '+end'));
  const wanted = latin('A\nx\xe8\ncaf\xe9 = 2\nend\n');
  t.same(now(), wanted);
  t.match(await use('write_file', { content: 'B\nx\uFFFD\n' }), /Nothing was changed.*not UTF-8/);
  t.same(now(), wanted);
});

t.test('an edit uses the encoding that the file was last read with', async (t) => {
  const cases = [
    ['windows-1252', latin('\x93a\x94\x81 \xe9'), '“a”', '€', latin('\x80\x81 \xe9')],
    ['cp1251', hex('e4e0 20 61'), 'a', 'нет', hex('e4e0 20 ede5f2')],
    ['gbk', hex('c4e3 0a ff 0a 61'), 'a', '好', hex('c4e3 0a ff 0a bac3')],
    // 87 90 is a second spelling of a character that is usually written 81 e0.
    ['shift_jis', hex('8790 81e0 61'), 'a', '日', hex('8790 81e0 93fa')],
  ];
  for (const [encoding, before, old, replacement, after] of cases) {
    const { read, patch, now } = fileOf(t, before);
    await read(encoding);
    await patch(old, replacement);
    t.same(now(), after, encoding);
  }
});

t.test('what an encoding cannot hold is refused, also after a move', async (t) => {
  const { read, patch, use, now } = fileOf(t, latin('\xe9 a\n'));
  await read('latin1');
  t.match(await patch('a', '→'), /cannot hold "→"/);
  await use('patch', v4a('*** Move File: file -> moved'));
  await use('patch', { path: 'moved', old_string: 'a', new_string: 'ü' });
  t.same(now('moved'), latin('\xe9 \xfc\n'));
});

t.test('an unread file that is not UTF-8 takes only ASCII', async (t) => {
  const { patch, now } = fileOf(t, latin('\xe9 a'));
  await patch('a', 'b');
  t.match(await patch('b', 'ü'), /Read it first/);
  t.same(now(), latin('\xe9 b'));
});

t.test('a choice of hunks keeps invalid bytes', async (t) => {
  const lines = (first, last) => latin([first, '\xe9', ...'abcdefgh'.split(''), '\xe8', last].join('\n'));
  const { prepare, now } = fileOf(t, lines('x', 'x'));
  const whole = await prepare('patch', { path: 'file', old_string: 'x', new_string: 'y', replace_all: true });
  t.ok(whole.action.diff.isWellFormed());
  await (await whole.narrow([1])).run({});
  t.same(now(), lines('x', 'y'));
});

t.test('any bytes come back as they were', async (t) => {
  let seed = 1;
  const next = () => (seed = (seed * 48_271) % 0x7fffffff) % 256;
  for (const name of ['utf-8', 'utf-16le', 'utf-16be', 'windows-1253', 'shift_jis', 'euc-kr']) {
    const encoding = await encodingNamed(name);
    const samples = Array.from({ length: 300 }, (_, length) => Buffer.from(Array.from({ length }, next)));
    const changed = samples.filter((sample) => {
      const file = editableText(sample, encoding);
      return !encodeEdited(file, file.text).equals(sample);
    });
    t.same(changed, [], name);
  }
});
