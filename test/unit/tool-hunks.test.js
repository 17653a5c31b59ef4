import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { scratch } from '../support/scratch.js';
import { toolsIn, v4a } from '../support/tools.js';

const LINES = Array.from({ length: 30 }, (_, n) => `é ${n}`);
const EDITS = [
  (lines) => ['new', 'lines', ...lines],
  (lines) => lines.filter((line) => line !== 'é 15'),
  (lines) => [...lines.slice(0, -1), 'last'],
];
const edited = (hunks) => hunks.reduce((lines, hunk) => EDITS[hunk](lines), LINES);
const FORMATS = {
  LF: (lines) => Buffer.from(lines.join('\n')),
  CRLF: (lines) => Buffer.from(lines.join('\r\n')),
  'a byte-order mark': (lines) => Buffer.from(`\uFEFF${lines.join('\r\n')}`, 'utf16le'),
  'Latin-1': (lines) => Buffer.from(lines.join('\n'), 'latin1'),
};

for (const [name, bytesOf] of Object.entries(FORMATS)) {
  t.test(`any choice of hunks is applied to the byte, with ${name}`, async (t) => {
    const path = join(scratch(t), 'file');
    const { prepare, call } = toolsIn(join(path, '..'));
    for (const hunks of [[0], [1], [2], [0, 1], [2, 0], [1, 2], [0, 1, 2]]) {
      writeFileSync(path, bytesOf(LINES));
      await call('read_file', { path, encoding: name === 'Latin-1' ? 'latin1' : undefined });
      const whole = await prepare('write_file', { path, content: edited([0, 1, 2]).join('\n') });
      const { text } = await (await whole.narrow(hunks)).run({});
      t.same(readFileSync(path), bytesOf(edited(hunks)));
      t.equal(text.match(/^file @@/gm)?.length ?? 0, 3 - hunks.length);
    }
  });
}

t.test('numbers run through all files, and the model learns what was left out', async (t) => {
  const folder = scratch(t, { a: 'one\n', b: 'two\n' });
  const change = v4a(
    '*** Update File: a',
    '-one',
    '+ONE',
    '*** Update File: b',
    '-two',
    '+TWO',
    '*** Add File: c',
    '+c',
  );
  const whole = await toolsIn(folder).prepare('patch', change);
  for (const wrong of [[], [3], [0, -1]]) await t.rejects(whole.narrow(wrong), /among 0 to 2/);
  const part = await whole.narrow([1]);
  t.same(part.action, {
    kind: 'write',
    paths: [join(folder, 'b')],
    diff: '--- a/b\n+++ b/b\n@@ -1,1 +1,1 @@\n-two\n+TWO\n',
  });
  t.match((await part.run({})).text, /^Edited b .*\n.*left out.*\na @@ -1,1 \+1,1 @@\n-one\n\+ONE\nc @@/);
  t.same([readFileSync(join(folder, 'a'), 'utf8'), existsSync(join(folder, 'c'))], ['one\n', false]);

  writeFileSync(join(folder, 'a'), 'by hand\n');
  await t.rejects(async () => (await whole.narrow([0])).run({}), /changed/);
});

t.test('a move is all or nothing, however it is spelt', async (t) => {
  const { prepare, look } = toolsIn(scratch(t, { a: 'one\n', b: 'two\n' }));
  await look('a', 'b');
  const moves = [
    v4a('*** Update File: a', '*** Move to: c', '-one', '+ONE'),
    v4a('*** Delete File: b', '*** Update File: a', '*** Move to: b', '-one', '+ONE'),
    v4a('*** Delete File: a', '*** Add File: c', '+one'),
  ];
  for (const move of moves) t.equal((await prepare('patch', move)).narrow, undefined);
});
