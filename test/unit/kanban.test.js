import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import t from 'tap';
import { commandNamed, meaningOf, parseArgs } from '#lib/protocol/commands.js';
import { homeAt } from '#lib/config/home.js';
import { runKanban } from '#lib/engine/features/board/verbs/run.js';
import { rowWidth } from '#lib/tui/paint/row.js';
import { CHROME } from '#lib/tui/paint/pane.js';
import { boardLines } from '#lib/tui/widgets/overlays/board.js';
import { scratch } from '../support/scratch.js';

function open(t, root = scratch(t)) {
  const warnings = [];
  const asker = { home: homeAt(root), cwd: root, prefix: '/kanban', warn: (text) => warnings.push(text) };
  const reply = async (line) => runKanban(parseArgs('kanban', line), asker);
  const run = async (line) => (await reply(line)).output;
  const states = async () => JSON.parse(await run('list --archived --json')).map(({ status }) => status);
  return { root, reply, run, states, warnings, file: join(root, 'tui/kanban/boards/default.json') };
}

t.test('a card is ready once those before it are done', async (t) => {
  const { run, states } = open(t);
  for (const line of ['create First', 'create Second --assignee ann', 'create Last --parent t1', 'link t2 t3'])
    await run(line);
  t.same(await states(), ['ready', 'ready', 'todo']);
  t.equal(await run('complete t1 --result "All well"'), 't1 "First": done');
  t.match(await run('dispatch'), /assigned to others: t2 \(ann\)/);
  await run('archive t2');
  t.match(await run('diag'), /t3 .*archived unfinished.*\/kanban unlink t2 t3/);
  t.equal(await run('unlink t2 t3'), 't3 "Last": ready');
  await run('block t3 no key');
  t.match(await run('diag'), 'no key. To try again: /kanban unblock t3');
  await run('comment t3 use "the other" key');
  t.match(await run('show t3'), /Reason +no key[^]*default: use "the other" key/);
  await run('unblock t3');
  t.match(await run('context t3'), /t1 "First": All well[^]*use "the other" key/);
  await run('assign t3 default');
  t.equal(await run('ls --mine'), 'Board default\n  t3  ready  Last (@default)');
  t.match(await run('assignees'), /default +1 ready/);
  t.match(JSON.parse(await run('stats --json')), { ready: 1, done: 1, archived: 1 });
  t.equal(await run('dispatch --dry-run'), 'Would start t3 "Last".');
});

t.test('a mistake shows an example and changes nothing', async (t) => {
  const { run, file } = open(t);
  for (const line of ['create A', 'create B --parent t1', 'create C --parent t2']) await run(line);
  const before = readFileSync(file, 'utf8');
  const mistakes = {
    'link t3 t1': /cycle/,
    'link t1 t1': /cycle/,
    'complete t1 t9': /no card "t9"/,
    'create D --parent t9': /no card/,
    'create D --priority high': /whole number/,
    'create D --body': /takes a value/,
    'create " "': /title/,
    'unblock t1': /t1 is ready/,
    'dispatch t2': /t2 is todo/,
    'list --status late': /one of triage, todo/,
    'list --colour': /no option/,
    '--board ../x create D': /no board/,
    'boards create ../x': /name/,
    constructor: /no verb/,
    show: /ID is missing/,
  };
  for (const [line, problem] of Object.entries(mistakes))
    await t.rejects(run(line), { message: new RegExp(`${problem.source}.* as in: /kanban \\w`) }, line);
  t.equal(readFileSync(file, 'utf8'), before);
});

t.test('only forms that change nothing are reports', async (t) => {
  const reports = ['', 'ls', '--board create list', 'boards', 'log t1'];
  const controls = ['--board list create x', 'CREATE list', 'boards switch x', 'dispatch'];
  t.same(
    [...reports, ...controls].filter((arg) => meaningOf(commandNamed('kanban'), arg).verdict === 'read'),
    reports,
  );
});

t.test('boards are apart, profiles share them, and a damaged one is kept', async (t) => {
  const { root, run, file, warnings } = open(t);
  for (const line of ['create Old', 'boards create site', 'boards switch site', 'create New']) await run(line);
  t.match(await open(t, join(root, 'profiles/work')).run('list'), /Board site\n +t1 +ready +New$/);
  writeFileSync(file, '{"version":1,');
  t.match(await run('--board default list'), /no cards/);
  t.match(warnings, [/damaged/]);
  t.ok(readdirSync(dirname(file)).some((name) => name.includes('.damaged-')));
});

t.test('two processes that write at once lose nothing', async (t) => {
  const { root, run } = open(t);
  await run('create Shared');
  const script = `
    import { homeAt } from '#lib/config/home.js';
    import { runKanban } from '#lib/engine/features/board/verbs/run.js';
    import { parseArgs } from '#lib/protocol/commands.js';
    const [root, name] = process.argv.slice(1);
    const asker = { home: homeAt(root), cwd: root };
    console.log('ready');
    await process.stdin.toArray();
    for (let n = 0; n < 20; n++) {
      await runKanban(parseArgs('kanban', 'create ' + name + n), asker);
      await runKanban(parseArgs('kanban', 'comment t1 ' + name + n), asker);
    }`;
  const options = { cwd: fileURLToPath(new URL('../..', import.meta.url)), env: {} };
  const writers = ['a', 'b'].map((name) =>
    spawn(process.execPath, ['--input-type=module', '-e', script, root, name], options),
  );
  const ends = writers.map((writer) => once(writer, 'close'));
  await Promise.all(writers.map(({ stdout }) => once(stdout, 'data')));
  for (const { stdin } of writers) stdin.end();
  t.same(
    (await Promise.all(ends)).map(([code]) => code),
    [0, 0],
  );
  const cards = JSON.parse(await run('list --json'));
  t.equal(new Set(cards.map(({ id }) => id)).size, 41);
  t.equal(new Set(cards.map(({ title }) => title)).size, 41);
  t.equal(cards[0].comments.length, 40);
});

t.test('the columns fit any width', async (t) => {
  const { run, reply } = open(t);
  for (const line of [
    'create "日本語の とても 長い 題名 that goes on and on and on"',
    'create B --parent t1',
    'create C --triage',
  ])
    await run(line);
  const { board } = await reply('');
  for (const width of [10, 36, 76, 200]) {
    const state = { size: { columns: width + CHROME.width }, agents: {} };
    const rows = boardLines(state, { view: board }).flatMap(({ draw }) => (draw ? [draw(width)] : []));
    t.ok(rows.every((row) => rowWidth(row) <= width));
    t.same(
      rows
        .flat()
        .flatMap(([text, style]) => (style === 'accent' && text.trim()) || [])
        .sort((a, b) => a.localeCompare(b)),
      ['t1', 't2', 't3'],
    );
  }
});
