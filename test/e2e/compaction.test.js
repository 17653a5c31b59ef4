import { readFileSync } from 'node:fs';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, cut, fail, hold, say, stop, think } from '../support/model-server.js';
import { sessionFiles, spoken } from '../support/program.js';
import { makeWorld } from '../support/world.js';

const isSummary = (request) => !request.tools;
const sizeOf = (request) => JSON.stringify(request.messages).length;
const lastSent = (world) => JSON.stringify(world.model.requests.at(-1).messages);
const tooLong = () => fail(400, 'prompt is too long: 9 tokens > 8 maximum');
const read = (path) => call('read_file', { path });
const lines = (count) => 'a line of some length that fills the window\n'.repeat(count);
const configured = (yaml) => ({ 'config.yaml': `agent: {api_max_retries: 0}\n${yaml}` });

/** From here on `answer` gives every reply. */
function answerWith(world, answer) {
  world.model.add(function again(request) {
    world.model.add(again);
    return answer(request);
  });
}

t.test('a summary that fails changes nothing; one that works can be resumed and undone', async (t) => {
  const world = await makeWorld(t, { home: configured('') });
  const first = await openSession(t, world);
  t.match(await first.command('/compress'), /nothing old enough/);
  for (let turn = 1; turn <= 40; turn++) {
    world.model.add(`Answer ${turn}. ${lines(2)}`);
    await first.turn(turn === 5 ? 'SENTINEL' : `request ${turn}`);
  }
  const failures = [
    [fail(529), /529/],
    [[say('Half'), cut()], /connection/i],
    [[], /empty/],
    [[say('Half'), stop('max_tokens')], /cut short/],
    [lines(500), /no shorter/],
  ];
  for (const [reply, cause] of failures) {
    world.model.add(reply, 'ok');
    const output = await first.command('/compact');
    t.match([output, output], [/failed, so the conversation is unchanged/, cause]);
    await first.turn('again');
    t.match(lastSent(world), 'SENTINEL');
  }

  world.model.add(hold());
  const sent = world.model.requests.length;
  const cancelled = first.command('/compress');
  await world.model.request(sent + 1);
  t.match(first.notices().at(-1), /^Summarising/);
  t.match(await first.command('/compress here 3 --preview'), /summarise 84 messages.*keep 6 messages/);
  await first.request('session.interrupt');
  t.match(await cancelled, /Interrupted.*unchanged/);
  await t.rejects(first.command('/compress here lots'), /not a whole number/);

  const before = first.payloads('session.info').at(-1).info.context_tokens;
  world.model.add('THE GIST');
  t.match(await first.command('/compress the parser'), /^Compacted/);
  t.match(lastSent(world), /<user>SENTINEL<\/user>.*the parser/);
  const after = first.payloads('session.info').at(-1).info.context_tokens;
  t.ok(after < before);
  await first.engine.stop('SIGKILL');

  const second = await openSession(t, world, { resume: { latest: true } });
  t.equal(second.snapshot.info.context_tokens, after);
  t.match(JSON.stringify(second.snapshot.messages), 'SENTINEL');
  t.match(readFileSync(sessionFiles(world)[0], 'utf8'), 'SENTINEL');
  world.model.add('ok', 'SECOND GIST', 'ok', 'ok');
  await second.turn('next');
  t.match(lastSent(world), /THE GIST.*request 40.*next/);
  t.notMatch(lastSent(world), 'SENTINEL');

  await second.command('/compress here 1');
  t.match(lastSent(world), 'THE GIST', 'an earlier summary goes into the next');
  await second.turn('last');
  t.match(spoken(world.model.requests.at(-1)), [/SECOND GIST/, 'user: next', 'assistant: ok', 'user: last']);

  await second.command('/undo 3 --yes');
  await second.turn('back');
  t.match(lastSent(world), 'SENTINEL');
  t.notMatch(lastSent(world), 'GIST');
});

t.test('a history too long even to summarise is trimmed and read in parts', async (t) => {
  const world = await makeWorld(t, { home: configured('compression: {enabled: false}'), files: { a: lines(300) } });
  const session = await openSession(t, world);
  for (let turn = 1; turn <= 12; turn++) {
    world.model.add(read('a'), 'Read.');
    await session.turn(`request ${turn}.`);
  }
  const limit = 9000;
  const accepted = [];
  answerWith(world, (request) => {
    if (sizeOf(request) > limit) return tooLong();
    accepted.push(JSON.stringify(request.messages));
    return `GIST ${accepted.length}.`;
  });
  const sent = world.model.requests.length;
  t.match(await session.turn('more'), { outcome: 'failed', error: /too long.*\/compress/ });
  t.equal(world.model.requests.length, sent + 1, 'nothing is automatic while it is switched off');

  t.match(await session.command('/compress here 0'), /^Compacted/);
  t.ok(accepted.length > 1 && world.model.requests.length - sent < 24);
  for (let turn = 1; turn <= 12; turn++) t.match(accepted.join(), `request ${turn}.`);
  t.match(accepted.at(-1), `GIST ${accepted.length - 1}.`);
  t.match(await session.turn('more'), { outcome: 'completed' });
  t.match(spoken(world.model.requests.at(-1)), ['user: request 12.', `GIST ${accepted.length - 1}.`, 'user: more']);
});

t.test('a long turn compacts by itself, and keeps its request, its last calls and plan mode', async (t) => {
  const world = await makeWorld(t, {
    home: configured('compression: {threshold_tokens: 12000}'),
    files: { a: lines(100) },
  });
  const session = await openSession(t, world);
  await session.command('/approvals plan');
  let rounds = 0;
  answerWith(world, (request) => {
    if (isSummary(request)) return 'THE GIST';
    return ++rounds <= 12 ? [think('Hm.'), read('a')] : 'Done.';
  });
  t.match(await session.turn('THE TASK'), { outcome: 'completed', text: 'Done.' });
  const { requests } = world.model;
  t.equal(requests.filter(isSummary).length, 1);
  const resumed = requests[requests.findIndex(isSummary) + 1];
  t.match(spoken(resumed), ['user: THE TASK', /THE GIST/, /Plan mode is on/]);
  t.match(JSON.stringify(resumed.messages), /tool_use.*tool_result/);
  t.notMatch(JSON.stringify(resumed.messages), '"thinking"');
  t.match(session.notices().at(-1), /^Compacted/);
  t.match(await session.command('/usage'), /Model calls +14\n[^]*compression +\S+ +1 call/);
});

t.test('an overflow is compacted and retried, a bounded number of times', async (t) => {
  const world = await makeWorld(t, { home: configured(''), replies: [lines(60)] });
  const session = await openSession(t, world, { yolo: true });
  await session.turn('one');
  world.model.add(tooLong(), 'GIST ONE', lines(60));
  t.match(await session.turn('two'), { outcome: 'completed' });
  t.match(spoken(world.model.requests.at(-1)), [/GIST ONE/, 'user: two']);

  const touch = call('terminal', { command: 'touch m' });
  world.model.add([say('So, '), touch, stop('model_context_window_exceeded')], 'GIST TWO', lines(60));
  t.match(await session.turn('three'), { outcome: 'completed', text: /^So, a line/ });
  t.match(lastSent(world), /GIST TWO.*three.*window filled/);
  t.notOk(world.has('m'));

  answerWith(world, tooLong);
  const sent = world.model.requests.length;
  t.match(await session.turn('four'), { outcome: 'failed', error: /too long/ });
  t.ok(world.model.requests.length - sent <= 8);
  t.match(await session.next('prompt.returned'), { inputs: [{ text: 'four' }] });
});

t.test('a failed summary is not tried again before every request', async (t) => {
  const world = await makeWorld(t, { home: configured('compression: {threshold_tokens: 8000}') });
  const session = await openSession(t, world);
  world.model.add(lines(900), fail(529), 'a', 'b', 'c');
  for (const text of ['one', 'two', 'three', 'four']) t.match(await session.turn(text), { outcome: 'completed' });
  t.equal(world.model.requests.filter(isSummary).length, 1);
  t.match(session.notices().at(-1), /summary failed/);
});
