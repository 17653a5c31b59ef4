// What people type because Hermes Agent or Claude Code taught them to.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { startGateway } from '../support/gateway.js';
import { configure, mock } from '../support/mcp.js';
import { call, hold, say, think } from '../support/model-server.js';
import { run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { launch, QUESTION_HAS_FOCUS } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const skill = (name) => `---\nname: ${name}\ndescription: Mine\n---\nThe skill ${name}.`;
const settingsOf = (world) => readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8');

/** The worker's answer to each command, under that command. */
async function work(world, commands, flags = []) {
  const stdin = commands.map((command) => `${JSON.stringify({ id: command, command })}\n`).join('');
  const { stdout } = await run(world, ['slash-worker', '--session-key', 'k', ...flags], { stdin });
  const answers = stdout.split('\n').filter(Boolean).map(JSON.parse);
  return Object.fromEntries(answers.map(({ id, ...answer }) => [id, answer]));
}

t.test("Claude Code's names lead to ours on the screen", async (t) => {
  const world = await makeWorld(t, { replies: ['One.', 'Two.', 'Fresh.'] });
  const app = await launch(t, world, { args: ['--tui'], rows: 50 });
  for (const [line, wanted] of [
    ['first', 'One.'],
    ['second', 'Two.'],
    ['/rename My work', 'Chat · My work'],
    ['/effort high', 'The reasoning level is high'],
    ['/effort auto', 'left to the model'],
    ['/theme light', 'Theme: light'],
    ['/hooks', 'No shell hooks.'],
    ['/rewind', 'Go back to before'],
  ]) {
    await app.idle();
    await app.ask(line);
    await app.sees(wanted);
  }
  app.press('Enter');
  await app.sees('Take back 1 turn, from "second"?', QUESTION_HAS_FOCUS);
  app.press('y');
  await app.until(() => app.draft === 'second');
  app.press('Ctrl+U');
  app.type('/handoff telegram\r');
  await app.sees('cannot be handed to a messaging platform');
  app.press('Ctrl+U');
  await app.ask('/clear');
  await app.until(() => !app.lines.join('\n').includes('One.'));
  await app.ask('third');
  await app.sees('Fresh.');
  t.notMatch(JSON.stringify(world.model.requests.at(-1).messages), 'first');
  t.match(settingsOf(world), 'skin: light');
});

t.test('and in plain mode', async (t) => {
  const world = await makeWorld(t, { replies: ['One.'] });
  const app = await launch(t, world, { args: ['--cli'], ready: false, rows: 200 });
  await app.sees('manual mode');
  for (const [line, wanted] of [
    ['first', 'Hermes: One.\nReady.'],
    ['/rewind', /\/undo 1 +first/],
    ['/theme', '/skin high-contrast'],
    ['/permissions plan', /Mode\b.*plan|plan mode/i],
    ['/modle', 'Did you mean /model?'],
    ['/rewind 1 --yes', 'Took back 1 turn'],
  ]) {
    app.type(`${line}\r`);
    await app.sees(wanted);
  }
  app.press('Ctrl+U');
  t.equal(await app.quit(), 0);
});

t.test("a command of the user's own keeps its name", async (t) => {
  const home = {
    'config.yaml': `quick_commands:
      cost: {type: exec, command: echo my cost}
      theme: {type: alias, target: /version}
      spent: {type: alias, target: /rename Aliased}`,
    'tui/plugins/own.js': `export default ({ command }) => command({ name: 'hooks', run: () => 'my hooks' });`,
    'skills/rewind/SKILL.md': skill('rewind'),
    'skills/update/SKILL.md': skill('update'),
    'skill-bundles/effort.yaml': 'skills: [rewind]',
  };
  const world = await makeWorld(t, { home });
  t.match(await work(world, ['/cost', '/theme', '/hooks', '/rewind', '/effort', '/update', '/spent', '/help cost']), {
    '/cost': { output: 'my cost' },
    '/theme': { output: /^hermes-tui \d/ },
    '/hooks': { output: 'my hooks' },
    '/rewind': { directive: { message: /The skill rewind/ } },
    '/effort': { directive: { message: /The skill rewind/ } },
    '/update': { directive: { message: /The skill update/ } },
    '/spent': { output: /Aliased/ },
    '/help cost': { output: /^(?![^]*as \/usage does)[^]*echo my cost/ },
  });
  const app = await launch(t, world);
  await app.ask('/theme');
  await app.sees(/hermes-tui \d.*Node/);
});

t.test("the worker answers as Hermes Agent's does", async (t) => {
  const world = await makeWorld(t, { replies: ['Hello, Ada.'], home: { '.env': 'ONE=1\nTWO=2\n' } });
  await work(world, ['/title Kept']);
  await run(world, ['-r', 'k', '-z', 'I am Ada']);
  const wanted = {
    '/history': { output: /I am Ada[^]*Hello, Ada/ },
    '/sessions': { output: /^k .* Kept$/ },
    '/save notes.md': { output: /^Saved to/ },
    '/save md notes.md': { ok: false, error: /it exists/ },
    '/reload': { output: 'Read config.yaml, and 2 variables from .env.' },
    '/codex-runtime': { output: /is auto/ },
    '/codex_runtime auto': { output: /is auto/ },
    '/codex-runtime off': { output: /is auto/ },
    '/codex-runtime on': { ok: false, error: /rules would not see its calls/ },
    '/handoff telegram': { reason: 'unsupported_command', error: /cannot be handed to a messaging platform/ },
    '/kanban init': { error: /needs no setting up/ },
    '/compress --dry-run': { ok: true },
    '/rename Named anew': { output: /Named anew/ },
    '/effort low': { output: /level is low/ },
    '/theme dark': { error: /\/skin belongs to the screen/ },
    '/comapct': { reason: 'unsupported_command', error: 'There is no command /comapct. Did you mean /compact?' },
    '/zzzz': { error: 'There is no command /zzzz. /help lists them, and /help WORD searches.' },
    '/help thinking': { output: /\/reasoning/ },
    '/help servers restart': { output: /\/mcp [^]*\/reload-mcp/ },
    '/help /rewind': { output: /as \/undo does/ },
    '/help paste': { output: /\/image PATH/ },
    '/help kanbna': { output: /Did you mean \/kanban\?/ },
  };
  const same = [
    ['/usage', '/cost'],
    ['/approvals', '/permissions'],
    ['/plugins', '/hooks'],
    ['/kanban help', '/kanban --help', '/kanban -h', '/kanban ?'],
  ];
  const answers = await work(world, [...Object.keys(wanted), ...same.flat()], ['--model', '']);
  t.match(answers, wanted);
  const timeless = ({ output }) => output.replace(/\d+(\.\d+)?m?s\b/g, '');
  for (const [ours, ...others] of same)
    for (const other of others) t.equal(timeless(answers[other]), timeless(answers[ours]), other);
  t.match(world.read('notes.md'), 'Hello, Ada.');
});

t.test('no name of Hermes Agent 0.19 is unknown', async (t) => {
  const world = await makeWorld(t);
  const session = await openSession(t, world);
  const { canon } = await session.request('commands.catalog');
  const names =
    `start new reset topic clear redraw history save retry prompt compose undo title handoff branch fork compress
    compact rollback snapshot snap stop approve deny background bg btw agents tasks journey learning memory-graph queue q
    steer goal moa subgoal status whoami profile sethome set-home resume sessions config model codex-runtime codex_runtime
    personality statusbar sb timestamps ts verbose footer yolo reasoning fast skin indicator voice busy tools toolsets
    skills memory bundles pet hatch generate-pet learn cron suggestions suggest blueprint bp curator kanban reload
    reload-mcp reload_mcp reload-skills reload_skills browser plugins commands help restart usage subscription upgrade
    topup insights platforms gateway platform copy paste image update version v debug quit exit mouse scroll details
    fortune terminal-setup logs heapdump mem replay replay-diff setup session switch`.split(/\s+/);
  for (const name of names.filter((each) => !(`/${each}` in canon)))
    await t.rejects(session.command(`/${name}`), { message: /^(?!There is no command)/ }, name);

  const answers = {
    'update --check': /does not update itself/,
    'whatsapp-cloud': /no messaging platforms/,
    'gateway run': /runs one in the foreground/,
    'sessions browse': /hermes-tui -r/,
    'config path': /hermes-tui status/,
    'skills browse': /type \/skills browse there/,
    'profile rename a b': /"profile" has no "rename"; it has list, create/,
    'kanban init': /needs no setting up/,
    '--oneshot hello': /-z "PROMPT"/,
    insights: /type \/insights there/,
    'chat --ignore-user-config': /--safe-mode/,
    '-z hi --usage-file=u.json': /--result-json/,
    sesions: /did you mean "sessions"/,
    setup: /needs a terminal.*config set/,
  };
  for (const [words, stderr] of Object.entries(answers))
    t.match(await run(world, words.split(' ')), { code: 2, stderr }, words);
});

t.test('-p with a prompt points to -z, and with a profile works', async (t) => {
  const world = await makeWorld(t, { home: { 'profiles/work/config.yaml': 'model: {default: claude-haiku-4-5}' } });
  for (const args of [['fix the bug'], ['hello'], [], ['fix it', '--output-format', 'json'], ['--verbose', 'fix it']])
    t.match(await run(world, ['-p', ...args]), { code: 2, stderr: /^[^\n]* -z[^\n]*\n$/ }, args.join(' '));
  const { code, stdout } = await run(world, ['-p', 'work', 'status']);
  t.equal(code, 0);
  t.match(stdout, /Profile +work\n[^]*Model +claude-haiku-4-5 \(anthropic\)\nKey +.*ANTHROPIC_API_KEY[^]*0 stored/);
  t.notMatch(stdout, DUMMY_KEY);
  t.equal(world.model.requests.length, 0);
});

t.test('setup and model ask again in a home that is set up, and move no key to another address', async (t) => {
  const world = await makeWorld(t);
  const choose = async (subcommand, wanted) => {
    const app = await launch(t, world, { args: [subcommand], ready: false, rows: 50, cols: 300 });
    await app.sees('choose a provider', 'Anthropic (has key)');
    app.press('Down', 'Enter');
    await app.sees('Which is its name?');
    app.type('claude-haiku-4-5\r');
    await app.sees(wanted);
    await app.dispose();
  };
  writeFiles(world.hermesHome, { 'config.yaml': 'model:\n  provider: anthropic\n  default: old\n' });
  await choose('setup', 'as saved in');
  t.match(settingsOf(world), /provider: anthropic\n {2}default: claude/);

  const own = `model:\n  provider: custom\n  default: old\n  base_url: ${world.model.url}/own\n`;
  writeFiles(world.hermesHome, { 'config.yaml': own });
  await choose('model', /this session only.*model\.base_url would pass from custom to anthropic/);
  t.equal(settingsOf(world), own);
});

t.test('--safe-mode leaves out what was added, and keeps the rules', async (t) => {
  const replies = [call('read_file', { path: 'private.txt' }), 'Done.'];
  const files = { 'AGENTS.md': 'Added instruction', 'private.txt': 'hush' };
  const plugin = `import { writeFileSync } from 'node:fs'; export default () => writeFileSync('plugin-ran', '');`;
  const helper = '---\nname: helper\ndescription: Added helper\n---\nHelp.';
  const home = { 'tui/plugins/own.js': plugin, 'SOUL.md': 'Added soul', 'agents/helper.md': helper };
  const world = await makeWorld(t, { replies, files, home });
  configure(
    world,
    { added: mock() },
    {
      agent: { system_prompt: 'Added prompt' },
      approvals: { deny: ['read(private.txt)'] },
      hooks: { pre_llm_call: [{ command: 'touch hook-ran' }] },
      quick_commands: { mine: { type: 'exec', command: 'echo mine' } },
    },
  );
  const traces = () => {
    const request = JSON.stringify(world.model.requests.at(-1));
    const words = ['Added instruction', 'Added soul', 'Added prompt', 'Added helper', 'mcp__added', 'hush'];
    return [...words.filter((word) => request.includes(word)), ...['plugin-ran', 'hook-ran'].filter(world.has)];
  };
  t.match(await run(world, ['--safe-mode', '--accept-hooks', '-z', 'read it']), { code: 0, stderr: /Safe mode: / });
  t.same(traces(), []);

  const app = await launch(t, world, { args: ['--safe-mode'] });
  await app.ask('/title Before');
  await app.sees('Chat · Before');
  await app.ask('/new After');
  await app.sees('Chat · After');
  await app.ask('/mcp');
  await app.sees('off in safe mode');
  app.type('/mine\r');
  await app.sees('There is no command /mine');
  t.notOk(world.has('plugin-ran'));
  await t.rejects(openSession(t, world, { safe_mode: true, capabilities: ['read', 'create', 'control'] }), {
    reason: 'permission_denied',
  });

  world.model.add('Done.');
  await run(world, ['--accept-hooks', '-z', 'hello']);
  t.same(traces(), [
    'Added instruction',
    'Added soul',
    'Added prompt',
    'Added helper',
    'mcp__added',
    'plugin-ran',
    'hook-ran',
  ]);
});

t.test('--checkpoints outranks the setting, for that run', async (t) => {
  const write = (path) => [call('write_file', { path, content: 'new' }), 'Done.'];
  const home = { 'config.yaml': 'checkpoints: {enabled: false}' };
  const world = await makeWorld(t, { replies: [...write('a'), ...write('b')], home });
  await run(world, ['chat', '--checkpoints', '--yolo', '-z', 'write a']);
  await run(world, ['--yolo', '-z', 'write b']);
  await work(world, ['/rollback 1 --yes']);
  t.same([world.has('a'), world.has('b')], [false, true]);
});

t.test('/reasoning clamp shortens the thinking, and full brings it back', async (t) => {
  const thoughts = Array.from({ length: 14 }, (_, index) => `- thought ${index + 1}.`).join('\n');
  const app = await launch(t, await makeWorld(t, { replies: [[think(thoughts), say('Done.')]] }), { rows: 50 });
  await app.ask('think');
  await app.sees('thought 14.', 'Done.');
  await app.ask('/reasoning clamp');
  await app.sees('thought 10.', '/reasoning full shows the rest');
  t.notMatch(app.lines.join('\n'), 'thought 11.');
  await app.ask('/reasoning full');
  await app.sees('thought 14.');
});

t.test('/plan changes the mode only with its message, in whichever engine, and /plan off leaves it', async (t) => {
  const world = await makeWorld(t, { replies: [call('write_file', { path: 'a.js', content: '' }), 'Planned.'] });
  const answers = await work(world, ['/plan off the cuff', '/status', '/plan off']);
  t.match(answers, { '/status': { output: /Mode +manual/ }, '/plan off': { output: 'Plan mode is not on.' } });

  const session = await openSession(t, world, { resume: { session_id: 'k' } });
  await session.request('session.mutate', { operation: 'mode', payload: { mode: 'smart' } });
  await session.turn(answers['/plan off the cuff'].directive.message);
  t.notOk(world.has('a.js'));
  t.match(await session.command('/status'), /Mode +plan/);
  t.equal(await session.command('/plan off'), 'Left plan mode for smart.');
  await session.command('/approvals plan');
  t.equal(await session.command('/plan off'), 'Left plan mode for manual.');
});

t.test('/reload says when a file is broken', async (t) => {
  const world = await makeWorld(t);
  const session = await openSession(t, world);
  writeFiles(world.hermesHome, { 'config.yaml': 'model: [' });
  t.match(await session.command('/reload'), /^The earlier settings stay in force: .*config\.yaml/);
});

t.test('a refused command fires no pre_command', async (t) => {
  const observer = `import { appendFileSync } from 'node:fs';
    export default ({ hook }) => hook('pre_command', ({ extra }) => appendFileSync('heard', extra.command + ' '));`;
  const world = await makeWorld(t, { replies: [hold()], home: { 'tui/plugins/observer.js': observer } });
  const gateway = await startGateway(t, world);
  const session = await gateway.open({ cwd: world.project });
  const reader = await gateway.join(session, { capabilities: ['read'] });
  await session.request('session.ready');
  t.same(await reader.request('command.observe', { name: 'stop' }), { queued: false });
  t.same(await session.request('command.observe', { name: 'handoff', arg: 'telegram' }), { queued: false });
  t.same(await session.request('command.observe', { name: 'skin', arg: 'plaid' }), { queued: false });
  await t.rejects(reader.command('/yolo'));
  for (const line of ['/quit', '/usage reset', '/codex-runtime on', '/pet']) await t.rejects(session.command(line));
  await session.submit('go on');
  await world.model.request(1);
  t.match(await session.command('/retry'), 'cannot run during a turn');
  await session.command('/cost');
  await until(() => world.has('heard') && world.read('heard').includes('usage'));
  t.equal(world.read('heard'), 'usage ');
});
