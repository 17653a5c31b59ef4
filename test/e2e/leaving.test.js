import { readFileSync } from 'node:fs';
import t from 'tap';
import { SessionLink } from '#lib/client/session-link.js';
import { connectTo } from '#lib/client/sockets.js';
import { openSession } from '../support/engine.js';
import { call, gate, hold } from '../support/model-server.js';
import { byTask, sessionFiles } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { writeFiles } from '../support/scratch.js';
import { bySession, engineSource, openList } from '../support/session-list.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const touch = (name) => call('terminal', { command: `touch ${name}` });
const IMPATIENT = { 'config.yaml': 'approvals: {timeout: 1}' };

/** What a screen has. */
async function openLink(t, world, params) {
  const engines = { ...engineSource(t, world), join: connectTo };
  const heard = [];
  const link = new SessionLink(engines, { method: 'session.create', params: { ...params } }, (one) => heard.push(one));
  const { snapshot } = await until(() => heard[0]);
  t.teardown(() => link.close());
  return Object.assign(link, { heard, id: snapshot.session_id, engineProcess: engines.started[0] });
}

t.test('a new session, a move to another engine and quitting each leave the turn running', async (t) => {
  const gates = { First: gate(), Second: gate(), Third: gate() };
  const scripts = Object.fromEntries(Object.entries(gates).map(([name, held]) => [name, [[held, `${name} done.`]]]));
  const world = await makeWorld(t, { replies: bySession({ ...scripts, Other: ['Here.'] }) });
  const other = await openSession(t, world);
  await other.turn('Other');
  const link = await openLink(t, world);
  const begin = (name) => Promise.all([link.submit(name, name), gates[name].reached]);

  await begin('First');
  t.same(await link.startNewSession(), {
    session_id: link.id,
    title: 'First',
    goes_on: [{ kind: 'turn', title: 'First' }],
  });
  await begin('Second');
  t.match(await link.resume(other.snapshot.session_id), { title: 'Second' });
  t.equal(await link.startNewSession(), undefined, 'an idle session has nothing to go on with');
  await begin('Third');
  t.match(await link.leave(), { title: 'Third' });
  await link.close();

  const list = await openList(t, world);
  t.equal(list.rows.filter(({ kind, state }) => kind === 'detached' && state === 'working').length, 3);
  for (const [name, held] of Object.entries(gates)) {
    held.open();
    await list.row({ title: name, state: 'done', activity: `${name} done.` });
  }
  await link.engineProcess.exited;
  t.equal(list.rows.length, 4, 'work that ended unseen stays listed');
});

t.test('a request expires only while it is in view', async (t) => {
  const replies = bySession({
    Left: [touch('left'), 'Done.'],
    Covered: [touch('covered'), 'No.'],
    Seen: [touch('seen'), 'No.'],
  });
  const world = await makeWorld(t, { home: IMPATIENT, replies });
  const list = await openList(t, world);
  const link = await openLink(t, world);
  await link.submit('Left', 'one');
  await link.startNewSession();
  const left = await list.row({ title: 'Left', state: 'needs_you' });
  list.choose(left.id);
  await link.request('session.away', { away: true });
  await link.submit('Covered', 'two');
  await list.row({ title: 'Covered', state: 'needs_you' });

  // It is the clock: raised after the others, with the same time-out.
  const seen = await openSession(t, world);
  await seen.turn('Seen');
  t.match(seen.payloads('approval.settled'), [{ outcome: 'expired' }]);
  const isSettled = ({ event }) => event?.type === 'approval.settled';
  t.notOk(link.heard.some(isSettled));
  t.same(await list.approve(left.id, { prompt_id: left.wants.prompt_id, choice: 'once' }), { status: 'resolved' });
  await until(() => world.has('left'));
  await link.request('session.away', { away: false });
  t.equal((await until(() => link.heard.find(isSettled))).event.payload.outcome, 'expired');
  await world.model.request(6);
});

t.test('a turn that was just stopped is not said to go on', async (t) => {
  const world = await makeWorld(t, { replies: [hold()] });
  const link = await openLink(t, world);
  await link.submit('Wait', 'one');
  await world.model.request(1);
  const interrupting = link.request('session.interrupt', {});
  await new Promise(setImmediate);
  t.equal(await link.leave(), undefined);
  await interrupting;
});

t.test('the request of a card waits when its screen has left', async (t) => {
  const replies = bySession({ Tidy: [touch('tidy'), 'Tidied.'], Seen: [touch('a'), touch('b'), 'No.'] });
  const world = await makeRepositoryWorld(t, { replies });
  writeFiles(world.hermesHome, IMPATIENT);
  const list = await openList(t, world);
  const link = await openLink(t, world);
  await link.request('slash.exec', { command: '/kanban create Tidy' });
  await link.request('slash.exec', { command: '/kanban dispatch' });
  t.match(await link.leave(), { goes_on: [{ kind: 'card' }] });
  await link.close();
  const { id, wants } = await list.row({ kind: 'card', state: 'needs_you' });
  // Two time-outs pass.
  await (await openSession(t, world)).turn('Seen');
  t.same(await list.approve(id, { prompt_id: wants.prompt_id, choice: 'once' }), { status: 'resolved' });
  await link.engineProcess.exited;
});

t.test('a server outlives /new, and ends with the last screen', async (t) => {
  const serve = call('terminal', { command: 'echo $$ > pid; exec sleep 600', background: true });
  const world = await makeWorld(t, { replies: [serve, hold()] });
  const link = await openLink(t, world, { yolo: true });
  await link.submit('Serve', 'one');
  await world.model.request(2);
  // After this nobody waits for its end.
  await link.request('session.interrupt', {});
  await until(() => link.heard.at(-1).event?.payload.running === false);
  const pid = Number(await until(() => world.has('pid') && world.read('pid')));
  t.match(await link.startNewSession(), { goes_on: [{ kind: 'process' }] });
  t.match((await link.status()).sessions, { length: 2 });
  t.ok(isAlive(pid));
  t.equal(await link.leave(), undefined);
  await link.close();
  await link.engineProcess.exited;
  await until(() => !isAlive(pid));
});

t.test('the result of a /bg task that was left is stored, though no message was sent', async (t) => {
  const held = gate();
  const world = await makeWorld(t, { replies: byTask({ count: [[held, 'There are seven.']] }) });
  const link = await openLink(t, world);
  await link.request('slash.exec', { command: '/bg count the files' });
  t.match(await link.leave(), { goes_on: [{ kind: 'task' }] });
  await link.close();
  held.open();
  await link.engineProcess.exited;
  t.match(readFileSync(sessionFiles(world)[0], 'utf8'), 'There are seven.');
  t.match((await openList(t, world)).rows, [{ title: 'count the files', state: 'done' }]);
});
