import t from 'tap';
import { CORE_HANDLERS } from '#lib/engine/commands/handlers.js';
import { featuresOf } from '#lib/cli/wiring/features.js';
import { COMMANDS } from '#lib/protocol/commands.js';
import { describeEngine } from '#lib/protocol/describe.js';
import { call, gate, hold } from '../support/model-server.js';
import { standingWorld } from '../support/standing.js';
import { until } from '../support/wait.js';

const kindsIn = ({ host }) => host.work.list().map(({ kind }) => kind);

t.test("each of the engine's commands has exactly one handler", async (t) => {
  const { session, host } = await standingWorld(t);
  const tables = [CORE_HANDLERS, ...featuresOf(session, host, {}).map(({ handlers = {} }) => handlers)];
  t.same(
    tables.flatMap((table) => Object.keys(table)).sort(),
    COMMANDS.flatMap(({ name, runsIn }) => (runsIn !== 'client' ? String(name) : [])).sort(),
  );
});

t.test('status, /agents and /stop read one list, which tells of every change', async (t) => {
  const w = await standingWorld(t, [call('terminal', { command: 'sleep 60', background: true }), 'Started.', hold()]);
  const watched = new Set();
  w.host.work.on('change', (work) => (w.host.work.list().includes(work) ? watched.add(work) : watched.delete(work)));
  await w.command('/yolo on');
  w.say('serve');
  await w.idleAfter(2);
  await w.command('/bg tidy up');
  await w.command('/heartbeat 10m any news?');
  await until(() => w.model.requests.length === 3);

  t.same(kindsIn(w), ['process', 'task', 'heartbeat']);
  t.same([...watched], w.host.work.list());
  t.match(
    await w.command('/agents'),
    /running +process proc_\w+ +sleep 60\nrunning +task +tidy up\nrunning +heartbeat +any/,
  );
  const status = await w.host.status();
  t.same(new Set(status.work.map(({ session_id }) => session_id)), new Set([w.session.id]));
  t.match(describeEngine(status), 'process, task, heartbeat');

  w.session.stop();
  await until(() => watched.size === 0);
  t.same(kindsIn(w), []);
  t.match(w.card('heartbeat'), { state: 'paused', detail: 'you stopped it' });
  t.match(await w.command('/agents'), /cancelled +subagent +tidy up\nexited +process/);
});

t.test('one subagent can be stopped, and the others and the turn go on', async (t) => {
  const slow = gate();
  const answer = (request) => (JSON.stringify(request.messages).includes('Task: first') ? hold() : [slow, 'Found.']);
  const tasks = [{ goal: 'first' }, { goal: 'second' }];
  const w = await standingWorld(t, [call('delegate_task', { tasks }), answer, answer, 'Done.']);
  w.say('go');
  await until(() => w.model.requests.length === 3);
  t.same(kindsIn(w), ['turn', 'subagent', 'subagent']);
  const [first] = w.host.work.list('subagent');
  first.stop();
  await first.ended;
  slow.open();
  await w.idleAfter(4);
  t.match(w.asked(4), /Task 1:.*was stopped.*Task 2:.*Found/);
});

t.test('a detached session is listed while it has work, and stopping that entry ends it', async (t) => {
  const w = await standingWorld(t, [hold()]);
  w.say('go');
  w.session.feed.isKept = true;
  await w.host.keeper.leave(w.session, w.viewer);
  t.same(kindsIn(w), ['turn', 'detached']);
  w.host.work.list('detached')[0].stop();
  await until(() => w.host.sessions.length === 0);
  t.same(kindsIn(w), []);
});

t.test('draining waits for a background task, and not for a heartbeat', async (t) => {
  const slow = gate();
  const w = await standingWorld(t, [[slow, 'Tidy.']]);
  await w.command('/heartbeat 10m any news?');
  await w.command('/bg tidy up');
  const drained = w.host.drain().then(() => w.notices());
  await slow.reached;
  slow.open();
  t.match(await drained, /Background task finished[^]*Tidy/);
  t.same(kindsIn(w), ['heartbeat']);
});
