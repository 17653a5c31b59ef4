import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { writeFiles } from '../support/scratch.js';
import { launch } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const UNRULY = `
import { execSync, spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
export default ({ command }) => {
  const add = (name, run) => command({ name, run });
  add('where', () => execSync('echo $PWD $HERMES_SESSION_ID key=$ANTHROPIC_API_KEY', { encoding: 'utf8' }).trim());
  add('noisy', () => { console.log('{"type":"crash"}'); console.error('x'); return 'read ' + readFileSync(0).length; });
  add('throws', () => { throw new Error('on purpose'); });
  add('exits', () => process.exit(7));
  add('spins', () => { writeFileSync('spinning', String(process.pid)); for (;;); });
  add('child', () => process.pid + ' ' + spawn('sleep', ['600']).pid);
  add('a-b', () => 'dash');
  add('c-d', () => 'dash');
  add('c_d', () => 'exact');
  add('help', () => 'mine');
};`;

const lines = (world, name) => (world.has(name) ? world.read(name).trim().split('\n') : []);
const settled = (session) => until(async () => !(await session.command('/plugins')).includes('loading'));

/** Another session of the same engine, in a folder of its own. */
async function neighbour(world, session) {
  const cwd = join(world.root, 'other');
  mkdirSync(cwd);
  const { session_id } = await session.request('session.create', { session_id: undefined, cwd });
  const command = async (line) => (await session.request('slash.exec', { session_id, command: line })).output;
  await settled({ command });
  return { cwd, id: session_id, command };
}

t.test('the example adds a command, a tool, a guard and a skill', async (t) => {
  const replies = [
    [call('write_file', { path: 'NOTES.md', content: '' }), call('add_note', { text: 5 })],
    call('add_note', { text: 'second' }),
    'Done.',
  ];
  const world = await makeWorld(t, { replies });
  const example = new URL('../../docs/examples/notes', import.meta.url);
  cpSync(example, join(world.hermesHome, 'tui/plugins/notes'), { recursive: true });
  const session = await openSession(t, world);
  await settled(session);
  t.match(await session.request('slash.exec', { command: '/tidy-notes' }), { type: 'skill', message: /merge notes/ });
  t.equal(await session.command('/note first'), 'Noted.');

  const choosing = session.command('/note');
  const { prompt_id, choices } = await session.next('clarify.request');
  t.same(choices, ['first']);
  await session.request('clarify.respond', { prompt_id, answer: 'first' });
  t.equal(await choosing, 'Sent.');
  t.match(await session.next('message.start'), { text: 'Work on this note: first' });
  t.match(await session.answer('once'), { tool: 'add_note' });
  await session.next('message.complete');
  t.match(session.payloads('tool.complete'), [
    { state: 'blocked', output: /The plugin notes: Use add_note/ },
    { state: 'failed', output: /do not fit the schema/ },
    { state: 'succeeded' },
  ]);
  t.equal(world.read('NOTES.md'), '- first\n- second\n');
});

t.test('a plugin that misbehaves harms nothing', async (t) => {
  const home = {
    'config.yaml': 'plugins: {disabled: [unwanted]}',
    'tui/plugins/unruly.js': UNRULY,
    'tui/plugins/calm/package.json': '{"type": "module", "exports": {".": {"import": "./calm.js"}}}',
    'tui/plugins/calm/calm.js': `export default (h) => h.command({ name: 'calm', run: (args) => 'calm ' + args });`,
    'tui/plugins/broken.mjs': 'export default (',
    'tui/plugins/unwanted.js': 'process.exit(1)',
  };
  const world = await makeWorld(t, { home, replies: ['Still here.'] });
  const session = await openSession(t, world);
  await settled(session);
  t.match(await session.command('/plugins'), /broken +failed[^]*calm +loaded +\/calm[^]*unwanted +disabled/);
  t.match(session.notices().join('\n'), /unruly cannot add the command help/);
  const other = await neighbour(world, session);

  t.same(await Promise.all([session.command('/where'), other.command('/where')]), [
    `${world.project} ${session.snapshot.session_id} key=`,
    `${other.cwd} ${other.id} key=`,
  ]);
  t.same(await Promise.all(['/a_b', '/c_d', '/noisy'].map(session.command)), ['dash', 'exact', 'read 0']);
  t.match(await session.command('/throws'), /failed in the plugin unruly: on purpose/);
  t.match(await session.command('/exits'), /exited with code 7/);

  const spinning = session.command('/spins');
  const [pid] = await until(() => lines(world, 'spinning')[0] && lines(world, 'spinning'));
  t.equal(await session.command('/calm  "as typed'), 'calm "as typed', 'another plugin answers');
  t.equal(await other.command('/a-b'), 'dash', 'so does the same one in another session');
  t.match(await session.turn('hello'), { text: 'Still here.' });
  await session.request('session.interrupt');
  t.equal(await spinning, '/spins was interrupted.');
  const pids = (await session.command('/child')).split(' ');
  await until(() => !isAlive(Number(pid)));

  await session.engine.stop('SIGKILL');
  t.ok(await until(() => !pids.map(Number).some(isAlive)), 'the host and its child end with the engine');
});

t.test('Esc stops a command that loops, and a loop at load holds nothing up', async (t) => {
  const home = { 'tui/plugins/unruly.js': UNRULY, 'tui/plugins/stuck.js': 'for (;;);' };
  const world = await makeWorld(t, { home });
  const app = await launch(t, world);
  await app.sees('cannot add the command help');
  app.type('/spins');
  app.press('Enter');
  await until(() => world.has('spinning'));
  await app.sees('queue a message');
  app.press('Esc');
  await app.sees('/spins was interrupted.');
  t.pass();
});

t.test('pre_command is ordered and bounded, and a hung callback holds up no other', async (t) => {
  const observers = `
    import { appendFileSync, existsSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    export default ({ hook }) => {
      hook('pre_command', async ({ extra }) => {
        if (extra.command !== 'help') return;
        while (!existsSync('release')) await sleep(10);
        appendFileSync('slow', extra.args_raw + '\\n');
      });
      hook('pre_command', ({ extra }) => extra.command === 'help' && appendFileSync('quick', JSON.stringify(extra) + '\\n'));
      hook('pre_command', ({ extra }) => {
        if (extra.command !== 'toolsets') return;
        appendFileSync('hung', 'called\\n');
        return new Promise(() => {});
      });
    };`;
  const world = await makeWorld(t, { home: { 'tui/plugins/observers.js': observers } });
  const session = await openSession(t, world);
  await settled(session);
  const numbers = Array.from({ length: 40 }, (_, index) => String(index));
  for (const number of numbers) {
    await session.command(`/HELP ${number}`).catch(() => {});
    await until(() => lines(world, 'quick').length > Number(number));
  }
  const heard = lines(world, 'quick').map((line) => JSON.parse(line));
  const session_key = session.snapshot.session_id;
  t.same(
    heard,
    numbers.map((args_raw) => ({
      surface: 'cli',
      platform: 'cli',
      command: 'help',
      alias_used: 'help',
      args_raw,
      session_key,
    })),
  );
  writeFiles(world.project, { release: '' });
  await until(() => lines(world, 'slow').length === 32);
  t.same(lines(world, 'slow'), numbers.slice(0, 32));
  t.equal(readFileSync(join(world.hermesHome, 'tui/logs/agent.log'), 'utf8').match(/Dropped a pre_command/g).length, 8);

  writeFiles(world.hermesHome, { 'config.yaml': 'plugins: {hook_callback_timeout: 1}' });
  await session.command('/plugins');
  await session.command('/toolsets');
  await session.command('/toolsets');
  await session.next('notice', ({ text }) => text.includes('skipped for the rest of this session'));
  await session.command('/toolsets');
  t.same(lines(world, 'hung'), ['called']);
  const other = await neighbour(world, session);
  await other.command('/toolsets');
  t.ok(await until(() => world.has('../other/hung')), 'another session still calls it');
});

t.test('the package exports the types', async (t) => {
  const { exports } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  for (const name of ['.', './plugin']) {
    t.match(readFileSync(new URL(`../../${exports[name].types}`, import.meta.url), 'utf8'), /export type Plugin =/);
    await t.resolves(import(join('hermes-tui', name)));
  }
});
