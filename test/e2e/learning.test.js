import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, hold } from '../support/model-server.js';
import { run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { makeWorld } from '../support/world.js';

const world = await makeWorld(t, { home: { 'skills/theirs/SKILL.md': 'By the user' } });
const session = await openSession(t, world);
const { model, hermesHome } = world;
const { command } = session;

const exec = (line) => session.request('slash.exec', { command: line });
const stored = (path) => existsSync(join(hermesHome, path)) && readFileSync(join(hermesHome, path), 'utf8');
const document = (name, body) => `---\nname: ${name}\ndescription: About ${name}\n---\n${body}\n`;
const report = async (start) => (await session.next('notice', ({ text }) => text.startsWith(start))).text;

async function agentCalls(name, ...inputs) {
  model.add(...inputs.map((input) => call(name, input)), 'Over.');
  await session.turn('I always use tabs');
}

t.test('with no arguments and no history, each command shows its state or usage', async (t) => {
  for (const name of ['memory', 'skills']) t.match(await command(name), /approval is off.*\nNo write is waiting/);
  t.match(await command('/refine'), '/refine [focus]');
  t.match(await command('/learn'), 'Use /learn with');
  t.match(await command('/curator'), /is on.*never.*\nIt has no skill/);
  for (const bad of ['/memory approve 7', '/memory approval maybe', '/skills what', '/curator prune --days x'])
    await t.rejects(exec(bad), { reason: 'invalid_params' });
  t.match(await exec('/learn docs/'), { type: 'send', display: '/learn docs/', message: /docs\/[^]*skill_manage/ });
  t.match(await exec('/init'), { type: 'send', message: `Write ${world.project}/AGENTS.md` });
  writeFiles(world.project, { 'AGENTS.md': 'Mine' });
  t.match((await exec('/init be brief')).message, /Keep what it says[^]*My notes: be brief/);
});

t.test('a staged memory is seen by the next session once approved, and not before', async (t) => {
  const nextPrompt = async () => {
    model.add('Hello.');
    await run(world, ['-z', 'Hi']);
    return JSON.stringify(model.requests.at(-1).system);
  };
  await command('/memory approval on');
  const add = (content) => ({ target: 'user', action: 'add', content });
  await agentCalls('memory', add('Likes tabs'), add('Likes noise'), add('x'.repeat(1370)));
  t.match(model.results()[0].text, 'Staged, not saved');
  t.match(await command('/memory pending'), /^1 +user: add "Likes tabs"\n2 /);
  t.match(await exec('/memory diff 1'), { format: 'diff', output: /\n\+Likes tabs\n/ });
  t.notMatch(await nextPrompt(), 'Likes');

  await command('/memory reject 2');
  t.match(await command('/memory approve all'), /^Saved 1.*\n3 failed, and is still waiting: .*1375/);
  const prompt = await nextPrompt();
  t.match(prompt, 'Likes tabs');
  t.notMatch(prompt, 'noise');
  t.match(await command('/memory drop all'), /^Rejected 3/);
  t.match(await command('/memory approval off'), 'is off');
});

t.test('staged skill writes build on each other', async (t) => {
  await command('/skills approval on');
  await agentCalls(
    'skill_manage',
    { action: 'create', name: 'one', content: document('one', 'First.') },
    { action: 'write_file', name: 'one', file_path: 'references/a.md', file_content: 'More' },
  );
  t.equal(stored('skills/one/SKILL.md'), false);
  t.match(await command('/skills diff'), /\+First\.[^]*does not apply as things stand[^]*More/);
  t.match(await command('/skills approve all'), /^Saved 4: create one\nSaved 5/);
  t.equal(stored('skills/one/references/a.md'), 'More');
  t.equal((await exec('/one')).type, 'skill');
  await command('/skills approval off');
});

t.test('/refine saves memories and stages skills, and can be stopped', async (t) => {
  const memory = [{ target: 'memory', operations: [{ action: 'add', content: 'CI is slow' }] }];
  const skills = [{ action: 'create', name: 'two', content: document('two', 'Second.') }];
  model.add('I would keep two things.', `\`\`\`json\n${JSON.stringify({ memory, skills })}\n\`\`\``);
  t.match(await command('/refine the build'), 'background');
  t.match(await report('/refine:'), /\[auto\] memory: add "CI is slow": Saved\.\n\[auto\] create two: Staged/);
  t.match(JSON.stringify(model.requests.at(-1).messages), /Likes tabs.*First\..*I always use tabs.*the build/);
  t.equal(stored('memories/MEMORY.md'), 'CI is slow [project: project]');
  t.match(await command('/rollback'), /1 .*before "\/refine"/);
  await command('/rollback 1 --yes');
  t.equal(stored('memories/MEMORY.md'), false);
  await command('/redo --yes');
  t.match(await command('/skills pending'), /^6 +\[auto\] create two/);
  await command('/skills approve 6');

  const next = model.requests.length + 1;
  model.add(hold());
  await command('/refine');
  await model.request(next);
  t.match(await command('/refine'), 'another pass is running');
  await session.request('session.interrupt');
  t.equal(await report('/refine was'), '/refine was stopped.');
});

t.test("the curator merges and archives only the agent's skills", async (t) => {
  t.match(await command('/curator'), /\none +active +uses: 1.*\ntwo +active +uses: 0.*\nUse/);
  const skills = [
    { action: 'patch', name: 'one', old_string: 'First.', new_string: 'First. Second.' },
    { action: 'delete', name: 'two' },
    { action: 'delete', name: 'theirs' },
  ];
  model.add(JSON.stringify({ skills }));
  await command('/curator run --consolidate');
  t.notMatch(await report('Consolidation:'), 'theirs');
  await command('/skills approve all');
  t.match(await command('/curator list-archived'), /^two /);
  await t.rejects(exec('/two'), { reason: 'unsupported_command' });
  await command('/curator rollback');
  t.equal(stored('skills/one/SKILL.md'), document('one', 'First.'));
  t.equal((await exec('/two')).type, 'skill');
  await command('/curator pin two');
  await t.rejects(exec('/curator archive two'), /pinned/);
  await t.rejects(exec('/curator archive theirs'), /not among/);
  t.equal(stored('skills/theirs/SKILL.md'), 'By the user');
});
