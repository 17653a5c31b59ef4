import { chmodSync, lstatSync, readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import t from 'tap';
import { scratch } from '../support/scratch.js';
import { toolsIn, v4a } from '../support/tools.js';

function project(t, files) {
  const folder = scratch(t, files);
  return { folder, ...toolsIn(folder), read: (name, encoding = 'utf8') => readFileSync(join(folder, name), encoding) };
}

/** The file after the call, or the error. */
async function edited(t, content, tool, input) {
  const { call, look, read } = project(t, { f: content });
  if (tool === 'write_file') await look('f');
  const result = await call(tool, { path: 'f', ...input });
  return result.isError ? result.text : read('f', Buffer.isBuffer(content) ? null : 'utf8');
}

t.test('patch changes only what was asked', async (t) => {
  const cases = [
    ['BOM and CRLF', '\uFEFFa\r\nb\r\nc\r\n', 'a\nb', 'A\nB\nB2', '\uFEFFA\r\nB\r\nB2\r\nc\r\n'],
    ['carriage returns alone', 'a\rb\rc\r', 'a\nb', 'A\nB\nB2', 'A\rB\rB2\rc\r'],
    ['a carriage return within a line', 'a\rb\nc\n', 'c', 'c\nd', 'a\rb\nc\nd\n'],
    ['one line to two', 'a\r\nb\nc\r\nd', 'd', 'd\ne', 'a\r\nb\nc\r\nd\r\ne'],
    ['mixed endings', 'a\r\nb\nc\r\nd\n', 'a\nb\nc\n', 'A\nB\nC\n', 'A\r\nB\nC\r\nd\n'],
    ['an insertion among mixed endings', 'a\nb\r\nc\nd\n', 'a\nb\nc\n', 'a\nnew\nb\nc\n', 'a\nnew\r\nb\r\nc\nd\n'],
    ['a match that starts at a line end', 'a\r\nb\r\n', '\nb', '\nc', 'a\r\nc\r\n'],
    ['no final newline', 'a\nb', 'a\nb', 'A\nB', 'A\nB'],
    ['endings on request', 'a\r\nb\r\n', 'a\r\n', 'a\n', 'a\nb\r\n'],
    ['replacement patterns', 'a', 'a', "$& $1 $$ $'", "$& $1 $$ $'"],
    ['exact before loose', 'x  = 1\nx = 1\n', 'x = 1', 'y', 'x  = 1\ny\n'],
    ['trailing spaces', 'a  \nb \nc\n', 'a\nb\n', 'a\nB\n', 'a  \nB\nc\n'],
    ['a newline that the file lacks', 'a\nb', 'b\n', 'c\n', 'a\nc'],
    ['typographic quotes', 'say(“it’s”, 1)\n', `"it's", 1`, `"it's", 2`, 'say(“it’s”, 2)\n'],
    [
      'missing indentation',
      '    if a:\n        b\n',
      'if a:\n    b',
      'if a:\n    if c:\n        b',
      '    if a:\n        if c:\n            b\n',
    ],
    [
      'spaces for tabs',
      '\tif a {\n\t\tb\n',
      '  if a {\n    b',
      '  if a {\n    c {\n      b',
      '\tif a {\n\t\tc {\n\t\t\tb\n',
    ],
  ];
  for (const [name, content, old_string, new_string, expected] of cases) {
    t.equal(await edited(t, content, 'patch', { old_string, new_string }), expected, name);
  }
  const all = { old_string: 'a', new_string: '$&\n', replace_all: 'true' };
  t.equal(await edited(t, 'a a\r\na\n', 'patch', all), '$&\r\n $&\r\n\r\n$&\n\n');
});

t.test('a failed match helps the next try', async (t) => {
  const miss = (content, old_string) => edited(t, content, 'patch', { old_string, new_string: 'new' });
  t.match(await miss('x\ny\nx\n', 'x'), /matches 2 places \(lines 1, 3\).*replace_all/);
  t.match(await miss('aaa', 'aa'), /matches 2 places/);
  t.match(
    await miss('a\nreturn total + tax;\nb\n', 'return total - tax;'),
    /closest lines are:\n2\|return total \+ tax;/,
  );
  t.match(await miss('if a:\n    b\nc\n', 'if a:\n    b\n    c'), /not found/, 'other nesting is other code');
  t.match(await miss('a\n', '1|a'), /Leave out the line numbers/);
  t.match(await miss('a\n', ''), /old_string is empty/);
  t.match(await miss(Buffer.from([1, 0]), 'a'), /binary/);
});

t.test('an answer that tells of the content is judged as a read', async (t) => {
  const file = join(scratch(t, { secret: 'token is 123\n' }), 'secret');
  const { prepare } = project(t);
  const read = { kind: 'read', path: file };
  t.same((await prepare('patch', { path: file, old_string: 'token is 0', new_string: '' })).action, read);
  t.same((await prepare('write_file', { path: file, content: 'token is 123\n' })).action, read);
});

t.test('encodings and endings survive', async (t) => {
  const decomposed = 'cafe\u0301\n';
  t.equal(await edited(t, decomposed, 'patch', { old_string: 'café', new_string: 'tea' }), 'tea\n');
  t.equal(await edited(t, 'a\rb\r', 'patch', v4a('*** Update File: f\n a\n-b\n+c\n+d')), 'a\rc\rd\r');
  t.equal(await edited(t, 'a\rb\r', 'write_file', { content: 'c\nd\n' }), 'c\rd\r');
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf-16le');
  t.same(await edited(t, utf16('é\r\n'), 'write_file', { content: 'a\nb\n' }), utf16('a\r\nb\r\n'));
  t.equal(await edited(t, 'a\r\nb\nc\r\n', 'write_file', { content: 'a\nb\nc\nd\n' }), 'a\r\nb\nc\r\nd\r\n');
});

t.test('every change shows in the diff', async (t) => {
  const lines = (salt) => Array.from({ length: 20_000 }, (_, n) => `${n % 2 ? salt : ''}${n}\n`).join('');
  const { prepare, call, look, folder } = project(t, { f: 'a\n', crlf: 'a\r\nb\r\n', big: `top\n${lines('x')}end` });
  await look('f', 'crlf');
  for (let offset = 1; offset < 20_002; offset += 2000) await call('read_file', { path: 'big', offset });
  const diff = async (path, content) => (await prepare('write_file', { path, content })).action.diff;
  t.equal(
    await diff('new/file', 'a'),
    '--- /dev/null\n+++ b/new/file\n@@ -0,0 +1,1 @@\n+a\n\\ No newline at end of file\n',
  );
  t.equal(await diff('empty', ''), '--- /dev/null\n+++ b/empty\n\\ New empty file\n');
  t.match(await diff('f', 'a\r\n'), '\n-a\n+a\r\n');
  t.match(await diff('crlf', 'a\nc\n'), '\n a\n-b\n+c\n');
  const rewritten = `top\n${lines('y')}end`;
  t.ok(
    applyPatch(`top\n${lines('x')}end`, await diff('big', rewritten)) === rewritten,
    'also when too slow to minimise',
  );
  t.same(readdirSync(folder), ['big', 'crlf', 'f'], 'preparing writes nothing');
});

t.test('links and modes are kept, and the action names the real file', async (t) => {
  const outside = scratch(t, { script: 'a' });
  const { folder, prepare, look, read } = project(t);
  chmodSync(join(outside, 'script'), 0o750);
  symlinkSync(join(outside, 'script'), join(folder, 'link'));
  symlinkSync(join(outside, 'not/yet'), join(folder, 'dangling'));
  await look('link');
  for (const [path, real] of [
    ['link', 'script'],
    ['dangling/sub/file', 'not/yet/sub/file'],
  ]) {
    const prepared = await prepare('write_file', { path, content: 'b' });
    t.same(prepared.action.paths, [join(outside, real)]);
    await prepared.run();
    t.equal(read(path), 'b');
  }
  t.ok(lstatSync(join(folder, 'link')).isSymbolicLink());
  t.equal(statSync(join(outside, 'script')).mode & 0o777, 0o750);
});

t.test('an edit applies only to the state that was shown', async (t) => {
  const { folder, prepare, read } = project(t, { f: 'a' });
  const edit = await prepare('patch', { path: 'f', old_string: 'a', new_string: 'b' });
  const create = await prepare('write_file', { path: 'new', content: 'b' });
  const nested = await prepare('write_file', { path: 'sub/file', content: 'b' });
  writeFileSync(join(folder, 'f'), 'a, by hand');
  writeFileSync(join(folder, 'new'), '');
  symlinkSync(scratch(t), join(folder, 'sub'));
  for (const prepared of [edit, create, nested]) await t.rejects(prepared.run(), /changed after/);
  t.same([read('f'), read('new'), readdirSync(join(folder, 'sub'))], ['a, by hand', '', []]);
});

t.test('a V4A patch adds, updates, deletes and moves', async (t) => {
  const { folder, call, look, read } = project(t, { a: 'f():\r\n  x\r\ng():\r\n  x', gone: 'x\n', old: '1\n2\n' });
  chmodSync(join(folder, 'old'), 0o755);
  await look('gone');
  const result = await call(
    'patch',
    v4a(
      '*** Update File: a\n@@ g():\n-  x\n+  y\n+  z',
      '*** Add File: sub/new\n+hello',
      '*** Delete File: gone',
      '*** Update File: old\n*** Move to: moved\n@@\n 1\n+1.5\n@@\n+3\n*** End of File',
    ),
  );
  t.equal(result.display, 'Edited a (+2 -1)\nCreated sub/new (+1)\nDeleted gone\nDeleted old\nCreated moved (+4)');
  t.same(readdirSync(folder), ['a', 'moved', 'sub']);
  t.same(
    ['a', 'sub/new', 'moved'].map((name) => read(name)),
    ['f():\r\n  x\r\ng():\r\n  y\r\n  z', 'hello\n', '1\n1.5\n2\n3\n'],
  );
  t.equal(statSync(join(folder, 'moved')).mode & 0o777, 0o755);
});

t.test('a V4A patch is all or nothing', async (t) => {
  const { folder, call, read } = project(t, { a: 'x\n', b: 'y\ny\n' });
  symlinkSync('b', join(folder, 'link'));
  const failures = [
    ['*** Update File: b\n-z', /hunk 1 was not found/],
    ['*** Update File: b\n-y', /matches 2 places/],
    ['*** Update File: b\ny', /Unexpected line/],
    ['*** Add File: b\n+z', /exists already/],
    ['*** Move File: a -> b', /exists already/],
    ['*** Delete File: missing', /does not exist/],
    ['*** Delete File: link', /symbolic link/],
    ['*** Add File: new/c\n+z\n*** Add File: new/c/d\n+z', /Could not write.*Nothing was changed/],
  ];
  for (const [section, error] of failures) {
    t.match(await call('patch', v4a('*** Update File: a\n-x\n+X', section)), { text: error, isError: true });
    t.same([read('a'), readdirSync(folder)], ['x\n', ['a', 'b', 'link']]);
  }
});
