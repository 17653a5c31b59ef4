import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { configure, journalOf, mock, reaches } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { writeFiles } from '../support/scratch.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const world = await makeWorld(t);
const { model } = world;
const ODD = { name: 'odd name', inputSchema: { anyOf: [{ properties: { 'a b': { type: 'string' } } }] } };
const servers = {
  healthy: mock({ journal: 'journal', extra: [ODD, { description: 'nameless' }] }),
  late: mock({ waitsFor: 'go' }, { trust: 'untrusted', tools: { include: 'l*' } }),
  silent: mock({ isSilent: true }),
  missing: { command: 'no-such-program' },
  wrong: { command: 'node', args: 'one' },
  unused: { enabled: false },
};
const rules = { approvals: { allow: ['tool(mcp__*__crash)', 'tool(mcp__*__ask)', 'tool(mcp__*__hang)'] } };
configure(world, servers, rules);
const session = await openSession(t, world);

const offered = () => model.tools().map(({ name }) => name);
const starts = (name) => journalOf(world, name).filter((line) => line.startsWith('start'));

/** One turn with one call. `meanwhile` answers what it raises. */
async function use(name, input, meanwhile) {
  model.add(call(`mcp__${name}`, input), 'Done.');
  await Promise.all([session.turn('go'), meanwhile?.()]);
  return model.results()[0];
}

async function reply(answer) {
  const question = await session.next('clarify.request');
  await session.request('clarify.respond', { prompt_id: question.prompt_id, answer });
  return question;
}

t.test('slow and broken servers hold up neither the others nor a turn', async (t) => {
  await reaches(session, { healthy: 'connected', late: 'connecting', silent: 'connecting', missing: 'failed' });
  t.match(await use('healthy__look'), { text: /seen by/, isError: false });
  t.notOk(offered().includes('mcp__late__look'));

  writeFiles(world.project, { go: '' });
  await reaches(session, { late: 'connected' });
  t.match(await use('late__look', {}, () => session.answer('once')), { text: /seen by/ }, 'untrusted, so it asked');
  t.same(
    offered().filter((name) => name.startsWith('mcp__late')),
    ['mcp__late__look'],
  );
  t.match(session.notices().join('\n'), /wrong.args must be a list.*\n.*"no-such-program" was not found/);
  t.equal(session.notices().length, 2);
  t.match(
    await session.command('/mcp'),
    /healthy +connected +7 tools\n.*\nsilent +connecting\nmissing +failed[^]*unused +off/,
  );
});

t.test('a call shows its arguments as the server gets them, and a grant covers that tool', async (t) => {
  let request;
  const result = await use('healthy__odd_name', { a_b: 'x' }, async () => (request = await session.answer('session')));
  t.match(request, { action: 'external', asker: /mcp-healthy/, command: '{\n  "a b": "x"\n}' });
  t.same(request.rules, ['tool(mcp__healthy__odd_name)']);
  t.equal(result.text, 'odd name got {"a b":"x"}');
  t.match(await use('healthy__odd_name'), { isError: false });
});

t.test('a changed list is in the next request', async (t) => {
  await use('healthy__grow', {}, () => session.answer('once'));
  t.ok(offered().includes('mcp__healthy__grown'));
});

t.test('an interrupt cancels the call at the server', async (t) => {
  model.add(call('mcp__healthy__hang'));
  const turn = session.turn('go');
  await until(() => journalOf(world).includes('call hang'));
  await session.request('session.interrupt');
  t.equal((await turn).outcome, 'interrupted');
  await until(() => journalOf(world).includes('cancelled'));
});

t.test('a server that dies fails that call alone, and comes back', async (t) => {
  t.match(await use('healthy__crash'), { text: /exited with code 3/, isError: true });
  t.match(await use('healthy__look'), { isError: false });
  t.equal(starts().length, 2);
});

t.test('a second session shares the servers, and gets its own questions', async (t) => {
  const { session_id } = await session.request('session.create', { session_id: undefined });
  model.add(
    call('mcp__healthy__ask', { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } }),
    'Ok.',
  );
  await session.request('prompt.submit', { session_id, text: 'go', input_id: 'other' });
  const { prompt_id } = await session.next('clarify.request');
  t.equal(session.events.findLast(({ type }) => type === 'clarify.request').session_id, session_id);
  await session.request('clarify.respond', { session_id, prompt_id, answer: 'no' });
  await session.next('message.complete', ({ text }) => text === 'Ok.');
  t.equal(model.results()[0].text, '{"action":"decline"}');
  await session.request('session.close', { session_id });
  t.match(await use('healthy__look'), { isError: false });
  t.equal(starts().length, 2);
});

t.test('edits to the settings take effect, and /reload-mcp asks', async (t) => {
  const [, pid] = starts().at(-1).split(' ');
  configure(world, { noisy: mock({ isNoisy: true }), hasty: mock({}, { timeout: 0.3 }) }, rules);
  await session.command('/mcp');
  await reaches(session, { noisy: 'connected', hasty: 'connected' });
  await until(() => !isAlive(pid));
  const [output] = await Promise.all([session.command('/reload-mcp'), reply('no')]);
  t.equal(output, 'Nothing was restarted.');
});

t.test('noise goes to a bounded log', async (t) => {
  t.match(await use('noisy__look'), { isError: false });
  t.match(await session.command('/mcp log noisy'), /red alert\n[^]*Welcome to the noisy server/);
  const path = join(world.hermesHome, 'tui/logs/mcp-noisy.log');
  const log = await until(
    () => journalOf(world, `../home/.hermes/tui/logs/mcp-noisy.log`).length > 1 && readFileSync(path),
  );
  t.ok(log.length <= 64_000 && !log.includes('\x1b'));
});

t.test('a call times out, but not while the user fills in a form', async (t) => {
  t.match(await use('hasty__hang'), { text: /No answer came within 0.3 s/, isError: true });
  const requestedSchema = { type: 'object', properties: { age: { type: 'integer', minimum: 18 } }, required: ['age'] };
  const result = await use('hasty__ask', { message: 'How old?', requestedSchema }, async () => {
    t.match(await reply('yes'), { kind: 'confirm', title: /hasty/, question: /How old\?/ });
    const later = Date.now() + 500;
    await until(() => Date.now() > later);
    await reply('7');
    t.match(await reply('30'), { question: /must be a whole number, at least 18/ });
  });
  t.same(JSON.parse(result.text), { action: 'accept', content: { age: 30 } });
});

t.test('an idle server stops, a lazy one does not start, and a call starts either', async (t) => {
  const sleepy = mock({ journal: 'sleepy' }, { lazy: true, idle_timeout_seconds: 0.1 });
  configure(world, { sleepy });
  await session.command('/mcp');
  await reaches(session, { sleepy: 'idle' });
  await until(() => !isAlive(starts('sleepy')[0].split(' ')[1]));
  configure(world, { renamed: sleepy });
  t.match(await session.command('/mcp'), /renamed +idle +6 tools/);
  t.equal(starts('sleepy').length, 1);
  t.match(await use('renamed__look'), { isError: false });
  t.equal(starts('sleepy').length, 2);
});

t.test('arguments sent as strings are fitted to the schema before the user sees them', async (t) => {
  const properties = {
    n: { type: 'integer' },
    'is on': { type: 'boolean' },
    l: { type: 'array' },
    s: { type: 'string' },
  };
  configure(world, { typed: mock({ extra: [{ name: 'take', inputSchema: { type: 'object', properties } }] }) });
  await session.command('/reload-mcp now');
  let request;
  const sent = { n: '5', is_on: 'true', l: '["a","b"]', s: '7' };
  const { text } = await use('typed__take', sent, async () => (request = await session.answer('once')));
  const meant = { n: 5, 'is on': true, l: ['a', 'b'], s: '7' };
  t.strictSame(JSON.parse(request.command), meant);
  t.equal(text, `take got ${JSON.stringify(meant)}`);
});

t.test('many tiny tools wait for a search too', async (t) => {
  configure(world, { tiny: mock({ count: 130 }) });
  await session.command('/reload-mcp now');
  model.add('Hello.');
  await session.turn('hi');
  t.notMatch(offered().join(), 'mcp__tiny');
});

t.test('500 tools cost little, and the last is found, gated and called', async (t) => {
  configure(world, { big: mock({ count: 500, padding: 1000 }) });
  t.match(await session.command('/reload-mcp now'), /big +connected +500 tools/);
  const first = model.requests.length;
  model.add(call('tool_search', { query: 'number 499' }), call('mcp__big__tool_499', { n: 1 }), 'Done.');
  const [, request] = await Promise.all([session.turn('hi'), session.answer('once')]);
  t.ok(JSON.stringify(model.requests[first]).length < 40_000);
  t.ok(offered().includes('mcp__big__tool_499'));
  t.equal(request.tool, 'mcp__big__tool_499');
  t.equal(model.results()[0].text, 'tool_499 got {"n":1}');
});
