// Subagents, sessions, processes and the user, all at work on the same files.
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession, spawnEngine } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { byTask, run } from '../support/program.js';
import { makeWorld } from '../support/world.js';

const read = (path, more) => call('read_file', { path, ...more });
const write = (path, content) => call('write_file', { path, content });
const patch = (path, old_string, new_string) => call('patch', { path, old_string, new_string });
const YOLO = { 'config.yaml': 'approvals: {mode: "off"}' };
const outcomes = (session) => session.payloads('tool.complete').map(({ name, state }) => `${name} ${state}`);

t.jobs = 2;

t.test('subagents in several engines patch one file, and every edit is in it', async (t) => {
  const teams = [0, 1].map((engine) => ['a', 'b', 'c'].map((name) => `${name}${engine}`));
  const lines = (change) =>
    teams
      .flat()
      .map((name) => `${change(name)};\n`)
      .join('');
  const world = await makeWorld(t, {
    home: YOLO,
    files: { 'index.ts': lines((name) => name) },
    replies: byTask({
      ...Object.fromEntries(
        teams.map((team, n) => [`team${n}`, [call('delegate_task', { tasks: team.map((goal) => ({ goal })) }), 'Ok.']]),
      ),
      ...Object.fromEntries(teams.flat().map((name) => [name, [patch('index.ts', name, name.toUpperCase()), 'Ok.']])),
    }),
  });
  const sessions = await Promise.all(teams.map(() => openSession(t, world, { engine: spawnEngine(t, world) })));
  await Promise.all(sessions.map((session, n) => session.turn(`Task: team${n}`)));
  t.equal(
    world.read('index.ts'),
    lines((name) => name.toUpperCase()),
  );
  t.same(readdirSync(world.project), ['index.ts']);
});

t.test('keys that are saved at once are all kept', async (t) => {
  const world = await makeWorld(t);
  const names = Array.from({ length: 8 }, (_, n) => `SERVICE${n}_API_KEY`);
  const results = await Promise.all(names.map((name) => run(world, ['config', 'set', name, 'dummy'])));
  t.same(
    results.filter(({ code }) => code !== 0),
    [],
  );
  t.same(readFileSync(join(world.hermesHome, '.env'), 'utf8').match(/^\w+/gm).sort(), names);
});

t.test('a resumed session knows the versions and encodings that it read', async (t) => {
  const world = await makeWorld(t, {
    files: { 'plan.md': 'Plan\n', 'same.md': 'Same\n', menu: Buffer.from('caf\xe9\ntea\n', 'latin1') },
    replies: [
      [read('plan.md'), read('same.md'), read('menu', { encoding: 'windows-1252' })],
      'Read.',
      [write('plan.md', 'Plan\nmine\n'), write('same.md', 'New\n'), patch('menu', 'tea', 'thé')],
      [read('plan.md'), write('plan.md', 'Plan\nmine\n')],
      write('plan.md', 'Plan\nby hand\nmine\n'),
      'Done.',
    ],
  });
  await run(world, ['--yolo', '-z', 'Read']);
  appendFileSync(join(world.project, 'plan.md'), 'by hand\n');
  await run(world, ['--yolo', '-c', '-z', 'Write']);
  t.match(world.model.results(4), [
    { text: /has changed since.*Read it again/ },
    { isError: false },
    { isError: false },
  ]);
  t.match(world.model.results(5)[1], { isError: true, text: /read in the same reply/ });
  t.same(['plan.md', 'same.md'].map(world.read), ['Plan\nby hand\nmine\n', 'New\n']);
  t.equal(readFileSync(join(world.project, 'menu'), 'latin1'), 'café\nthé\n');
});

t.test('an attached file counts as read, but not for a subagent, whose write the parent has not seen', async (t) => {
  const world = await makeWorld(t, {
    home: YOLO,
    files: { a: 'one\n' },
    replies: byTask({
      parent: [write('a', 'two\n'), call('delegate_task', { goal: 'child' }), write('a', 'four\n'), 'Done.'],
      child: [write('a', 'blind\n'), read('a'), write('a', 'three\n'), 'Ok.'],
    }),
  });
  const session = await openSession(t, world);
  await session.request('prompt.submit', { text: 'See @a', input_id: 'one', attachments: [{ path: 'a' }] });
  await session.next('message.complete');
  t.same(
    outcomes(session).filter((outcome) => outcome.startsWith('write_file')),
    ['succeeded', 'failed', 'succeeded', 'failed'].map((state) => `write_file ${state}`),
  );
  t.equal(world.read('a'), 'three\n');
});

t.test('a skill is replaced only as it was seen, also when the write has waited for approval', async (t) => {
  const skill = (body) => `---\nname: ship\ndescription: Ships\n---\n${body}\n`;
  const edit = (body) => call('skill_manage', { action: 'edit', name: 'ship', content: skill(body) });
  const view = call('skill_view', { name: 'ship' });
  const world = await makeWorld(t, {
    home: { ...YOLO, 'skills/ship/SKILL.md': skill('One.') },
    replies: [edit('Blind.'), view, edit('Two.'), 'Ok.', edit('Stale.'), view, edit('Staged.'), 'Ok.'],
  });
  const path = join(world.hermesHome, 'skills/ship/SKILL.md');
  const session = await openSession(t, world);
  await session.turn('Edit');
  appendFileSync(path, 'By hand.\n');
  await session.command('/skills approval on');
  await session.turn('Again');
  const edits = session.payloads('tool.complete').filter(({ name }) => name === 'skill_manage');
  t.match(edits, [
    { output: /have not read/ },
    { output: /^Changed/ },
    { output: /has changed/ },
    { output: /^Staged/ },
  ]);
  appendFileSync(path, 'Later.\n');
  t.match(await session.command('/skills approve 1'), /failed.*has changed since this was staged/);
  t.equal(readFileSync(path, 'utf8'), skill('Two.\nBy hand.\nLater.'));
});
