import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Project } from '#lib/engine/project/project.js';
import { leadingDuration } from '#lib/base/duration.js';
import { call, fail, gate, hold, startModel } from '../support/model-server.js';
import { standingWorld, verdict } from '../support/standing.js';
import { until } from '../support/wait.js';

const ALLOW = { kind: 'choice', choice: 'once' };
const GATE = 'echo ran >> runs; test -f ready || { echo not ready; exit 3; }';

t.test('a goal fails its gate once and then passes, on one approval', async (t) => {
  const w = await standingWorld(t);
  const fix = () => (writeFileSync(join(w.project, 'ready'), ''), 'Fixed.');
  w.model.add('Tried.', fix, `\`\`\`json\n${verdict('done', 'It is ready.')}\n\`\`\``);
  const limited = ['session:control', 'session:submit'];
  await t.rejects(w.command(`/goal gate add ${GATE}`, limited), /lacks session:approve/);
  const [denied] = await Promise.all([w.command('/goal gate add touch no'), w.answer({ ...ALLOW, choice: 'deny' })]);
  t.equal(denied, 'The gate was not added. You denied it.');
  const [, request] = await Promise.all([w.command(`/goal gate add ${GATE}`), w.answer(ALLOW)]);
  t.equal(request.command, GATE);
  t.notOk(w.has('runs'), 'adding does not run it');

  await w.command('/goal get ready: now\nverify: the file is there');
  await w.command('/subgoal say so');
  t.match(
    await w.command('/goal show'),
    /^Goal \(active\): get ready: now\n.*\nverify: the file is there\n.*\n1\. say so\nGates/,
  );
  t.match(await w.command('/goal something else'), /cannot be set during a turn/);
  await w.idleAfter(3);
  t.match(w.asked(2), /exit code 3.*not ready/);
  t.match(w.asked(3), /verify: the file is there.*1\. say so.*Fixed\./);
  t.equal(w.read('runs'), 'ran\nran\n');
  t.match(w.notices(), 'Goal met in 2 turns. It is ready.');
  t.equal(w.card('goal'), undefined);
  t.match(await w.command('/goal gate'), /no gates/);
});

t.test('a gate is retried three times, and obeys later policy', async (t) => {
  const w = await standingWorld(t, ['1', '2', '3', '4', '5', '6']);
  await w.command('/yolo on');
  await w.command(`/goal gate add ${GATE}`);
  await w.command('/goal get ready');
  await w.idleAfter(4);
  t.match(w.card('goal'), { state: 'paused', detail: /failed 4 times/ });
  await w.command('/yolo off');
  await w.command('/goal resume');
  await w.idleAfter(5);
  t.match(w.card('goal').detail, /now needs approval/);
  await Promise.all([w.command(`/goal gate add ${GATE}`), w.answer(ALLOW)]);
  appendFileSync(join(w.hermesHome, 'config.yaml'), 'approvals: { deny: ["echo *"] }\n');
  await w.command('/goal resume');
  await w.idleAfter(6);
  t.match(w.card('goal').detail, /may not run.*forbids/);
  t.equal(w.read('runs'), 'ran\n'.repeat(4));
});

t.test('a failing judge, a blocked verdict and the budget each pause a goal', async (t) => {
  const rounds = (count, answer) => Array.from({ length: count }, () => ['Worked.', answer]).flat();
  const w = await standingWorld(t, rounds(3, 'Looks fine to me'), 'goals: { max_turns: 6 }');
  await w.command('/goal tidy up');
  await w.idleAfter(6);
  t.match(w.card('goal').detail, /no verdict 3 times/);
  for (const [script, reason] of [
    [rounds(5, fail(400, 'no')), /judge failed 5 times/],
    [rounds(1, verdict('blocked', 'It needs a password.')), /^It needs a password$/],
    [rounds(6, verdict('continue', 'More.')), /used its 6 turns/],
  ]) {
    const total = w.model.requests.length + script.length;
    w.model.add(...script);
    await w.command('/goal resume');
    await w.idleAfter(total);
    t.match(w.card('goal'), { state: 'paused', detail: reason });
  }
});

t.test('waits cost no turn, and let a loop run', async (t) => {
  const w = await standingWorld(t, ['outcome: it is built\nChatter', 'Started.', verdict('wait', '', { seconds: 90 })]);
  t.match(await w.command('/goal draft build it'), /turns\.\noutcome: it is built$/);
  await w.idleAfter(3);
  t.match(w.card('goal'), { state: 'waiting', progress: '0 of 20 turns', detail: 'for 1m30s' });
  w.model.add('Looked.', 'Again.', verdict('wait'), 'Built.', verdict('done'));
  await w.command('/loop look --times 1');
  await w.idleAfter(4);
  w.clock.pass(89);
  t.notOk(w.session.state.running);
  w.clock.pass(1);
  await w.idleAfter(6);

  const child = spawn('cat');
  t.teardown(() => child.kill());
  await w.command(`/goal wait ${child.pid} the build`);
  w.clock.pass(7200);
  t.match(w.card('goal'), { state: 'waiting', detail: /the build/ });
  child.stdin.end();
  await once(child, 'exit');
  w.clock.pass(2);
  await w.idleAfter(8);
  t.match(w.notices(), 'Goal met in 1 turn.');
});

t.test("the user's input goes first, and an interrupt or a failure pauses", async (t) => {
  const first = gate();
  const w = await standingWorld(t, [[first, 'One.'], 'Two.', [hold()], 'Three.', verdict('continue'), fail(400, 'no')]);
  await w.command('/goal count');
  w.say('queued');
  first.open();
  await w.model.request(3);
  w.say('during the judge');
  await w.idleAfter(6);
  t.match([w.asked(2), w.asked(4)], [/queued/, /during the judge/]);
  t.match(w.card('goal'), { state: 'paused', detail: 'a turn failed' });
  t.same([w.session.snapshot().unsent, w.events.filter(({ type }) => type === 'prompt.returned')], [[], []]);

  w.model.add('Four.', [hold()]);
  await w.command('/goal resume');
  await w.model.request(8);
  w.session.interrupt();
  await w.idleAfter(8);
  t.match(w.card('goal'), { state: 'paused', detail: 'you interrupted it' });
});

t.test('an expired approval does not pause, and the spending cap does', async (t) => {
  const w = await standingWorld(
    t,
    [call('terminal', { command: 'touch a' }), 'Left.'],
    'approvals: { timeout: 0.05 }\n',
  );
  await w.command('/loop 30s make a');
  await w.idleAfter(2);
  t.not(w.card('loop').state, 'paused');
  appendFileSync(join(w.hermesHome, 'config.yaml'), 'spending: { cap_usd: 0.0000001 }\n');
  await w.command('/loop pause');
  await w.command('/loop resume');
  await until(() => w.card('loop').state === 'paused');
  t.match(w.card('loop').detail, /spending cap/);
});

t.test('a loop backs off while replies repeat, and ends when told', async (t) => {
  const same = ['00', '01', '03', '07', '15', '30'].map((minute) => `At 12:${minute}:00 nothing.`);
  const w = await standingWorld(t, [...same, 'News!', 'Done.\nLOOP_COMPLETE']);
  await w.command('/loop 5 things to check');
  for (const [index, seconds] of [60, 120, 240, 480, 900, 900, 60].entries()) {
    await w.idleAfter(index + 1);
    t.equal(w.card('loop').next_at - w.clock.now(), seconds * 1000);
    w.clock.pass(seconds);
  }
  await w.idleAfter(8);
  t.match(w.notices(), 'Loop ended after 8 runs');
  t.equal(w.clock.timers.size, 0);

  w.model.add('Red.', verdict('continue'), 'Green.', verdict('done', 'It is green.'));
  t.match(await w.command('/loop every 5s look --until "it is green"'), 'every 30s, the least');
  await w.idleAfter(10);
  w.clock.pass(30);
  await w.idleAfter(12);
  t.match(w.notices(), 'Loop ended after 2 runs: It is green.');
});

t.test('a looped command has no approve capability, and stops at the budget', async (t) => {
  const aliases = 'quick_commands: { free: { type: alias, target: /whoami }, aim: { type: alias, target: /goal } }';
  const w = await standingWorld(t, [], `loops: { max_ticks: 2 }\n${aliases}`);
  await t.rejects(w.command('/loop 1m /yolo on'), /cannot run in a loop/);
  await t.rejects(w.command('/loop 1m /aim high'), /\/goal cannot run in a loop/);
  await w.command('/loop 1m /free');
  await until(() => w.clock.timers.size);
  const config = join(w.hermesHome, 'config.yaml');
  writeFileSync(config, readFileSync(config, 'utf8').replace('/whoami', '/yolo'));
  w.clock.pass(60);
  await until(() => w.card('loop').state === 'paused');
  t.match(w.card('loop').detail, /lacks session:approve/);
  t.equal(w.session.permissions.bypass, null);
  await w.command('/loop 1m /version');
  await until(() => w.clock.timers.size);
  w.clock.pass(60);
  await until(() => w.card('loop').state === 'paused');
  t.match(w.card('loop'), { progress: '2 runs, every 1m', detail: /loops.max_ticks/ });
});

t.test('missed heartbeats merge, and keep a detached session open', async (t) => {
  const long = gate();
  const w = await standingWorld(t, [[long, 'Done.'], 'Nothing new.', 'Still nothing.']);
  await w.command('/hb every 90s any news?');
  w.say('long work');
  for (let ticks = 0; ticks < 5; ticks++) w.clock.pass(90);
  long.open();
  await w.idleAfter(2);
  t.same(w.shown('user'), ['long work', 'Heartbeat: any news?']);
  w.session.feed.isKept = true;
  await w.host.keeper.leave(w.session, w.viewer);
  w.clock.pass(90);
  await w.idleAfter(3);
  t.equal(w.host.sessions.length, 1);
  await w.command('/heartbeat off');
  await until(() => w.host.sessions.length === 0);
});

t.test('it survives reopening and compaction, and nothing runs unasked', async (t) => {
  const w = await standingWorld(t);
  await w.command('/heartbeat 10m any news?');
  await w.reopen();
  t.match(w.card('heartbeat'), { state: 'active', text: 'any news?' }, 'a session without a message is stored');
  w.model.add('Long. '.repeat(2000), verdict('wait'));
  await w.command('/goal paint the fence');
  await w.idleAfter(2);

  await w.reopen(false);
  w.model.add('Answered.');
  w.say('a one-shot question');
  await w.idleAfter(3);
  w.clock.pass(86_400);
  t.same([w.session.work.isPending, w.clock.timers.size], [false, 0]);

  await w.reopen();
  t.notOk(w.session.state.running);
  t.equal(w.card('heartbeat').next_at - w.clock.now(), 600_000);
  w.model.add('A summary.', 'Painting.', verdict('continue'), [hold()]);
  await w.command('/compress');
  w.say('go on');
  await w.model.request(7);
  t.match(JSON.stringify(w.model.requests[4].messages), /A summary.*standing goal.*paint the fence/);

  const file = join(w.session.services.config.home.sessions, `${w.session.id}.jsonl`);
  const atTheCrash = readFileSync(file);
  await w.host.keeper.leave(w.session, w.viewer);
  writeFileSync(file, atTheCrash);
  await w.reopen();
  t.match([w.card('goal'), w.card('heartbeat')], [{ detail: 'the last turn did not finish' }, { state: 'paused' }]);
});

t.test('an interval is read as people write it', async (t) => {
  for (const [text, seconds, rest] of [
    ['1h30m look', 5400, 'look'],
    ['5min look', 300, 'look'],
    ['1.5H look', 5400, 'look'],
    ['every 5 minutes look', 300, 'look'],
    ['every hour look', 3600, 'look'],
    ['every 90s', 90, ''],
  ])
    t.same(leadingDuration(text), [seconds * 1000, rest], text);
  for (const text of ['5 modules to check', 'every second line', 'every hourly job', '30 look', '5mb is too much'])
    t.equal(leadingDuration(text), undefined);
});

t.test('a word of control starts no work, and a goal is shown as it was typed', async (t) => {
  const w = await standingWorld(t, ['Done.', verdict('blocked'), 'Hello.'], 'goals: { max_turns: 1 }');
  t.match(await w.command('/goal help'), /^Usage/);
  for (const line of ['/goal cancel', '/goal off', '/loop off', '/loop list', '/heartbeat cancel'])
    t.match(await w.command(line), /^There is no/, line);
  t.equal(await w.command('/goal -- pause the music'), 'Goal set, with up to 1 turn.');
  await w.idleAfter(2);
  t.same(w.shown('user'), ['/goal -- pause the music']);
  t.match(await w.command('/subgoal list'), 'no further criteria');
  w.say('hi');
  await w.idleAfter(3);
  t.match(await w.command('/compress here 0 --preview'), 'keep 1 message (about 1 token).');
  await t.rejects(w.command('/compress music --prevew'), /no option --prevew/);
  t.match(await w.command('/undo 2 --yes'), 'from "/goal -- pause the music"');
});

t.test('bad input shows an example and changes nothing', async (t) => {
  const w = await standingWorld(t);
  const lines = ['goal draft', 'goal wait soon', 'goal gate add', 'goal gate remove 1', 'loop 5m', 'loop 99d look'];
  lines.push('loop look --times 0', 'loop look --times', 'loop look --until', 'loop /nonesuch', 'loop /loop a');
  lines.push('heartbeat 59s look', 'heartbeat look', 'heartbeat 5m');
  for (const line of lines) await t.rejects(w.command(line), { message: /as in: \/\w+ / }, line);
  await t.rejects(w.command('/moa hello'), /reference_models:/);
  for (const name of ['goal', 'subgoal', 'loop', 'heartbeat', 'plan', 'moa'])
    t.match(await w.command(name), /as in: \/|Usage/);
  t.same(w.session.log.entries, []);
});

t.test('/plan is enforced, offered, and carried out in the earlier mode', async (t) => {
  const write = (request) => {
    const [path] = /\.hermes\/plans\/\d{4}-\d\d-\d\d_\d{6}-add-a-flag\.md/.exec(JSON.stringify(request.messages));
    return [call('write_file', { path, content: '# Plan\n' }), call('write_file', { path: 'a.js', content: '' })];
  };
  const w = await standingWorld(t, [write, 'Planned.', 'Revised.', 'Carried out.']);
  const pick = (text) => w.answer({ kind: 'question', text });
  w.session.choose({ mode: 'smart' });
  await w.command('/plan Add a flag!');
  const { choices } = await pick('Keep planning');
  t.same([w.has('a.js'), w.session.permissions.mode], [false, 'plan']);
  w.say('smaller steps');
  await pick(choices[0]);
  await w.idleAfter(4);
  t.match(w.asked(4), /accepted the plan in .*add-a-flag.*Plan mode is off/);
  t.equal(w.session.permissions.mode, 'smart');

  w.model.add(write, 'Planned.');
  await w.command('/plan add a flag');
  await pick(choices[2]);
  await until(() => w.session.permissions.mode === 'smart');
  t.notOk(w.session.state.running);
});

t.test('/moa takes advice for one turn, and counts it', async (t) => {
  const advise = ({ model }) => (model === 'wise' ? 'Use a heap.' : fail(400, 'no'));
  const preset = '{ reference_models: [{ model: wise }, { model: broken }], aggregator: { model: actor } }';
  const w = await standingWorld(t, [advise, advise, 'A heap.', 'Hello.'], `moa: { presets: { default: ${preset} } }`);
  const usual = w.session.model.id;
  await w.command('/moa how to sort?');
  w.say('hello');
  await w.idleAfter(4);
  const [adviser, , actor, later] = w.model.requests;
  t.same([adviser.tools?.length ?? 0, actor.model, later.model], [0, 'actor', usual]);
  t.match([w.asked(1), w.asked(3)], [/how to sort/, /Use a heap/]);
  t.match(w.notices(), 'broken gave no advice');
  t.match(await w.command('/usage'), /moa/);
});

t.test("/moa's aggregator keeps an address of its own, also through an alias", async (t) => {
  const own = await startModel(t, ['Direct.', 'By alias.'], { key: 'own-key' });
  const spec = `{ provider: anthropic, model: actor, base_url: "${own.url}", api_key: own-key }`;
  for (const [index, aggregator] of [spec, '{ model: mine }'].entries()) {
    const preset = `{ reference_models: [{ model: wise }], aggregator: ${aggregator} }`;
    const w = await standingWorld(
      t,
      ['Hm.'],
      `model_aliases: { mine: ${spec} }\nmoa: { presets: { default: ${preset} } }`,
    );
    await w.command('/moa how?');
    t.equal((await own.request(index + 1)).model, 'actor');
    await w.idleAfter(1);
  }
});

t.test('a session is not closed for want of a viewer while it opens', async (t) => {
  const w = await standingWorld(t);
  await w.command('/heartbeat 10m any news?');
  await w.host.keeper.leave(w.session, w.viewer);
  t.capture(Project.prototype, 'readSettings', async () => {
    w.host.keeper.reviewSoon(w.session.id);
    await new Promise(setImmediate);
  });
  const session = await w.host.resume({ idOrTitle: w.session.id });
  t.ok(w.host.sessions.includes(session));
});
