import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { badCall, call, cut, fail, gate, halfCall, hold, say, stop } from '../support/model-server.js';
import { spoken } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { isAlive, until } from '../support/wait.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });

t.test('reads of one reply run side by side, and are answered in order', async (t) => {
  const reads = ['a', 'b', 'missing'].map((path) => call('read_file', { path }));
  const world = await makeWorld(t, { files: { a: 'first', b: 'second' }, replies: [reads, 'Read.'] });
  const session = await openSession(t, world);
  t.match(await session.turn('go'), { outcome: 'completed', text: 'Read.' });
  t.match(world.model.results(), [{ text: /first/ }, { text: /second/ }, { isError: true }]);
  const order = session.events.filter(({ payload }) => payload.role === 'tool' && payload.summary !== 'missing');
  t.same(
    order.map(({ payload }) => payload.state),
    ['queued', 'queued', 'running', 'running', 'succeeded', 'succeeded'],
  );
});

t.test('a read that leaves the workspace asks, through a link too', async (t) => {
  const world = await makeWorld(t, { replies: [call('read_file', { path: 'link' }), 'No.'] });
  writeFiles(world.root, { outside: 'private' });
  symlinkSync(join(world.root, 'outside'), join(world.project, 'link'));
  const session = await openSession(t, world);
  const turn = session.turn('go');
  t.match(await session.answer('deny'), { action: 'read', command: join(world.root, 'outside') });
  await turn;
  t.match(world.model.results(), [{ text: /user denied/, isError: true }]);
});

t.test('the requests of one reply queue, and each needs its own answer', async (t) => {
  const world = await makeWorld(t, { replies: [[shell('touch A'), shell('touch B')], 'Done.'] });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  await until(() => session.payloads('approval.request').length === 2);
  const first = await session.answer('once');
  t.equal(first.command, 'touch A');
  t.same(await session.request('approval.respond', { prompt_id: first.prompt_id, choice: 'once' }), {
    status: 'already_resolved',
  });
  await session.next('tool.complete');
  t.same([world.has('A'), world.has('B')], [true, false]);
  await session.answer('deny');
  await turn;
  t.notOk(world.has('B'));
  t.match(world.model.results(), [{ isError: false }, { isError: true }]);
});

t.test('an answer given ahead does not cover the same command in another folder', async (t) => {
  const world = await makeWorld(t, {
    files: { 'sub/keep': '', 'move.sh': 'cd sub' },
    replies: [[shell('. ./move.sh'), shell('touch marker')], 'Done.'],
  });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  const [first, second] = [await session.next('approval.request'), await session.next('approval.request')];
  for (const { prompt_id } of [second, first]) await session.request('approval.respond', { prompt_id, choice: 'once' });
  t.match(await session.answer('deny'), { command: 'touch marker', cwd: join(world.project, 'sub') });
  await turn;
  t.notOk(world.has('marker') || world.has('sub/marker'));
});

t.test('two edits of one file are each shown once, against the file as it then is', async (t) => {
  const edit = (old_string, new_string) => call('patch', { path: 'f', old_string, new_string });
  const world = await makeWorld(t, {
    files: { f: 'one\ntwo\n' },
    replies: [[edit('one', '1'), edit('two', '2')], 'ok'],
  });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  t.match((await session.answer('once')).diff, '-one\n+1\n two');
  t.match((await session.answer('once')).diff, ' 1\n-two\n+2');
  await turn;
  t.equal(world.read('f'), '1\n2\n');
});

t.test('an expired request costs only its call, and is not called a refusal', async (t) => {
  const world = await makeWorld(t, {
    home: { 'config.yaml': 'approvals: {timeout: 0.3}' },
    replies: [[shell('touch A'), shell('echo went on')], 'A is left.', 'Back.'],
  });
  const session = await openSession(t, world);
  t.match(await session.turn('go'), { outcome: 'completed', held_back: [{ kind: 'call', subject: 'touch A' }] });
  t.match(world.model.results(), [{ text: /expired.*did not refuse/ }, { text: /went on/ }]);
  t.notOk(world.has('A'));
  t.match(readFileSync(join(world.hermesHome, 'tui/decisions.jsonl'), 'utf8'), /touch A.*expired/);
  t.equal((await session.turn('hi')).held_back, undefined);
});

t.test('an interrupt ends a stubborn command, and hands the queue back unsent', async (t) => {
  const stubborn = `trap '' INT TERM HUP; echo $$ > pid; echo begun; while :; do sleep 1; done`;
  const world = await makeWorld(t, { replies: [[shell(stubborn), shell('touch later')], 'Hello.'] });
  const session = await openSession(t, world, { yolo: true });
  const turn = session.turn('go');
  await session.next('tool.update', ({ output }) => output?.includes('begun'));
  t.match(await session.submit('and then this'), { status: 'queued' });
  await session.request('session.interrupt');
  t.match(await turn, { outcome: 'interrupted' });
  t.match(await session.next('prompt.returned'), { inputs: [{ text: 'and then this' }] });
  await until(() => !isAlive(Number(world.read('pid'))));

  await session.turn('hi');
  t.equal(world.model.requests.length, 2);
  t.match(world.model.results(), [{ text: /begun/, isError: true }, { text: /Not run/ }]);
  t.notOk(world.has('later'));
});

t.test('a message sent mid-turn waits, then has a turn of its own', async (t) => {
  const pause = gate();
  const world = await makeWorld(t, { replies: [[say(['One', pause, '.'])], 'Two.'] });
  const session = await openSession(t, world);
  await session.submit('first');
  const second = session.turn('second');
  await session.next('session.info', ({ pending }) => pending[0]?.text === 'second');
  pause.open();
  await second;
  t.same(spoken(world.model.requests[1]), ['user: first', 'assistant: One.', 'user: second']);
});

t.test('malformed, unknown and ill-typed calls never run, and the model is told why', async (t) => {
  const calls = [badCall('terminal', '{"command": "touch m"'), call('shell', {}), call('terminal', { command: {} })];
  const world = await makeWorld(t, { replies: [calls, 'Sorry.'] });
  const session = await openSession(t, world, { yolo: true });
  await session.turn('go');
  t.match(world.model.results(), [{ text: /could not be read/ }, { text: /no tool "shell"/ }, { text: /command/ }]);
  t.notOk(world.has('m'));
});

t.test('a cut or stalled reply is retried visibly, and its half call never runs', async (t) => {
  const half = () => halfCall('terminal', '{"command": "touch half"}');
  const world = await makeWorld(t, {
    home: { 'config.yaml': 'agent: {stall_timeout: 2}' },
    replies: [[say('Void.'), half(), hold()], [half(), cut()], 'Whole.'],
  });
  const session = await openSession(t, world, { yolo: true });
  t.match(await session.turn('go'), { outcome: 'completed', text: 'Whole.' });
  t.match(session.notices(), [/Retry 1 of 3/, /Retry 2 of 3/]);
  const { messages } = await session.request('session.resume');
  t.same(
    messages.filter(({ role }) => role === 'assistant').map(({ text }) => text),
    ['Whole.'],
  );
  t.notOk(world.has('half'));
});

t.test('every stop reason has its ending', async (t) => {
  const world = await makeWorld(t);
  const session = await openSession(t, world, { yolo: true });
  const cases = [
    [
      [[say('Part one, '), halfCall('terminal', '{"command":"touch m'), stop('max_tokens')], 'two.'],
      { text: 'Part one, two.' },
    ],
    [[[say('Wait. '), stop('pause_turn')], 'Go.'], { outcome: 'completed', text: 'Wait. Go.' }],
    [[[say('Cut'), stop('stop_sequence')]], { outcome: 'completed' }],
    [[[shell('touch m'), stop('refusal')]], { outcome: 'failed', error: /declined/ }],
    [[[say('So'), stop('model_context_window_exceeded')]], { outcome: 'failed', error: /context window/ }],
    [
      [[shell('touch m'), stop('schema_enforcement_failed')]],
      { outcome: 'failed', error: /schema_enforcement_failed/ },
    ],
    [['Still fine.'], { outcome: 'completed' }],
  ];
  for (const [replies, ending] of cases) {
    world.model.add(...replies);
    t.match(await session.turn('go'), ending);
  }
  t.notOk(world.has('m'));
});

t.test('agent.max_turns bounds a turn', async (t) => {
  const read = () => call('read_file', { path: 'a' });
  const world = await makeWorld(t, {
    files: { a: 'x' },
    home: { 'config.yaml': 'agent: {max_turns: 2}' },
    replies: [read(), read()],
  });
  const session = await openSession(t, world);
  t.match(await session.turn('go'), { outcome: 'failed', error: /after 2 rounds/ });
});

t.test('a prompt that the model never answered goes back to the user, and is not sent twice', async (t) => {
  const world = await makeWorld(t, { replies: ['Hi.', fail(400, 'bad day'), 'Better.'] });
  const first = await openSession(t, world);
  await first.turn('hello');
  t.match(await first.turn('precious'), { outcome: 'failed', error: /bad day/ });
  t.match(await first.next('prompt.returned'), { inputs: [{ text: 'precious' }] });
  await first.engine.stop('SIGKILL');

  const second = await openSession(t, world, { resume: { latest: true } });
  t.match(second.snapshot.unsent, [{ text: 'precious' }]);
  await second.turn('precious');
  t.same(spoken(world.model.requests[2]), ['user: hello', 'assistant: Hi.', 'user: precious']);
});

t.test('a refused key is traced to its source and asked for again; the turn then goes on', async (t) => {
  const world = await makeWorld(t, {
    home: { '.env': '# mine\r\nexport ANTHROPIC_API_KEY="dummy-old"\r\nOTHER=1\r\n' },
    replies: ['In.'],
  });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  for (const [expected, answer] of [
    [/refused.*\.hermes\/\.env/, 'two words'],
    [/not a key/, ` ${DUMMY_KEY}\n`],
  ]) {
    const { prompt_id, question } = await session.next('clarify.request');
    t.match(question, expected);
    await session.request('clarify.respond', { prompt_id, answer });
  }
  t.match(await turn, { text: 'In.' });
  const envFile = join(world.hermesHome, '.env');
  t.equal(readFileSync(envFile, 'utf8'), `# mine\r\nANTHROPIC_API_KEY=${DUMMY_KEY}\r\nOTHER=1\r\n`);
  t.equal(statSync(envFile).mode & 0o777, 0o600);
  t.notMatch(JSON.stringify(session.events), DUMMY_KEY);
});

t.test('a config broken mid-session warns once, and the last good settings hold', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'model: claude-haiku-4-5' }, replies: ['a', 'b'] });
  const session = await openSession(t, world);
  writeFileSync(join(world.hermesHome, 'config.yaml'), 'model: [\n');
  await session.turn('one');
  await session.turn('two');
  t.equal(session.notices().length, 1);
  t.match(session.notices(), [/config\.yaml, line \d.*last good/]);
  t.equal(world.model.requests[1].model, 'claude-haiku-4-5');
});

t.test('AGENTS.md is read from the git root down, but never through a link to a secret', async (t) => {
  const world = await makeWorld(t, {
    files: { 'AGENTS.md': 'ROOT RULE', '.env': 'SECRET', 'a/keep': '', 'a/b/AGENTS.md': 'LEAF RULE' },
    replies: ['ok'],
  });
  execFileSync('git', ['init', '-q'], { cwd: world.project, env: world.env });
  symlinkSync('../.env', join(world.project, 'a/AGENTS.md'));
  const session = await openSession(t, world, { cwd: join(world.project, 'a/b') });
  await session.turn('go');
  const system = JSON.stringify(world.model.requests[0].system);
  t.match(system, /ROOT RULE.*LEAF RULE/);
  t.notMatch(system, 'SECRET');
});

t.test('a key that was entered and then revoked can be corrected in the file that the refusal names', async (t) => {
  // A refused key is tried in both of the usual headers.
  const replies = [fail(401, 'revoked'), fail(401, 'revoked')];
  const world = await makeWorld(t, { env: { ANTHROPIC_API_KEY: 'dummy-old' }, replies });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  for (const answer of [DUMMY_KEY, null]) {
    const { prompt_id } = await session.next('clarify.request');
    await session.request('clarify.respond', { prompt_id, answer });
  }
  t.match(await turn, { outcome: 'failed', error: /\.env; correct it there/ });
  writeFileSync(join(world.hermesHome, '.env'), 'ANTHROPIC_API_KEY=dummy-corrected\n');
  await session.submit('again');
  await session.next('clarify.request');
  t.match(JSON.stringify(world.model.requests.at(-1).headers), 'dummy-corrected');
});

t.test('an interrupt in the last allowed round is an interrupt, not a failure', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'agent: {max_turns: 1}' }, replies: [shell('touch a')] });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  await session.next('approval.request');
  await session.request('session.interrupt');
  t.match(await turn, { outcome: 'interrupted' });
});
