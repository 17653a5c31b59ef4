import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, hold } from '../support/model-server.js';
import { byTask, run, spoken } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { until } from '../support/wait.js';

const shell = (command) => call('terminal', { command });
const cardsOf = async (session) =>
  (await session.request('slash.exec', { command: '/kanban list' })).board.columns
    .flatMap(({ state, cards }) => cards.map((card) => ({ ...card, state })))
    .sort((a, b) => a.id.localeCompare(b.id));
const cardWhen = (session, id, isSo) =>
  until(async () => (await cardsOf(session)).find((card) => card.id === id && isSo(card)));

t.test('dispatch --follow runs a chain, and each card starts with the work of all before it', async (t) => {
  const replies = byTask({
    left: [shell('echo left > left.txt; echo left > a.txt'), 'Left.'],
    right: [shell('echo right > right.txt; echo right > a.txt; git add .; git commit -qm Right'), 'Right.'],
    both: [shell('cat left.txt right.txt > a.txt'), 'Both.'],
  });
  const world = await makeRepositoryWorld(t, { replies });
  const kanban = (...words) => run(world, ['kanban', ...words]);
  await kanban('create', 'Task: left');
  await kanban('create', 'Task: right');
  await kanban('create', 'Task: both', '--parent', 't1', '--parent', 't2');
  const { code, stdout } = await run(world, ['--yolo', 'kanban', 'dispatch', '--follow', '--max', '1']);
  t.equal(code, 0);
  t.match(stdout, /Started t1[^]*t1 .* is done[^]*Started t2[^]*t2 .* is done[^]*Started t3[^]*t3 .* is done/);
  t.match(spoken(world.model.requests.at(-1))[0], /merge of hermes\/default-t2 .*\n- a\.txt/);

  const session = await openSession(t, world);
  const [first, , last] = await cardsOf(session);
  t.match(await session.call('changes.merge', { session_id: last.session_id }), { outcome: 'merged' });
  t.equal(world.read('a.txt'), 'left\nright\n');
  t.match(await session.call('changes.get', { session_id: first.session_id }), { files: 0 });
});

t.test('a card that waits or asks needs you, goes on with the answer, and can be reopened', async (t) => {
  const replies = [shell('touch made'), 'I looked. Cursor or offset?', 'Used a cursor.', 'Wrote it.', hold()];
  const world = await makeRepositoryWorld(t, { replies });
  const session = await openSession(t, world);
  await session.command('/kanban create Paging');
  await session.command('/kanban create Docs --parent t1');
  await session.command('/kanban dispatch --follow');
  await session.command('/kanban create Later');
  t.match(await cardWhen(session, 't1', (card) => card.needs_you), { state: 'running', note: 'needs you: touch made' });
  await session.answer('once');
  const { session_id, ...asking } = await cardWhen(session, 't1', ({ state }) => state === 'blocked');
  t.match(asking, { needs_you: 'Cursor or offset?' });
  t.match(await session.command('/kanban diag'), `Cursor or offset? To answer: hermes-tui attach ${session_id}`);

  await session.call('session.resume', { session_id });
  await session.call('prompt.submit', { session_id, text: 'Cursor.', input_id: 'answer' });
  await cardWhen(session, 't2', ({ state }) => state === 'done');
  t.same(
    (await cardsOf(session)).map(({ state }) => state),
    ['done', 'done', 'ready'],
    'a later card is not taken',
  );
  t.match(JSON.parse(await session.command('/kanban show t1 --json')), { result: 'Used a cursor.' });

  await t.rejects(session.command('/kanban reopen t3'), /t3 is ready/);
  t.equal(await session.command('/kanban reopen t1 Page 2 is empty'), 't1 "Paging": ready');
  await session.command('/kanban dispatch t1 --follow');
  t.match(spoken(await world.model.request(5))[0], /done: Used a cursor[^]*Page 2 is empty/);
  const kinds = async () => (await session.call('gateway.status', {})).work.map(({ kind }) => kind);
  t.ok((await kinds()).includes('dispatch'));
  await session.request('session.stop');
  t.same(
    (await kinds()).filter((kind) => kind !== 'turn'),
    ['card'],
    '/stop ends the dispatch, and not its card',
  );
});
