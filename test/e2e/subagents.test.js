import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, fail, gate, say } from '../support/model-server.js';
import { byTask, spoken } from '../support/program.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const delegate = (input) => call('delegate_task', input);
const toolsOf = (request) => request.tools.map(({ name }) => name);

t.test('subagents run side by side, nest in the tool log, and return only their reports', async (t) => {
  const [first, second] = [gate(), gate()];
  const world = await makeWorld(t, {
    files: { a: 'raw content' },
    replies: byTask({
      parent: [delegate({ tasks: [{ goal: 'one', context: 'hint' }, { goal: 'two' }, { goal: 'three' }] }), 'Merged.'],
      one: [[first, call('read_file', { path: 'a' })], 'Report one.'],
      two: [[second, say('Report two.')]],
      three: [fail(400, 'no luck')],
    }),
  });
  const session = await openSession(t, world);
  const turn = session.turn('private question');
  await Promise.all([first.reached, second.reached]);
  first.open();
  second.open();
  t.match(await turn, { outcome: 'completed', text: 'Merged.' });

  t.match(world.model.results(), [{ text: /Report one[^]*Report two[^]*failed.*no luck/, isError: false }]);
  t.notMatch(JSON.stringify(world.model.requests.at(-1).messages), 'raw content');
  const child = world.model.requests.find((request) => spoken(request)[0].includes('Context: hint'));
  t.notMatch(JSON.stringify(child), 'private question');
  t.same(
    toolsOf(child).filter((name) => /^(terminal|delegate_task|clarify|memory)$/.test(name)),
    ['terminal'],
  );

  await session.engine.stop('SIGTERM');
  const { messages } = (await openSession(t, world, { resume: { latest: true } })).snapshot;
  const parentOf = (item) => messages.find(({ id }) => id === item.parent_id);
  const read = messages.find(({ name }) => name === 'read_file');
  t.match(
    [parentOf(read), parentOf(parentOf(read))],
    [{ summary: 'one', state: 'succeeded' }, { name: 'delegate_task' }],
  );
});

for (const choice of ['once', 'deny']) {
  t.test(`the request of a subagent's subagent reaches the user under its name: ${choice}`, async (t) => {
    const world = await makeWorld(t, {
      home: { 'config.yaml': 'delegation: {max_spawn_depth: 2}' },
      replies: byTask({
        parent: [delegate({ goal: 'outer', role: 'orchestrator' }), 'All done.'],
        outer: [delegate({ goal: 'inner', role: 'orchestrator' }), 'Outer done.'],
        inner: [shell('touch marker'), 'Inner done.'],
      }),
    });
    const session = await openSession(t, world);
    const turn = session.turn('go');
    t.match(await session.answer(choice), { asker: /"outer".*"inner"/, command: 'touch marker' });
    t.match(await turn, { text: 'All done.' });
    t.equal(world.has('marker'), choice === 'once');
    t.notOk(toolsOf(world.model.requests[2]).includes('delegate_task'), 'the deepest cannot delegate');
    t.notMatch(
      JSON.stringify(world.model.requests[2].system),
      /memory|todo_list|clarify/,
      'nor hears of what it lacks',
    );
  });
}

t.test('subagents, their commands and their requests end with the parent', async (t) => {
  const world = await makeWorld(t, {
    replies: byTask({
      parent: [delegate({ tasks: [{ goal: 'runs' }, { goal: 'asks' }] }), 'Hello.'],
      runs: [shell('echo $$ > pid; sleep 300')],
      asks: [shell('touch marker')],
    }),
  });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  const { prompt_id } = await session.next('approval.request', ({ command }) => command.includes('sleep'));
  await session.request('approval.respond', { prompt_id, choice: 'once' });
  await session.next('approval.request');
  const pid = await until(() => world.has('pid') && Number(world.read('pid')));
  await session.request('session.interrupt');
  t.match(await turn, { outcome: 'interrupted' });
  t.match(session.payloads('approval.settled').at(-1), { outcome: 'cancelled' });
  await until(() => !isAlive(pid));
  t.match(await session.turn('hi'), { text: 'Hello.' });
  t.notOk(world.has('marker'));
});

t.test("one subagent's expired request takes nothing from the others", async (t) => {
  const slow = gate();
  const world = await makeWorld(t, {
    home: { 'config.yaml': 'approvals: {timeout: 0.2}' },
    replies: byTask({
      parent: [delegate({ tasks: [{ goal: 'asks' }, { goal: 'reads' }] }), 'Both heard.'],
      asks: [shell('touch marker'), 'I could not.'],
      reads: [[slow, say('The finding.')]],
    }),
  });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  await session.next('tool.complete', ({ state }) => state === 'expired');
  slow.open();
  t.match(await turn, { outcome: 'completed', text: 'Both heard.' });
  t.notOk(world.has('marker'));
  t.match(world.model.results()[0].text, /I could not[^]*The finding/);
});
