import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { startGateway } from '../support/gateway.js';
import { call, think } from '../support/model-server.js';
import { run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { makeWorld } from '../support/world.js';

const read = (path) => call('read_file', { path });
const systemOf = (world) => world.model.requests.at(-1).system[0].text;
const RULES = {
  files: { 'AGENTS.md': 'ROOT RULE', 'sub/CLAUDE.md': 'SUB RULE', 'sub/a': 'a', 'sub/deep/b': 'b' },
  home: {
    'SOUL.md': 'I AM SOUL',
    'config.yaml': 'agent:\n  system_prompt: MY WORD\n  personalities: {Dry: {tone: arid}}\n',
  },
};

/** In the order that the cache reads them, without the breakpoints, which move, and without the closing brackets. */
function cachedBytes({ tools, system, messages }) {
  const json = JSON.stringify([tools, system, messages], (key, value) => (key === 'cache_control' ? undefined : value));
  return json.replace(/[\]}]+$/, '');
}

t.test('each request begins with the bytes of the one before, across turns, modes and a resume', async (t) => {
  const replies = [[think('Hm.'), read('sub/a'), read('sub/deep/b')], 'One.', 'Two.', read('sub/a'), 'Three.'];
  const world = await makeWorld(t, { ...RULES, replies });
  const first = await openSession(t, world);
  await first.turn('one');
  for (const command of ['/context all', '/usage', '/approvals plan']) await first.command(command);
  await first.turn('two');
  await first.engine.stop('SIGKILL');
  const session = await openSession(t, world, { resume: { latest: true } });
  await session.turn('three');
  const sent = world.model.requests.map(cachedBytes);
  t.equal(sent.length, 5);
  sent.slice(1).forEach((bytes, index) => t.equal(bytes.slice(0, sent[index].length), sent[index]));

  t.match(systemOf(world), /^I AM SOUL[^]*MY WORD[^]*ROOT RULE/);
  t.equal(sent.at(-1).split('SUB RULE').length, 2, "a subfolder's file is given once");

  const { output, chart, chart_line } = await session.request('slash.exec', { command: '/ctx all' });
  const { context_tokens, context_window } = session.payloads('session.info').at(-1).info;
  t.match(output, /Context files +\d[^]*Conversation[^]*Free[^]*3 tool[^]*Toolsets[^]*AGENTS\.md/);
  t.equal(
    chart.reduce((sum, { tokens }) => sum + tokens, 0),
    context_window,
  );
  t.match(output.split('\n')[chart_line], chart[0].label);
  t.same(chart.at(-1), { label: 'Free', tokens: context_window - context_tokens });

  await t.rejects(session.command('/personality nobody'), /no personality "nobody"/);
  await session.command('/personality DRY');
  t.match(await session.command('/personality'), /pirate[^]*\* dry/);
  world.model.add('Four.', 'Five.');
  await session.turn('four');
  t.match(systemOf(world), 'Tone: arid');
  await session.command('/personality none');
  await session.turn('five');
  t.equal(systemOf(world), world.model.requests[0].system[0].text);
  t.notMatch(readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8'), 'personality:');
});

t.test('--ignore-rules leaves out context files and SOUL.md', async (t) => {
  const world = await makeWorld(t, { ...RULES, replies: [read('sub/a'), 'ok'] });
  await run(world, ['--ignore-rules', '-z', 'go']);
  t.notMatch(JSON.stringify(world.model.requests[1]), /ROOT RULE|SUB RULE|I AM SOUL/);
  t.match(systemOf(world), /^You are Hermes[^]*MY WORD/);
});

t.test('ignoring rules is a matter of one session, not of its engine', async (t) => {
  const world = await makeWorld(t, { ...RULES, replies: ['a', 'b'] });
  const gateway = await startGateway(t, world);
  for (const ignore_rules of [true, false]) await (await gateway.open({ cwd: world.project, ignore_rules })).turn('go');
  t.same(
    world.model.requests.map(({ system }) => JSON.stringify(system).includes('ROOT RULE')),
    [false, true],
  );
});

// The loopback model counts two tokens for a reply of up to four characters, and so these cost $1 each.
const PRICED =
  'model: mine\nspending:\n  cap_usd: 1\n  prices: {mine: {input: 0, output: 500000, cache_read: 0, cache_write: 0}}';

t.test('the cap pauses a turn until it is raised, and undone turns still count', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': PRICED }, replies: ['a', 'b', 'c'] });
  const session = await openSession(t, world);
  await session.turn('one');
  t.equal(session.payloads('session.info').at(-1).info.cost_usd, 1);
  t.match(await session.command('/topup'), /\$1\.00.*cap is \$1\.00, which is reached/);

  for (const [answer, outcome, requests] of [
    ['no', 'failed', 1],
    ['yes', 'completed', 2],
  ]) {
    const turn = session.turn('two');
    const { prompt_id, kind } = await session.next('clarify.request');
    t.same([kind, world.model.requests.length], ['confirm', 1]);
    await session.request('clarify.respond', { prompt_id, answer });
    t.same([(await turn).outcome, world.model.requests.length], [outcome, requests]);
  }

  const interrupted = session.turn('three');
  await session.next('clarify.request');
  await session.request('session.interrupt');
  t.match(await interrupted, { outcome: 'interrupted' });

  const turn = session.turn('three');
  const { prompt_id } = await session.next('clarify.request');
  for (const amount of ['-1', '0', 'lots', '1e9']) await t.rejects(session.command(`/topup ${amount}`), /above 0/);
  t.match(await session.command('/topup $0.50'), /cap is \$2\.50, which leaves \$0\.50/);
  await session.next('clarify.settled', (settled) => settled.prompt_id === prompt_id);
  t.match(await turn, { text: 'c' });

  await session.command('/undo 2 --yes');
  t.match(await session.command('/usage'), /calls +3\n[^]*Cache hits +[1-9][^]*Cost +\$3\.00; the cap is \$2\.50/);
  await session.engine.stop('SIGTERM');
  t.match(await run(world, ['-c', '-z', 'four']), { code: 2, stderr: /Stopped.*\$3\.00.*\$2\.50/ });
  t.equal(world.model.requests.length, 3);
});

t.test('an unknown price is unknown, and a cap says that it cannot hold', async (t) => {
  const home = { 'config.yaml': 'model: mystery\nspending: {cap_usd: 1}' };
  const world = await makeWorld(t, { home, replies: ['a', 'b'] });
  const session = await openSession(t, world);
  await session.turn('one');
  await session.turn('two');
  t.equal(session.notices().filter((text) => /cannot be enforced for mystery/.test(text)).length, 1);
  t.equal(session.payloads('session.info').at(-1).info.cost_usd, null);
  t.match(await session.command('/usage'), /Cost +unknown/);
  t.match(await session.command('/topup'), /unknown[^]*cannot be enforced/);
});

t.test('the user hears once of each project file that cannot be used', async (t) => {
  const huge = 'x'.repeat(4 * 1024 * 1024 + 1);
  const files = { 'AGENTS.md': huge, 'sub/AGENTS.md': huge, 'sub/a': 'a' };
  const world = await makeWorld(t, { files, replies: ['One.', read('sub/a'), 'Two.'] });
  const session = await openSession(t, world);
  writeFiles(world.project, { '.hermes/config.yaml': 'approvals: [' });
  await session.turn('one');
  writeFiles(world.project, { '.hermes/config.yaml': '' });
  await session.turn('two');
  t.match(session.notices(), {
    length: 3,
    0: /config\.yaml/,
    1: /project\/AGENTS\.md could not be read \(it is over 4 MiB\)/,
    2: /sub\/AGENTS\.md could not be read/,
  });
});

t.test('a SOUL.md that cannot be read is named, and the usual identity stands in', async (t) => {
  const world = await makeWorld(t, { home: { 'SOUL.md': 'x'.repeat(4 * 1024 * 1024 + 1) }, replies: ['One.'] });
  const session = await openSession(t, world);
  await session.turn('one');
  t.match(session.notices(), { length: 1, 0: /SOUL\.md could not be read \(it is over 4 MiB\)/ });
  t.match(JSON.stringify(world.model.requests[0]), 'You are Hermes');
});
