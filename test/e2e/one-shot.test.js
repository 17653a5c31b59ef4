import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import t from 'tap';
import { call, fail, hold, say, stop, think } from '../support/model-server.js';
import { run, sessionFiles, spoken, start } from '../support/program.js';
import { isAlive, until } from '../support/wait.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const ONE_LINE = /^hermes-tui: [^\n]+\n$/;

t.test('-z prints only the final text', async (t) => {
  const world = await makeWorld(t, {
    files: { 'a.txt': 'alpha\n', 'AGENTS.md': '\uFEFFAlways use tabs.\r\n' },
    replies: [[think('Hm.'), say('Looking.'), call('read_file', { path: 'a.txt' })], 'It says \x1b[2Jalpha.'],
  });
  t.same(await run(world, ['-z', 'What is in a.txt?']), { code: 0, stdout: 'It says alpha.\n', stderr: '' });
  t.match(world.model.results(), [{ text: /alpha/, isError: false }]);
  t.match(JSON.stringify(world.model.requests[0].system), 'Always use tabs.');
  t.match(world.model.requests[0].model, /^claude-sonnet-/);
});

t.test('the bundle finds the ripgrep that it ships with', async (t) => {
  const world = await makeWorld(t, {
    files: { 'a.txt': 'needle' },
    replies: [call('search_files', { pattern: 'needle' }), 'ok'],
  });
  await run({ ...world, env: { ...world.env, PATH: world.root } }, ['-z', 'go']);
  t.match(world.model.results(), [{ text: /a\.txt/, isError: false }]);
});

t.test('-q without a terminal answers, and piped input joins the prompt', async (t) => {
  const world = await makeWorld(t, { replies: ['One.', 'Two.'] });
  t.match(await run(world, ['-q', 'Explain:'], { stdin: 'a log\n' }), { code: 0, stdout: 'One.\n' });
  t.same(spoken(world.model.requests[0]), ['user: Explain:\n\na log']);
  t.match(await run(world, [], { stdin: 'only piped' }), { code: 0, stdout: 'Two.\n' });
});

t.test('--json prints the events in order, one a line', async (t) => {
  const world = await makeWorld(t, { files: { a: 'x' }, replies: [call('read_file', { path: 'a' }), 'Done\x9b.'] });
  const { code, stdout } = await run(world, ['-z', 'go', '--json']);
  const events = stdout.trimEnd().split('\n').map(JSON.parse);
  t.equal(code, 0);
  t.notMatch(stdout, '\x9b');
  t.same(
    events.map(({ seq }) => seq),
    events.map((_, index) => index + 1),
  );
  t.same(
    events.map(({ type }) => type).filter((type) => !['session.info', 'tool.update'].includes(type)),
    ['message.start', 'tool.start', 'tool.complete', 'message.delta', 'message.complete'],
  );
});

t.test('what would ask is denied at once, unless --yolo', async (t) => {
  const attempt = () => [call('terminal', { command: 'touch marker' }), 'Over.'];
  const world = await makeWorld(t, { replies: [...attempt(), ...attempt()] });
  t.match(await run(world, ['-z', 'go']), {
    code: 3,
    stdout: 'Over.\n',
    stderr: /nobody to ask.*touch marker.*--yolo/,
  });
  t.match(world.model.results(), [{ text: /nobody to ask/, isError: true }]);
  t.notOk(world.has('marker'));
  t.match(await run(world, ['-z', 'go', '--yolo']), { code: 0 });
  t.ok(world.has('marker'));
});

t.test('commands get no provider key, under any name or from any source', async (t) => {
  const world = await makeWorld(t, {
    env: {
      COPY: DUMMY_KEY,
      HEADER: `Bearer ${DUMMY_KEY}`,
      OPENAI_API_KEY: 'dummy-other',
      HF_TOKEN: 'kept',
      MINE: 'kept',
    },
    home: { '.env': 'PRIVATE=dummy-private\nSHARED=passed\n', 'config.yaml': 'terminal: {env_passthrough: [SHARED]}' },
    replies: [call('terminal', { command: 'env' }), 'ok'],
  });
  await run(world, ['-z', 'go', '--yolo']);
  const [{ text }] = world.model.results();
  t.notMatch(text, /dummy-|HF_TOKEN/);
  t.match(text, 'MINE=kept');
  t.match(text, 'SHARED=passed');
});

t.test('exit codes tell empty, failed and interrupted apart', async (t) => {
  const world = await makeWorld(t, {
    replies: [
      ...[1, 2, 3].map(() => stop('end_turn')),
      fail(400, 'no such thing'),
      call('terminal', { command: 'echo $$ > pid; sleep 300' }),
    ],
  });
  t.match(await run(world, ['-z', 'go']), { code: 1, stdout: '' });
  t.match(await run(world, ['-z', 'go']), { code: 2, stdout: '', stderr: /no such thing/ });

  const program = start(world, ['-z', 'go', '--yolo']);
  const pid = await until(() => world.has('pid') && Number(world.read('pid')));
  program.kill('SIGINT');
  t.match(await program.done, { code: 130 });
  await until(() => !isAlive(pid));
});

t.test('the model comes from -m, else the session, else config.yaml', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'model: claude-haiku-4-5\n' }, replies: ['a', 'b', 'c'] });
  await run(world, ['-z', 'go']);
  await run(world, ['-z', 'go', '-m', 'claude-opus-5-6']);
  await run(world, ['-z', 'go', '-c']);
  t.same(
    world.model.requests.map(({ model }) => model),
    ['claude-haiku-4-5', 'claude-opus-5-6', 'claude-opus-5-6'],
  );
});

t.test('bad input gets one line with the cause and the fix', async (t) => {
  const cases = [
    [{}, ['--frobnicate'], /unknown option '--frobnicate'.*--help/],
    [{}, ['fix', 'it'], /Unknown command.*-q/],
    [{}, [], /needs a terminal.*-z/],
    [{}, ['-z', ' '], /prompt is empty/],
    [{}, ['-z', 'x', '-c'], /no session to resume/],
    [{ env: { TMPDIR: '/no/such/folder' } }, ['-z', 'x', '--demo'], /set TMPDIR/],
    [{}, ['-z', 'x', '-c', ''], /-c was given an empty name/],
    [{ home: { tui: 'a file' } }, ['-z', 'x', '-c'], /Cannot list the sessions.*folder that you can read/],
    [{}, ['-z', 'x', '-r', '../nothing'], /No session has the id or title/],
    [
      { home: { 'config.yaml': 'agent:\n  max_turns: 3\n x: [\n' } },
      ['-z', 'x'],
      /config\.yaml, line 3: not valid YAML/,
    ],
    [
      { home: { 'config.yaml': 'terminal:\n  backend: modal\n' } },
      ['-z', 'x'],
      /line 2: terminal\.backend must be local/,
    ],
    [{ home: { 'config.yaml': 'model: {provider: nous}' } }, ['-z', 'x'], /"nous"/],
    [{ env: { ANTHROPIC_API_KEY: undefined } }, ['-z', 'x'], /No API key: set ANTHROPIC_API_KEY/],
    [{ env: { ANTHROPIC_API_KEY: 'dummy-wrong' } }, ['-z', 'x'], /refused.*environment variable ANTHROPIC_API_KEY/],
    [{ home: { '.env': 'ANTHROPIC_API_KEY=dummy-wrong' } }, ['-z', 'x'], /refused.*\.hermes\/\.env/],
    [{ home: { tui: 'a file where a folder belongs' } }, ['-z', 'x'], /Cannot save the session/],
  ];
  for (const [setUp, args, expected] of cases) {
    const { code, stdout, stderr } = await run(await makeWorld(t, setUp), args);
    t.same({ code, stdout }, { code: 2, stdout: '' });
    t.match(stderr, expected);
    t.match(stderr, ONE_LINE);
  }
});

t.test('a prompt that could not be sent is there to resume, and the log holds no key', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'agent: {api_max_retries: 0}' }, replies: ['Got it.'] });
  const hangsUp = createServer((socket) => socket.destroy());
  await once(hangsUp.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => hangsUp.close());
  const offline = { ...world, env: { ...world.env, ANTHROPIC_BASE_URL: `http://127.0.0.1:${hangsUp.address().port}` } };

  const { code, stderr } = await run(offline, ['-z', 'precious words']);
  t.equal(code, 2);
  t.match(stderr, ONE_LINE);
  t.match(stderr, /127\.0\.0\.1.*saved in session \d{8}_/);
  const log = readFileSync(join(world.hermesHome, 'tui/logs/agent.log'), 'utf8');
  t.match(log, 'Turn failed');
  t.notMatch(log, DUMMY_KEY);

  await run(world, ['-c', '-z', 'again']);
  t.same(spoken(world.model.requests[0]), ['user: precious words', 'user: again']);
});

t.test('a killed client leaves no engine, and its turn is stored as interrupted', async (t) => {
  const world = await makeWorld(t, { replies: [[say('Half a thought'), hold()]] });
  const program = start(world, ['-z', 'go', '--json']);
  await until(() => program.output.stdout.includes('Half a thought'));
  program.kill('SIGKILL');
  const stored = () => readFileSync(sessionFiles(world)[0], 'utf8');
  await until(() => stored().includes('"outcome":"interrupted"'));
  t.match(stored(), /"type":"assistant".*Half a thought/);
});

t.test('an answer that cannot be written fails; a warning does not', { skip: !existsSync('/dev/full') }, async (t) => {
  const world = await makeWorld(t, { replies: ['Lost.', call('terminal', { command: 'touch a' }), 'Kept.', hold()] });
  const full = openSync('/dev/full', 'w');
  t.teardown(() => closeSync(full));
  for (const [flags, options, expected] of [
    [[], { stdout: full }, { code: 2, stderr: /Cannot write the output \(ENOSPC\)/ }],
    [[], { stderr: full }, { code: 3, stdout: 'Kept.\n' }],
    [['--json'], { stdout: full }, { code: 2, stderr: ONE_LINE }],
  ]) {
    t.match(await run(world, ['-z', 'go', ...flags], options), expected);
  }
});
