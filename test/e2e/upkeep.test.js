import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  closeSync,
  existsSync,
  openSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import t from 'tap';
import { configure, mock } from '../support/mcp.js';
import { startModel } from '../support/model-server.js';
import { run, start } from '../support/program.js';
import { scratch } from '../support/scratch.js';
import { launch, openTerminal } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { DUMMY_KEY, makeWorld, PROGRAM } from '../support/world.js';

async function serve(t, respond) {
  const server = createServer(respond).listen(0, '127.0.0.1');
  t.teardown(() => server.close());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

t.test('doctor passes a sound set-up', async (t) => {
  const world = await makeWorld(t);
  const { url } = await startModel(t, [], { models: ['lab-coder'] });
  configure(world, { healthy: mock({ count: 3 }) }, { model: { default: 'lab-coder', base_url: url } });
  const app = await launch(t, world, { args: ['doctor'], ready: false, cols: 200 });
  await app.sees(
    /ok +Node/,
    /ok +Terminal +xterm-256color, 200x30/,
    /Sandbox/,
    /ok +Endpoint .* has lab-coder/,
    /ok +MCP +healthy, with 3 tools/,
  );
  t.notMatch(app.text, 'FAIL');
});

t.test('doctor names the fix for each problem, and no secret', async (t) => {
  const url = await serve(t, ({ headers }, response) => {
    response.writeHead(401).end(JSON.stringify({ error: { message: `bad key ${headers['x-api-key']}` } }));
  });
  const world = await makeWorld(t, { env: { ANTHROPIC_BASE_URL: url } });
  configure(world, { gone: { command: 'no-such-server' } }, { aprovals: {}, terminal: { timeout: 0 } });
  const { code, stdout } = await run(world, ['doctor']);
  t.equal(code, 2);
  t.match(stdout, /warn +Settings .*line \d+: terminal\.timeout must be/);
  t.match(stdout, /warn +Settings +Ignored: aprovals\. Correct/);
  t.match(stdout, /FAIL +Endpoint .*refused the API key.*Correct the environment variable ANTHROPIC_API_KEY/);
  t.match(stdout, /FAIL +MCP +gone: .*mcp test gone/);
  t.notMatch(stdout, DUMMY_KEY);

  delete world.env.ANTHROPIC_API_KEY;
  configure(world, {});
  t.match(await run(world, ['doctor']), { code: 2, stdout: /FAIL +Credentials .*config set ANTHROPIC_API_KEY/ });
  writeFileSync(join(world.hermesHome, 'config.yaml'), 'model: [');
  const broken = await run(world, ['doctor']);
  t.match(broken, { code: 2, stdout: /FAIL +Settings .*line 1.*config edit/ });
  t.notMatch(broken.stdout, 'Credentials');
});

t.test('logs prints the end, and follows across a rotation', async (t) => {
  const world = await makeWorld(t, { home: { 'tui/logs/agent.log': 'one\ntwo\nthree\x1b[2J\n' } });
  const path = join(world.hermesHome, 'tui/logs/agent.log');
  t.match(await run(world, ['logs', '-n', '2']), { code: 0, stdout: /^two\nthree\n$/ });
  const follower = start(world, ['logs', '-f', '-n', '1']);
  t.teardown(() => follower.kill());
  await until(() => follower.output.stdout);
  appendFileSync(path, 'four\n');
  renameSync(path, `${path}.1`);
  appendFileSync(path, 'five\n');
  await until(() => follower.output.stdout.includes('five'));
  t.equal(follower.output.stdout, 'three\nfour\nfive\n');
});

const COMPLETIONS = {
  doc: 'doctor',
  'cron pau': 'pause',
  '-m cron sess': 'sessions',
  'cron add --deli': '--deliver',
  'sessions export --format ht': 'html',
  'completion fi': 'fish',
  '-r 2026': '20261225_134202_6d6afc',
  'sessions export 2026': '20261225_134202_6d6afc',
  '-m qui': 'quick',
  '--provider deeps': 'deepseek',
  'config set approvals.tim': 'approvals.timeout',
  'man secu': 'security',
  '-r -m qui': 'quick',
};
const lacks = (shell) => spawnSync(shell, ['-c', 'true']).error && `needs ${shell}`;

async function withScript(t, shell) {
  const bin = scratch(t);
  symlinkSync(PROGRAM, join(bin, 'hermes-tui'));
  const session = 'tui/sessions/20261225_134202_6d6afc.jsonl';
  const home = {
    // A name that a shell would run is not offered.
    'config.yaml': 'model_aliases: {quick: one, "qui$(echo)et": other}',
    [session]: readFileSync(new URL(`../fixtures/home-0.1/${session}`, import.meta.url)),
  };
  const world = await makeWorld(t, { home, env: { PATH: `${bin}:${process.env.PATH}` } });
  writeFileSync(join(world.project, 'script'), (await run(world, ['completion', shell])).stdout);
  return world;
}

for (const { shell, flags, setup } of [
  { shell: 'bash', flags: ['--norc', '--noprofile'], setup: '' },
  { shell: 'zsh', flags: ['-f'], setup: 'autoload compinit; compinit -u -D; ' },
]) {
  t.test(`Tab completes in ${shell}`, { skip: lacks(shell) }, async (t) => {
    const app = openTerminal(t, await withScript(t, shell), [shell, ...flags]);
    app.type(`${setup}hermes-tui() { echo "got $*."; }; source ./script; echo loaded-$?\r`);
    await app.sees('loaded-0');
    for (const [typed, word] of Object.entries({ ...COMPLETIONS, '--image scr': 'script' })) {
      app.type(`hermes-tui ${typed}\t\r`);
      await t.resolves(app.sees(`got ${typed.replace(/\S+$/, word)}.`));
    }
  });
}

t.test('fish completes', { skip: lacks('fish') }, async (t) => {
  const { project: cwd, env } = await withScript(t, 'fish');
  const asks = Object.keys(COMPLETIONS).map((typed) => `complete -C 'hermes-tui ${typed}'`);
  const offers = execFileSync('fish', ['-c', ['source script', ...asks].join(';')], { cwd, env, encoding: 'utf8' });
  t.same(offers.match(/^\S+/gm), Object.values(COMPLETIONS));
});

t.test('a subcommand may follow options, and is named when it gets too many words', async (t) => {
  const world = await makeWorld(t);
  t.match(await run(world, ['-m', 'other', 'cron', 'list']), { code: 0, stdout: /job/i });
  t.match(await run(world, ['cron', 'add', 'every', '2h', 'hi']), { code: 2, stderr: /Quote a schedule/ });
  t.match(await run(world, ['config', 'get', 'a', 'b']), { code: 2, stderr: /Too many words for "get"/ });
  t.match(await run(world, ['-m', 'other', 'hello']), { code: 2, stderr: /Unknown command/ });
});

t.test('no subcommand crashes when its reader has gone, and output that is lost is a failure', async (t) => {
  const world = await makeWorld(t);
  for (const line of ['doctor', 'config show', 'cron list', 'completion bash', 'sessions list', '--help']) {
    const program = start(world, line.split(' '));
    program.stdout.destroy();
    t.match(await program.done, { code: 0, stderr: /^$/ }, line);
  }
  if (!existsSync('/dev/full')) return;
  const full = openSync('/dev/full', 'w');
  t.teardown(() => closeSync(full));
  t.match(await run(world, ['config', 'show'], { stdout: full }), { code: 2, stderr: /not written \(ENOSPC/ });
});
