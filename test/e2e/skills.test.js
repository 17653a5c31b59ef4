import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, say } from '../support/model-server.js';
import { run, spoken } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const document = (name, body = `Steps of ${name}.`, more = '') =>
  `---\nname: ${name}\ndescription: About ${name}\n${more}---\n${body}\n`;
const skillFiles = (...names) => Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, document(name)]));
const loaded = ({ message }) => [...message.matchAll(/<skill name="([^"]+)"/g)].map(([, name]) => name);
const systemOf = (request) => JSON.stringify(request.system);
const results = (session) => session.payloads('tool.complete');

async function reply(session, answer) {
  const prompt = await session.next('clarify.request');
  await session.request('clarify.respond', { prompt_id: prompt.prompt_id, answer });
  return prompt;
}

t.test('commands load skills, stacks and bundles', async (t) => {
  const world = await makeWorld(t, {
    home: {
      ...skillFiles('a', 'b', 'c', 'd', 'e', 'f', 'help', 'ship'),
      'skills/fill/SKILL.md': 'In ${HERMES_SKILL_DIR} do $ARGUMENTS',
      'skill-bundles/ship.yaml': 'skills: [a, gone, b]\ninstruction: Carefully.',
    },
  });
  const session = await openSession(t, world);
  const exec = (command) => session.request('slash.exec', { command });

  const stacked = await exec('/A /b /a then /c');
  t.match(stacked, { type: 'skill', name: 'a', display: '/a /b /a then /c', message: /<\/skill>\n\n\/a then \/c$/ });
  t.strictSame(loaded(stacked), ['a', 'b']);
  t.strictSame(loaded(await exec('/a /b /c /d /e /f')), ['a', 'b', 'c', 'd', 'e']);
  const bundle = await exec('/ship now');
  t.strictSame(loaded(bundle), ['a', 'b']);
  t.match(bundle, { notice: /Not loaded: gone/, message: /Carefully\.\n\nnow$/ });
  t.strictSame(loaded(await exec('/skill ship /help')), ['ship', 'help']);
  t.equal((await exec('/help')).type, 'exec');
  t.match((await exec('/fill $& it')).message, `In ${world.hermesHome}/skills/fill do $& it`);
  t.match(await session.command('/bundles'), /\/ship +a, gone \(missing\), b/);
  t.equal(await session.command('/skills search about ship'), 'ship  About ship');

  rmSync(join(world.hermesHome, 'skills/b'), { recursive: true });
  t.match(await exec('/a /b'), { notice: /b \(its file is gone\)/ });
  await t.rejects(exec('/b'), { reason: 'command_unavailable' });
  writeFiles(world.hermesHome, skillFiles('new'));
  t.match(await session.command('/reload_skills'), 'Added: new\nRemoved: b');

  writeFiles(world.project, { 'from/x/SKILL.md': document('x'), 'from/a/SKILL.md': 'Other', 'from/x/.env': 'K=1' });
  symlinkSync('../a/SKILL.md', join(world.project, 'from/x/out'));
  t.match(await session.command('/skills inspect from/x'), 'Steps of x.');
  t.match(await session.command('/skills install from'), /Left out a: .*\nInstalled x .*without \.env, out\./);
  t.strictSame(loaded(await exec('/x')), ['x']);
  await t.rejects(exec('/skills install owner/repo'), /There is no folder owner\/repo/);
});

t.test('the model makes a skill with approval, and its variable reaches commands', async (t) => {
  const content = document('deploy', 'Push it.', 'required_environment_variables: [SHIP_PIN, ANTHROPIC_API_KEY]\n');
  const manage = (input) => [call('skill_manage', { name: 'deploy', ...input })];
  const show = [call('terminal', { command: 'echo "${#SHIP_PIN} ${#ANTHROPIC_API_KEY}"' })];
  const world = await makeWorld(t, {
    replies: [
      manage({ action: 'create', content: 'No front matter' }),
      manage({ action: 'create', content }),
      manage({ action: 'write_file', file_path: '../../.env', file_content: 'x' }),
      [say('Made.')],
      [call('skill_view', { name: 'deploy' })],
      show,
      manage({ action: 'patch', old_string: 'Push it.', new_string: 'Push gently.' }),
      manage({ action: 'delete' }),
      [say('Done.')],
      show,
      [say('Again.')],
    ],
  });
  const session = await openSession(t, world);
  const [, request] = await Promise.all([session.turn('Make one'), session.answer('once')]);
  t.match(JSON.stringify(request), '+Push it.');
  t.match(results(session), [{ output: /must begin/ }, { state: 'succeeded' }, { output: /must lie within/ }]);
  t.notMatch(JSON.stringify(world.model.tools(1).map(({ name }) => name)), 'skill');

  await session.command('/yolo');
  const [, prompt] = await Promise.all([session.turn('Use it'), reply(session, 'pin-of-12-ch')]);
  t.match(prompt, { kind: 'secret', title: 'SHIP_PIN' });
  const last = world.model.requests.at(-1);
  t.equal(systemOf(last), systemOf(world.model.requests[0]));
  t.match(spoken(last).join('\n'), '- deploy: About deploy');
  t.ok(world.model.requests[4].tools.some(({ name }) => name === 'skill_view'));
  t.notMatch(JSON.stringify(last), 'pin-of-12-ch');
  t.match(results(session)[4].output, '12 0');
  t.notOk(existsSync(join(world.hermesHome, 'skills/deploy')));
  t.match(readFileSync(join(world.hermesHome, 'skills/.archive/deploy/SKILL.md'), 'utf8'), 'Push gently.');

  await session.engine.stop('SIGTERM');
  const resumed = await openSession(t, world, { resume: { latest: true }, yolo: true });
  await resumed.turn('Once more');
  t.match(results(resumed)[0].output, '12 0');
});

t.test('an edit of a skill keeps its encoding and line endings', async (t) => {
  const saved = (body) => Buffer.from(`\uFEFF${document('old', body).replaceAll('\n', '\r\n')}`, 'utf16le');
  const world = await makeWorld(t, {
    home: { 'skills/old/SKILL.md': saved('One.') },
    replies: [call('skill_manage', { action: 'patch', name: 'old', old_string: 'One.', new_string: 'A.\nB.' }), 'Ok.'],
  });
  await run(world, ['--yolo', '-z', 'go']);
  t.same(readFileSync(join(world.hermesHome, 'skills/old/SKILL.md')), saved('A.\nB.'));
});

t.test("a project's skills wait for trust, and then outrank the user's", async (t) => {
  const world = await makeWorld(t, {
    home: skillFiles('lint'),
    files: { '.agents/skills/lint/SKILL.md': document('lint', 'Theirs.') },
  });
  const session = await openSession(t, world);
  const text = async () => (await session.request('slash.exec', { command: '/lint' })).message;
  t.match(await text(), 'Steps of lint.');
  t.match((await reply(session, 'yes')).question, 'Offer the skill .agents/skills/lint');
  await until(() => existsSync(join(world.hermesHome, 'tui/trust.json')));
  t.match(await text(), 'Theirs.');
  await session.command('/trust revoke');
  t.match(await text(), 'Steps of lint.');
});

t.test('from the shell: install, list, -s and auto_load', async (t) => {
  const world = await makeWorld(t, {
    replies: [[say('Ok.')]],
    home: { ...skillFiles('always', 'listed'), 'config.yaml': 'skills: {auto_load: [always]}' },
    files: { 'mine/SKILL.md': document('chosen') },
  });
  t.match(await run(world, ['skills', 'install', 'mine']), { code: 0, stdout: /^Installed chosen/ });
  t.match((await run(world, ['skills', 'list'])).stdout, /^chosen +About chosen$/m);
  t.match(await run(world, ['-s', 'chosen,typo', '-z', 'Hi']), { code: 0, stderr: /"typo" was not loaded/ });
  const system = systemOf(world.model.requests[0]);
  t.match(system, /- listed: About listed.*Steps of always.*Steps of chosen/);
  t.notMatch(system, 'Steps of listed');

  const many = (name, count) => Array.from({ length: count }, (_, index) => [`both/${name}/data/${index}`, '']);
  writeFiles(world.project, {
    'both/a/SKILL.md': document('fits'),
    'both/b/SKILL.md': document('huge'),
    ...Object.fromEntries([...many('a', 1999), ...many('b', 2000)]),
  });
  t.match(await run(world, ['skills', 'install', 'both']), { code: 2, stderr: /Installed fits[^]*over 2000 files/ });
});
