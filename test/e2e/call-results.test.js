import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { OutputBuffer } from '#lib/engine/workspace/output.js';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { makeWorld } from '../support/world.js';

const numbers = (count) => Array.from({ length: count }, (_, n) => `line ${n}\n`).join('');
const coloured = ({ output, colors = [] }) =>
  colors.map(([start, end, ...look]) => [output.slice(start, end), ...look.filter(Boolean)].join(':'));

function colorsOf(...chunks) {
  const buffer = new OutputBuffer(2000);
  for (const chunk of chunks) buffer.push(chunk);
  const output = buffer.text();
  return coloured({ output, colors: buffer.colorsOf(output) });
}

t.test('colours are read in each of their spellings, and follow the text that stays', async (t) => {
  t.same(colorsOf('a \x1b[1;3', '1mb\x1b[22m c\nd\x1b[m e'), ['b:red:bold', ' c:red', 'd:red']);
  t.same(colorsOf('\x1b[38;5;34mx\x1b[38;2;250;180;0my\x1b[38:2::0:0:255mz\x1b[38;5;244m!\n'), [
    'x:green',
    'y:yellow',
    'z:blue',
  ]);
  t.same(colorsOf('\x1b[30;41m FAIL \x1b[0m\x1b[90m 2 ms\x1b[39m\x1b[8mhidden\n'), [' FAIL :red:inverse', ' 2 ms:dim']);
  t.same(colorsOf('\x1b[33m10%\r\x1b[32m\x1b[K\x1b]0;title\x07100%\r\n'), ['100%:green']);
  t.same(colorsOf('\x1b[31m}\n\x1b[32m}\n'), ['}:red', '}:green']);
  t.same(colorsOf('\x1b[36mfirst\x1b[0m\n', numbers(900), '\x1b[35mlast\n'), ['first:cyan', 'last:magenta']);
});

t.test("a command's colours reach the screen, and neither the model nor a masked line", async (t) => {
  const secret = 'dummy-8f3a91c07be24d65';
  const red = (words) => `printf '\\033[31m%s\\033[0m\\n' ${words}`;
  const command = `${red('first')}; seq 2000; ${red('"is $MY_TOKEN"')}; ${red('FAIL')}; until [ -e go ]; do sleep 0.05; done`;
  const world = await makeWorld(t, { replies: [call('terminal', { command }), 'Done.'], env: { MY_TOKEN: secret } });
  const session = await openSession(t, world, { yolo: true });
  const turn = session.turn('go');
  const live = await session.next('tool.update', ({ output }) => output?.endsWith('FAIL'));
  t.equal(coloured(live).at(-1), 'FAIL:red');
  t.equal(coloured(await session.request('tool.detail', { id: live.id }))[0], 'first:red', 'all of it, while it runs');
  writeFileSync(join(world.project, 'go'), '');
  await turn;
  const [item] = session.payloads('tool.complete');
  t.same([coloured(item), item.output_cut], [['FAIL:red'], true]);
  t.notMatch(JSON.stringify(world.model.requests), new RegExp(`u001b|"colors"|${secret}`));

  await session.engine.stop('SIGTERM');
  const resumed = await openSession(t, world, { resume: { session_id: session.snapshot.session_id } });
  t.same(coloured(await resumed.request('tool.detail', { id: item.id })), ['first:red', 'FAIL:red']);
});

t.test('each result comes in brief, as values', async (t) => {
  const edited = numbers(40).replace('line 1\n', 'one\n').replace('line 38\n', 'two\nthree\n');
  const replies = [
    call('read_file', { path: 'a.txt', limit: 5 }),
    call('search_files', { pattern: 'line 1' }),
    call('search_files', { pattern: '*.txt', target: 'files' }),
    call('read_file', { path: 'a.txt' }),
    call('write_file', { path: 'a.txt', content: edited }),
    call('write_file', { path: 'free/b.txt', content: numbers(9000) }),
    call('terminal', { command: 'sleep 60', timeout: 0.1 }),
    'Done.',
  ];
  const home = { 'config.yaml': 'approvals:\n  allow: ["write(free/**)", "sleep *"]\n' };
  const session = await openSession(t, await makeWorld(t, { replies, home, files: { 'a.txt': numbers(40) } }));
  const turn = session.turn('go');
  await session.answer('once', { hunks: [1] });
  await turn;
  const [part, matches, files, , narrowed, unasked, slow] = session.payloads('tool.complete');
  t.match(
    [part, matches, files, narrowed].map(({ tally }) => tally),
    [
      { unit: 'line', count: 5, of: 40 },
      { unit: 'match', count: 11 },
      { unit: 'file', count: 1 },
      { unit: 'hunk', count: 1, of: 2 },
    ],
  );
  t.same([narrowed.changed, narrowed.unasked], [{ files: 1, added: 2, removed: 1 }, undefined]);
  t.same([unasked.changed, unasked.unasked], [{ files: 1, added: 9000, removed: 0 }, true]);
  t.ok(slow.timed_out);
});
