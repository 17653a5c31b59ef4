import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { scratch } from '../support/scratch.js';
import { toolsIn } from '../support/tools.js';

function reader(folder, settings) {
  const { call } = toolsIn(folder, { settings });
  return async (path, rest) => (await call('read_file', { path, ...rest })).text;
}

t.test('lines are numbered and paged', async (t) => {
  const read = reader(scratch(t, { a: 'one\ntwo\r\n\nfour', b: 'one\ntwo\n', empty: '' }), {
    'tool_output.max_lines': 3,
  });
  t.equal(await read('a', { limit: 99 }), '1|one\n2|two\n3|\n[Lines 1-3 of 4. Continue with offset=4.]');
  t.equal(await read('a', { offset: '4', limit: null }), '4|four');
  t.equal(await read('b', { offset: 0, limit: 2 }), '1|one\n2|two');
  t.match(await read('a', { offset: 9 }), /past the end: the last line is 4/);
  t.equal(await read('empty'), '(empty file)');
});

t.test('long lines, long pages and huge files are bounded', async (t) => {
  const folder = scratch(t, {
    line: `${'€'.repeat(1_000_000)}\nnext`,
    wide: `${'x'.repeat(1000)}\n`.repeat(500),
    huge: 'line\n'.repeat(9000),
  });
  truncateSync(join(folder, 'huge'), 8 * 1024 ** 3);
  const read = reader(folder);
  t.equal(await read('line'), `1|${'€'.repeat(2000)}[… 998000 more characters]\n2|next`);
  t.match(await read('wide'), /\n99\|x+\n\[Lines 1-99 of 500. Continue with offset=100.\]$/);
  t.equal(await read('huge', { limit: 1 }), '1|line\n[Lines 1-1. Continue with offset=2.]');
});

t.test('other encodings read as text', async (t) => {
  const utf16 = Buffer.from('\uFEFFé\r\n', 'utf-16le');
  const files = { bom: '\uFEFFé', le: utf16, be: Buffer.from(utf16).swap16() };
  const read = reader(scratch(t, files));
  for (const name of Object.keys(files)) t.equal(await read(name), '1|é', name);
  t.equal(await reader(scratch(t, { mac: 'a\rb\r' }))('mac'), '1|a\n2|b');
});

t.test('invalid bytes are named once, with their line, and spoil nothing else', async (t) => {
  const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
  const read = reader(
    scratch(t, {
      stray: bytes('crème \uFFFD\r\nsoufflé ', [0xff], '\n', [0xfe]),
      late: bytes('€€€€€€€€\n'.repeat(20_000), [0xe2, 0x82]),
      mac: bytes('a\rb', [0xe9], '\r'),
      honest: 'a \uFFFD',
    }),
  );
  t.match(
    await read('stray'),
    /^1\|crème \uFFFD\n2\|soufflé \uFFFD\n3\|\uFFFD\n\[\S+stray is not valid UTF-8, first at line 2;[^[]*`encoding`[^[]*$/,
  );
  t.match(await read('late', { offset: 20_000 }), /^20000\|€{8}\n20001\|\uFFFD\n.*first at line 20001;/);
  t.match(await read('mac'), /first at line 2;/);
  t.equal(await read('honest'), '1|a \uFFFD');
});

t.test('a file is read in the encoding that is named, unless its mark says otherwise', async (t) => {
  const hex = (digits) => Buffer.from(digits, 'hex');
  const read = reader(
    scratch(t, { west: hex('93e980'), gbk: hex('c4e3bac3'), east: hex('e4e0'), wide: hex('e900'), bom: '\uFEFFé' }),
  );
  t.equal(await read('west', { encoding: 'Windows-1252' }), '1|“é€');
  t.equal(await read('gbk', { encoding: 'gbk' }), '1|你好');
  t.equal(await read('east', { encoding: 'cp1251' }), '1|да');
  t.equal(await read('wide', { encoding: 'utf-16le' }), '1|é');
  t.equal(await read('bom', { encoding: 'gbk' }), '1|é');
  t.match(await read('west', { encoding: 'euc-jp' }), /not valid EUC-JP/);
  t.match(await read('west', { encoding: 'ansi' }), /"ansi" is not a known encoding/);
  t.match(await read('west'), /not valid UTF-8/);
});

t.test('what is not a text file is refused with advice', async (t) => {
  const folder = scratch(t, { image: Buffer.from([1, 0, 2]), 'src/main.ts': '' });
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  symlinkSync('loop', join(folder, 'loop'));
  const read = reader(folder);
  t.match(await read('image'), /binary file/);
  t.match(await read('pipe'), /named pipe/);
  t.match(await read('/dev/zero'), /device/);
  t.match(await read('src'), /^\[A folder\]\n.*main\.ts/s);
  t.match(await read('src/main.js'), /does not exist. Did you mean: src\/main.ts/);
  t.match(await read('image/x'), /part of it is a file/);
  t.match(await read('loop'), /loop of symbolic links/);
});

t.test('a name that only looks like the one asked for is meant, unless another does too', async (t) => {
  const shot = 'Cafe\u0301/Capture 4.15.02\u202fPM.txt';
  const folder = scratch(t, {
    [shot]: 'shot',
    'a\u00a0b': 'one',
    'a\u202fb': 'two',
    'c d': 'plain',
    'c\u00a0d': 'odd',
  });
  const read = reader(folder);
  t.match(await read('Café/Capture 4.15.02 PM.txt'), /shot/);
  t.match(await read('c d'), /plain/);
  t.match(await read('a b'), /does not exist. Did you mean: a\u00a0b, a\u202fb/);
  const { action } = await toolsIn(folder).prepare('read_file', { path: 'Café/Capture 4.15.02 PM.txt' });
  t.equal(action.path, join(folder, shot), 'rules judge the real path');
});

t.test('the action names where a path really leads', async (t) => {
  const outside = scratch(t, { 'deep/file': '', secret: '' });
  const folder = scratch(t, { notes: '' });
  symlinkSync(join(outside, 'deep'), join(folder, 'link'));
  const { prepare } = toolsIn(folder);
  const pathOf = async (path) => (await prepare('read_file', { path })).action.path;
  t.equal(await pathOf('~/notes'), join(folder, 'notes'));
  t.equal(await pathOf('link/../secret'), join(outside, 'secret'));
  t.equal(await pathOf('missing/../link/file'), join(outside, 'deep/file'));

  const prepared = await prepare('read_file', { path: 'notes' });
  rmSync(join(folder, 'notes'));
  symlinkSync(join(outside, 'secret'), join(folder, 'notes'));
  await t.rejects(prepared.run(), /now leads to/);
});
