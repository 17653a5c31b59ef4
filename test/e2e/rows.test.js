import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { startGateway } from '../support/gateway.js';
import { call, fail, gate, hold, say } from '../support/model-server.js';
import { byTask, run, spoken } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { bySession, endEnginesAfter, enginesOf, openList } from '../support/session-list.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const touch = (name) => call('terminal', { command: `touch ${name}` });
const write = (path, content) => call('write_file', { path, content });
const allow = (list, { session_id, wants }) => list.approve(session_id, { prompt_id: wants.prompt_id, choice: 'once' });
const listed = async (world) => JSON.parse((await run(world, ['agents', '--json'])).stdout);

t.test(
  'a chat in an engine that comes later is listed, answered from the list, and goes with its engine',
  async (t) => {
    const held = gate();
    const todos = [
      { id: '1', content: 'Look', status: 'completed' },
      { id: '2', content: 'Touch', status: 'in_progress' },
    ];
    const world = await makeRepositoryWorld(t, {
      replies: [call('todo_list', { todos }), touch('made'), [held, 'Made it.']],
    });
    const list = await openList(t, world);
    const chat = await openSession(t, world);
    const id = chat.snapshot.session_id;
    await until(() => enginesOf(world).length === 2);
    await list.refresh();
    t.same(list.rows, [], 'a session in which nothing was said has no row');

    await chat.submit('Make a file');
    const asking = await list.row({ id, state: 'needs_you' });
    t.match(asking, {
      kind: 'chat',
      title: 'Make a file',
      branch: 'main',
      project: world.project,
      progress: { done: 1, total: 2 },
      wants: { kind: 'approval', text: 'touch made', count: 1 },
    });
    t.same(await allow(list, asking), { status: 'resolved' });
    t.same(await allow(list, asking), { status: 'already_resolved' });
    await held.reached;
    t.match(await list.row({ id, state: 'working' }), { activity: 'touch made' });
    held.open();
    const done = await list.row({ id, state: 'done' });
    t.equal(done.activity, 'Made it.');
    t.ok(done.cost_usd > 0);
    await list.rename(id, 'Renamed');
    await list.row({ id, title: 'Renamed' });

    chat.engine.stream.end();
    await chat.engine.exited;
    await list.gone({ id });
    t.pass('following an engine does not keep it alive');
  },
);

t.test(
  'a task starts in a worktree, is to review after its engine has gone, and is done once merged by hand',
  async (t) => {
    const world = await makeRepositoryWorld(t, { replies: [write('b.txt', 'two\nthree\n'), 'Written.'] });
    endEnginesAfter(t, world);
    const list = await openList(t, world);
    const { code, stdout, stderr } = await run(world, ['--bg', 'Add the second file']);
    t.match({ code, stdout }, { code: 0, stdout: /^\w+\n$/ }, stderr);
    const id = stdout.trim();
    const asking = await list.row({ id, state: 'needs_you' });
    t.match(asking, { kind: 'detached', branch: /^hermes\/.*second/, project: world.project, cwd: /\.worktrees\// });
    t.match(await listed(world), [
      { session_id: id, title: 'Add the second file', state: 'needs_you', wants: { text: /b\.txt/ } },
    ]);

    await allow(list, asking);
    const changes = { files: 1, added: 2, removed: 0, merges: true };
    t.match(await list.row({ id, state: 'to_review', live: false }), { changes, activity: 'Written.' });
    t.same(
      list.statesOf(id).slice(-3),
      ['needs_you', 'working', 'to_review'],
      'it is never done or missing on the way',
    );
    await until(() => enginesOf(world).length === 1);
    t.notOk(world.has('b.txt'));
    t.match(await listed(world), [{ session_id: id, state: 'to_review', cwd: asking.cwd, changes }]);
    t.match((await run(world, ['agents'])).stdout, /to review +Add the second file +hermes\/.*\+2 -0, merges/);

    list.choose(id);
    t.match(await until(() => list.tails[0]), { type: 'tail', messages: { length: 3 } });
    t.equal(list.rows[0].live, false, 'looking opens nothing');

    world.git('-C', asking.cwd, 'add', '.');
    world.git('-C', asking.cwd, 'commit', '-qm', 'Second');
    world.git('merge', '-q', asking.branch);
    t.equal((await list.row({ id, state: 'done' })).changes, undefined);
  },
);

t.test('a last question waits through the end of its engine, and a reply takes the session on', async (t) => {
  const world = await makeWorld(t, { replies: ['I looked. Cursor or offset?', touch('paged'), 'Paged.'] });
  endEnginesAfter(t, world);
  const { stdout, stderr } = await run(world, ['--bg', 'Add paging']);
  t.match(stderr, /in place|not a git|no git/i);
  const id = stdout.trim();
  await until(() => enginesOf(world).length === 0);

  const list = await openList(t, world);
  t.match(list.rows, [
    { id, state: 'needs_you', branch: null, wants: { kind: 'question', text: 'Cursor or offset?' } },
  ]);
  list.choose(id);
  await list.reply(id, 'Cursor', 'one');
  await list.reply(id, 'Cursor', 'one');
  const asking = await until(() => list.rows.find(({ wants }) => wants?.kind === 'approval'));
  await until(() =>
    list.tails.some(({ snapshot, event }) => snapshot?.prompts.length || event?.type === 'approval.request'),
  );
  await allow(list, asking);
  await list.row({ id, state: 'done' });
  t.ok(
    list.tails.some(({ event }) => event?.payload.text === 'Paged.'),
    'the tail follows it into the engine',
  );
  t.equal(spoken(world.model.requests.at(-1)).filter((text) => text === 'user: Cursor').length, 1);
  t.ok(world.has('paged'));
});

t.test('a failure and a killed engine need the user until they are dismissed', async (t) => {
  const replies = bySession({ Refused: [fail(400, 'no such thing')], Endless: [hold()], Stopped: [hold()] });
  const world = await makeWorld(t, { replies });
  endEnginesAfter(t, world);
  const list = await openList(t, world);
  const start = async (task) => (await run(world, ['--bg', task])).stdout.trim();
  const refused = await start('Refused');
  t.match(await list.row({ id: refused, live: false, state: 'needs_you' }), {
    wants: { kind: 'failed', text: /no such thing/ },
  });
  await until(() => enginesOf(world).length === 1);

  const endless = await start('Endless');
  await list.row({ id: endless, state: 'working', live: true });
  await world.model.request(2);
  process.kill(enginesOf(world).find(({ pid }) => pid !== list.engine.pid).pid, 'SIGKILL');
  t.match(await list.row({ id: endless, state: 'needs_you' }), { wants: { kind: 'failed', text: /engine ended/ } });
  t.same(
    list.rows.map(({ id }) => id),
    [refused, endless],
    'the longest wait comes first',
  );

  const stopped = await start('Stopped');
  await world.model.request(3);
  t.match(await run(world, ['agents', 'stop', 'stopped']), { code: 0, stdout: `Stopped ${stopped}.\n` });
  await list.row({ id: stopped, state: 'done' });
  t.match(await run(world, ['agents', 'stop', refused]), { code: 0, stdout: /^Nothing was running/ });
  t.same(await list.stop(endless), { stopped: false });
  await list.gone({ state: 'needs_you' });
  t.match(await run(world, ['agents', 'stop', 'nobody']), { code: 2, stderr: /No listed session/ });
});

t.test('a task whose model could not be reached still knows its task at the next reply', async (t) => {
  const world = await makeWorld(t, { replies: [fail(402, 'no credit'), 'Counted.'] });
  const list = await openList(t, world);
  const { session_id: id } = await list.start({ text: 'Count the files', cwd: world.project });
  await list.row({ id, state: 'needs_you' });
  await list.reply(id, 'Try again', 'one');
  await list.row({ id, state: 'done' });
  t.match(spoken(world.model.requests[1]).join('\n'), /Count the files[^]*Try again/);
});

t.test('a stored row follows a discard, its taking back and a merge, and the list outlives its engine', async (t) => {
  const world = await makeRepositoryWorld(t, { replies: [write('b.txt', 'two\n'), 'Written.'] });
  endEnginesAfter(t, world);
  const list = await openList(t, world);
  const id = (await run(world, ['--bg', 'Write', '--yolo'])).stdout.trim();
  await list.row({ id, state: 'to_review', live: false });
  await until(() => enginesOf(world).length === 1);
  await list.engine.stop('SIGKILL');
  await until(() => enginesOf(world).some(({ pid }) => isAlive(pid)));
  for (const [method, state] of Object.entries({ discard: 'done', restore: 'to_review', merge: 'done' })) {
    await list.request(id, `changes.${method}`, {});
    await list.row({ id, state, live: false });
  }
  t.equal(world.read('b.txt'), 'two\n');
  t.notOk(list.statesOf(id).slice(1).includes('absent'));
});

t.test('a /bg task has a row, a request and a stop of its own', async (t) => {
  const world = await makeWorld(t, { replies: byTask({ first: [touch('one'), 'Touched.'], second: [hold()] }) });
  const list = await openList(t, world);
  const chat = await openSession(t, world);
  const { session_id } = chat.snapshot;
  await chat.command('/bg first');
  await chat.command('/bg second');
  const asking = await list.row({ title: 'first', kind: 'task', state: 'needs_you' });
  t.match(asking, { session_id, wants: { text: 'touch one' } });
  await list.row({ id: session_id, state: 'working' });
  await world.model.request(2);
  await list.stop((await list.row({ title: 'second', state: 'working' })).id);
  await list.gone({ title: 'second', kind: 'task' });
  await allow(list, asking);
  await list.gone({ kind: 'task' });
  t.ok(world.has('one'));
});

t.test("a card's request counts once, and a cron run is listed while it works", async (t) => {
  const replies = bySession({ Tidy: [touch('tidy'), 'Tidied.'], Report: [hold()] });
  const world = await makeRepositoryWorld(t, { replies });
  const list = await openList(t, world);
  const chat = await openSession(t, world);
  await chat.command('/kanban create Tidy');
  await chat.command('/kanban dispatch');
  await chat.next('approval.request');
  const card = await list.row({ kind: 'card', work_id: 't1', state: 'needs_you' });
  await list.refresh();
  t.equal(list.rows.filter(({ state }) => state === 'needs_you').length, 1);
  await allow(list, card);
  await chat.next('approval.settled');
  await list.row({ id: card.id, state: 'to_review', work_id: 't1' });

  await chat.command('/cron add "every 2h" Report --name nightly');
  await chat.command('/cron run nightly');
  const job = await list.row({ kind: 'cron', state: 'working' });
  await world.model.request(3);
  await list.stop(job.id);
  await list.gone({ kind: 'cron' });
});

t.test('a streaming reply sends no rows', async (t) => {
  const [before, after] = [gate(), gate()];
  const world = await makeWorld(t, { replies: [say([before, ...Array(500).fill('word '), 'end', after])] });
  const list = await openList(t, world);
  const { session_id } = await list.start({ text: 'Talk', cwd: world.project });
  list.choose(session_id);
  await before.reached;
  await until(() => list.tails.some(({ type }) => type === 'snapshot'));
  await list.refresh();
  const sent = list.history.length;
  before.open();
  await until(() => list.tails.some(({ event }) => event?.payload.text?.endsWith('end')));
  t.ok(list.history.length <= sent + 1);
  list.choose(undefined);
  after.open();
  t.match(await list.row({ id: session_id, state: 'done' }), { activity: /^word word/ }, 'looking away stops nothing');
});

t.test('stored rows hold no secret, and damaged, newer, old and orphaned ones are passed over', async (t) => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const world = await makeWorld(t, { replies: [`The token is ${token}.`] });
  const list = await openList(t, world);
  const { session_id: id } = await list.start({ text: 'Look', cwd: world.project });
  await list.row({ id, state: 'done' });
  list.close();
  await list.engine.exited;

  const folder = join(world.hermesHome, 'tui', 'rows');
  const path = join(folder, readdirSync(folder)[0]);
  const stored = JSON.parse(readFileSync(path, 'utf8'));
  t.notMatch(JSON.stringify(stored), token);
  t.match(await listed(world), [{ session_id: id, state: 'done', live: false }]);
  const changed = (row) => JSON.stringify({ ...stored, row: { ...stored.row, ...row } });
  for (const text of [
    '{"version":1,',
    JSON.stringify({ ...stored, version: 2 }),
    changed({ since: 1 }),
    changed({ session_id: 'gone' }),
  ]) {
    writeFileSync(path, text);
    t.same(await listed(world), []);
  }
});

t.test('a reader sees the rows and changes nothing, and bad input starts nothing', async (t) => {
  const world = await makeRepositoryWorld(t);
  const gateway = await startGateway(t, world);
  const reader = await gateway.open({ capabilities: ['read', 'create'] });
  t.match(await reader.call('rows.watch', {}), { rows: [], pid: gateway.pid });
  const denied = { reason: 'permission_denied' };
  await t.rejects(reader.call('rows.start', { text: 'Go', cwd: world.project }), denied);
  await t.rejects(reader.request('rows.reply', { text: 'Go', input_id: 'a' }), denied);
  await t.rejects(reader.call('rows.stop', { id: 'a' }), denied);
  await t.rejects(reader.request('session.close', { keep: 'all' }), denied);
  const helper = await gateway.open({ capabilities: ['read', 'create', 'submit', 'control'] });
  await t.rejects(helper.call('rows.start', { text: 'Go', cwd: world.project, mode: 'smart' }), denied);

  t.match(await run(world, ['--bg', ' ']), { code: 2, stdout: '', stderr: /task is empty/ });
  t.match(await run(world, ['--bg', 'Go', '-c']), { code: 2, stderr: /drop -c/ });
  t.match(await run(world, ['--bg', 'Go', '-t', 'nonsense']), { code: 2, stderr: /nonsense/ });
  t.equal(world.git('branch', '--list', 'hermes/*'), '');
  t.ok(isAlive(gateway.pid));
});
