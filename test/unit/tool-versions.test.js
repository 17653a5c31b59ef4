// No edit loses what somebody else wrote, or writes a mark of ours.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { scratch } from '../support/scratch.js';
import { toolsIn, v4a } from '../support/tools.js';

function project(t, files) {
  const folder = scratch(t, files);
  const tools = toolsIn(folder);
  const at = (name) => join(folder, name);
  const write = (content, path = 'f') => tools.call('write_file', { path, content });
  return { ...tools, folder, at, write, read: (name = 'f') => readFileSync(at(name), 'utf8') };
}

const swap = (old_string, new_string, more) => ({ path: 'f', old_string, new_string, ...more });
const refused = (text) => ({ isError: true, text });
const done = (t, result) => t.notOk(result.isError, result.text);

const REPLACEMENTS = {
  write_file: ['write_file', { path: 'f', content: 'mine\n' }],
  'a deletion': ['patch', v4a('*** Delete File: f')],
  'a deletion and an addition': ['patch', v4a('*** Delete File: f', '*** Add File: f', '+mine')],
  'a move onto it': ['patch', v4a('*** Delete File: f', '*** Move File: other -> f')],
};

for (const [name, replacement] of Object.entries(REPLACEMENTS)) {
  t.test(`${name} takes only a version that was seen`, async (t) => {
    const { call, look, sh, at, read } = project(t, { f: 'plan\n', other: 'x\n' });
    t.match(await call(...replacement), refused(/f exists, and you have not read it/));
    await look('f');
    appendFileSync(at('f'), 'by hand\n');
    t.match(await call(...replacement), refused(/has changed since.*Read it again/));
    done(t, await call('patch', swap('plan', 'Plan')));
    t.match(await call(...replacement), refused(/has changed since/), 'a patch shows only its own lines');
    await look('f');
    await sh('echo formatted >> f');
    t.match(await call(...replacement), refused(/has changed since/));
    t.equal(read(), 'Plan\nby hand\nformatted\n');
    await look('f');
    done(t, await call('patch', swap('Plan', 'PLAN')));
    done(t, await call(...replacement));
  });
}

t.test('what was written is known, under any name, and there is nothing to know of an empty file', async (t) => {
  const { call, write, look, at, read } = project(t, { empty: '', unread: 'theirs\n', back: 'first\n' });
  for (const text of ['one\n', 'two\n']) done(t, await write(text));
  done(t, await call('patch', v4a('*** Move File: f -> g', '*** Move File: unread -> h')));
  done(t, await write('three\n', './g'));
  t.match(await write('mine\n', 'h'), refused(/have not read/));
  t.equal(read('h'), 'theirs\n');
  done(t, await write('x', 'empty'));

  await look('back');
  await write('second\n', 'back');
  writeFileSync(at('back'), 'first\n');
  t.match(await write('second\nthird\n', 'back'), refused(/has changed since/), 'the user went back');
});

t.test('a file is replaced only when all of its pages were read', async (t) => {
  const lines = Array.from({ length: 4500 }, (_, n) => `line ${n}\n`).join('');
  const { call, write, read } = project(t, { f: lines, g: lines });
  const { text } = await call('read_file', { path: 'f' });
  const page = text.replace(/^\d+\|/gm, '');
  t.match(await write(page), refused(/"\[Lines 1-2000 of 4500\. Continue with offset=2001\.\]" is a note/));
  await call('read_file', { path: 'f', offset: 4001 });
  t.match(await write(page.replace(/\[Lines.*/, '')), refused(/more than you were shown/));
  t.equal(read(), lines);
  await call('read_file', { path: 'f', offset: 2001 });
  done(t, await write('short\n'));
  await call('read_file', { path: 'g', limit: 5 });
  done(t, await call('patch', v4a('*** Delete File: g')));
});

t.test('a line that was cut stays whole', async (t) => {
  const content = `title\n${'word '.repeat(600)}end\n`;
  const { call, write, read, at } = project(t, { f: content });
  const shown = (await call('read_file', { path: 'f' })).text.replace(/^\d+\|/gm, '').replace('title', 'Title');
  t.match(await write(shown), refused(/"\[… 1003 more characters\]" is a note/));
  t.match(await write(shown.replace(/\[….*/, '')), refused(/more than you were shown/));
  t.match(await write(shown, 'copy'), refused(/is a note/));
  const found = (await call('search_files', { pattern: 'end' })).text;
  for (const text of [shown, found, 'a\n[… 12 bytes omitted …]\nb'])
    t.match(await call('patch', swap('title', text)), refused(/is a note/));
  t.same([read(), existsSync(at('copy'))], [content, false]);
  writeFileSync(at('log'), 'a [… 5 more characters]\n');
  done(t, await call('patch', swap('a [', 'b [', { path: 'log' })));
});

t.test('line numbers do not reach the disk, and data with bars does', async (t) => {
  const content = '[app]\nname = a\nport = 1\nmode = x\n';
  const { call, look, write, read } = project(t, { f: content, one: 'a = 1\n', ids: '1|ann\n2|bo\n', old: 'x\n' });
  await look('f', 'one', 'ids', 'old');
  const numbered = '1|[app]\n2|name = a\n3|port = 2\n4|mode = x\n';
  for (const result of [
    await write(numbered),
    await write(numbered.replace('3|', 'new = 1\n3|')),
    await write(numbered, 'copy'),
    await write('1|a = 2\n', 'one'),
    await call('patch', swap('port = 1', '3|port = 2')),
    await call('patch', v4a('*** Update File: f', '-port = 1', '+3|port = 2')),
    await write('1|1|ann\n2|2|bob\n', 'ids'),
  ])
    t.match(result, refused(/line numbers of a read/));
  t.equal(read(), content);
  for (const [path, data] of [
    ['ids', '1|ann\n2|bob\n3|cy\n'],
    ['new', '1|red\n2|green\n3|blue\n'],
    ['old', '1|ann|admin\n2|bob|user\n'],
    ['f', 'id|name\n1|ann\n2|bob\n'],
  ]) {
    done(t, await write(data, path));
    t.equal(read(path), data);
  }
});

t.test('a replacement character is not copied into another file, unless none was shown', async (t) => {
  const { write, look } = project(t, { f: Buffer.from('caf\xe9\n', 'latin1') });
  done(t, await write("const bad = '\uFFFD';\n", 'decoder.js'));
  await look('f');
  t.match(await write('caf\uFFFD\n', 'copy'), refused(/bytes that could not be read/));
});

t.test('patches that were shown side by side all land, unless they touch the same line', async (t) => {
  const { prepare, read } = project(t, { f: 'a\r\nb\r\nc\r\nd\r\n// end' });
  const edits = [
    swap('a', 'A'),
    swap('b', 'B\nB2'),
    swap('c\n', ''),
    swap('// end', 'x\n// end'),
    swap('// end', 'y\n// end'),
  ];
  const prepared = [];
  for (const edit of [...edits, swap('b', 'other'), swap('a', 'A')]) prepared.push(await prepare('patch', edit));
  const results = await Promise.all(prepared.slice(0, edits.length).map((call) => call.run()));
  t.equal(results.filter(({ display }) => /Other lines of f changed meanwhile/.test(display)).length, 4);
  for (const late of prepared.slice(edits.length)) await t.rejects(late.run(), /changed after this edit was shown/);
  t.match(read(), /^A\r\nB\r\nB2\r\nd\r\n(x\r\ny|y\r\nx)\r\n\/\/ end$/);
});

t.test('no more is changed than was shown', async (t) => {
  const { prepare, look, write, at, read } = project(t, { f: 'old\n1\n2\n' });
  await look('f');
  const all = await prepare('patch', swap('old', 'new', { replace_all: true }));
  const others = [
    await prepare('write_file', { path: 'f', content: 'old\nI\n2\n' }),
    await prepare('patch', v4a('*** Move File: f -> g')),
    await prepare('patch', v4a('*** Delete File: f')),
  ];
  appendFileSync(at('f'), 'old, by hand\n');
  for (const other of others) await t.rejects(other.run(), /changed after/);
  await all.run();
  t.equal(read(), 'new\n1\n2\nold, by hand\n');
  t.match(await write('new\n1\n2\n'), refused(/has changed since/));
});

t.test('a line is not joined to a last line that has lost its ending', async (t) => {
  const { prepare, at } = project(t, { f: 'a\nb\n' });
  const append = await prepare('patch', swap('b\n', 'b\nc\n'));
  writeFileSync(at('f'), 'a\nB');
  await t.rejects(append.run(), /changed after/);
});
