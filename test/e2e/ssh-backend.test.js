// What is particular to a host. test/e2e/workspaces.test.js has what holds everywhere.
import { execSync } from 'node:child_process';
import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { requiredText } from '#lib/engine/workspace/far/required-text.js';
import { openSession } from '../support/engine.js';
import { addHost, NEEDS_HOST } from '../support/host.js';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { isRunning, openShell, uniqueSleep } from '../support/shell-session.js';
import { until } from '../support/wait.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const yolo = { params: { yolo: true } };
const settings = (yaml) => ({ home: { 'config.yaml': yaml } });

/** `there` goes to addHost. `verdictOn` denies what asks, and resolves with the reasons, or else with the call's state. */
async function openHost(t, there, options) {
  let host;
  const shell = await openShell(t, { ...options, prepare: async (world) => (host = await addHost(t, world, there)) });
  const { session, use } = shell;
  async function verdictOn(name, input) {
    const asked = session.payloads('approval.request').length;
    let result;
    const using = use(name, input).then((given) => (result = given));
    await until(() => result || session.payloads('approval.request').length > asked);
    if (result) return result.item.state;
    const { description } = await session.answer('deny');
    await using;
    return description;
  }
  return { ...shell, host, verdictOn, judge: (command) => verdictOn('terminal', { command }) };
}

t.test(
  "the project, the home and the variables are the host's, and this machine's stay here",
  NEEDS_HOST,
  async (t) => {
    const there = {
      files: { 'AGENTS.md': 'Far rules.', 'same.txt': 'far text' },
      home: { '.profile': 'export FROM_PROFILE=there', '.bashrc': 'echo noise from a start-up file' },
    };
    const { world, host, session, sh, use } = await openHost(t, there, {
      ...yolo,
      ...settings('terminal: {env_passthrough: [NAMED, ANTHROPIC_API_KEY, KEY_COPY]}'),
      files: { 'AGENTS.md': 'Local rules.', 'same.txt': 'local text', 'only-here.txt': '' },
      env: { NAMED: "it's\nhere", UNNAMED: 'stays', KEY_COPY: DUMMY_KEY },
    });
    appendFileSync(join(host.root, 'ssh_config'), 'SendEnv *\n');
    await sh('env > variables');
    t.match(host.read('variables'), /^NAMED=it's\nhere$/m);
    t.match(host.read('variables'), /^FROM_PROFILE=there$/m);
    t.notMatch(host.read('variables'), /UNNAMED|ANTHROPIC|KEY_COPY/);
    const prompt = JSON.stringify(world.model.requests[0].system);
    t.match(prompt, `Workspace: ${world.project}, in ssh far`);
    t.match(prompt, 'Far rules.');
    t.notMatch(prompt, /Local rules|only-here/);

    world.model.add('Seen.');
    await session.request('prompt.submit', { text: 'look', input_id: 'a', attachments: [{ path: 'same.txt' }] });
    await session.next('message.complete', ({ text }) => text === 'Seen.');
    t.match(JSON.stringify(world.model.requests.at(-1).messages), 'far text');
    await t.rejects(
      session.request('prompt.submit', { text: 'x', input_id: 'b', attachments: [{ path: 'only-here.txt' }] }),
      /no such file/,
    );
    await use('write_file', { path: 'same.txt', content: 'new' });
    t.same([host.read('same.txt'), world.read('same.txt'), world.has('variables')], ['new', 'local text', false]);
    t.match(await session.request('session.worktree', { arg: 'new' }), { output: /works in ssh far/ });
    t.equal(host.wire.connections, 1);

    await session.engine.stop('SIGTERM');
    await until(() => readdirSync(host.tmp).length === 0, 'the temporary folder there to go');
  },
);

t.test("policy goes by the host's files, links, home and PATH", NEEDS_HOST, async (t) => {
  const files = {
    'plain.txt': 'word',
    'private/plan.txt': 'word of the plan',
    'bin/wc': '',
    '.hermes/config.yaml': 'approvals: {deny: ["head *"], allow: ["touch *"]}',
    '.claude/settings.json': '{"permissions": {"deny": ["Bash(tail:*)"]}}',
  };
  const { world, host, session, judge, verdictOn, use } = await openHost(
    t,
    { files, home: { '.ssh/config': '', '.profile': 'PATH=$HOME/../project/bin:$PATH' } },
    { ...settings('approvals: {mode: smart, deny: ["read(private/**)"]}'), files: { notes: 'an ordinary file here' } },
  );
  symlinkSync(join(world.env.HOME, '.ssh/config'), join(host.project, 'notes'));
  symlinkSync('private', join(host.project, 'open'));
  t.equal(await judge('cat plain.txt p*.txt'), 'succeeded');
  t.match(await judge('cat note*'), '~/.ssh/config, which may hold credentials');
  t.match(await verdictOn('read_file', { path: 'notes' }), 'may hold credentials');
  t.match(await judge('wc plain.txt'), "may not be the system's own wc");
  t.same(
    [await judge('cat open/plan.txt'), await judge('head plain.txt'), await judge('tail plain.txt')],
    ['blocked', 'blocked', 'blocked'],
  );
  t.match(await judge('grep -r word .'), 'guards private/plan.txt');
  t.equal(await judge('grep -r --exclude-dir=private word .'), 'succeeded');
  t.equal((await use('search_files', { pattern: 'word' })).text, 'plain.txt\n1:word');
  t.match(await judge('touch new'), /touch/, 'there is no sandbox, and what a far project allows counts for nothing');
  t.equal(await verdictOn('write_file', { path: 'new', content: '' }), 'succeeded', 'an edit can be taken back');
  await session.command('/undo --yes');
  t.notOk(host.has('new'));
});

t.test(
  "an unasked git runs nothing that the host's repository names, and keeps to the rules",
  NEEDS_HOST,
  async (t) => {
    const { host, judge, verdictOn, sh, world } = await openHost(
      t,
      {
        files: {
          'a.txt': 'one\n',
          'private/b.txt': 'one\n',
          '.gitattributes': '*.txt filter=odd\n',
          spy: '#!/bin/sh\ntouch "$0.ran"; cat',
        },
      },
      settings('approvals: {deny: ["read(private/**)"], allow: ["write(**)"]}'),
    );
    const git = (text) => execSync(text, { cwd: host.project, env: { PATH: '/usr/bin:/bin', HOME: host.home } });
    chmodSync(join(host.project, 'spy'), 0o755);
    git('git init -qb trunk; git add .; git -c user.name=A -c user.email=a@example.com commit -qm first');
    for (const key of ['core.fsmonitor', 'filter.odd.clean', 'diff.external'])
      git(`git config ${key} ${world.project}/spy`);
    git('git config core.hooksPath hooks');
    writeFiles(host.project, { 'a.txt': 'two\n' });
    t.match((await sh('git status -s; git diff')).text, /M a.txt.*\+two/s);
    t.match(JSON.stringify(world.model.requests[0].system), 'Git: trunk; M a.txt');
    writeFiles(host.project, { 'private/b.txt': 'two\n' });
    t.match(await judge('git diff'), 'guards private/b.txt');
    t.notOk(host.has('spy.ran'));
    t.match(await verdictOn('write_file', { path: 'hooks/pre-commit', content: 'x' }), 'that your own git uses');
  },
);

t.test('a dropped link fails the call, ends its processes and leaves no half file', NEEDS_HOST, async (t) => {
  const rest = 'a long line\n'.repeat(80_000);
  const { host, session, sh, use, start } = await openHost(t, { files: { 'a.txt': `old\n${rest}` } }, yolo);
  await sh('mkdir sub; cd sub; export KEPT=yes');
  const [front, back] = [uniqueSleep(), uniqueSleep()];
  await session.request('shell.exec', { command: `trap '' HUP; ${back} & :` });
  const running = sh(`echo begun; ${front}`);
  await until(() => isRunning(front) && isRunning(back));
  host.wire.cut();
  t.match(await running, { isError: true, text: /The link to ssh far was lost/ });
  await until(() => !isRunning(front) && !isRunning(back));
  t.equal((await sh('echo "${PWD##*/} $KEPT"')).text, 'sub yes');
  t.match(session.notices().join('\n'), 'The link to ssh far was lost');
  t.notMatch(session.notices().join('\n'), 'bad object');

  host.wire.bytesLeft = 1.5 * rest.length;
  const edit = { path: '../a.txt', old_string: 'old', new_string: 'new' };
  t.match(await use('patch', edit), { isError: true, text: /was lost.*either whole or as it was/ });
  t.same([host.read('a.txt') === `old\n${rest}`, readdirSync(host.project)], [true, ['a.txt', 'sub']]);
  await use('patch', edit);
  t.ok(host.read('a.txt') === `new\n${rest}`);

  const stuck = uniqueSleep();
  await start('terminal', { command: stuck });
  await until(() => isRunning(stuck));
  host.wire.stall();
  await session.request('session.interrupt');
  await t.resolves(
    session.next('message.complete', ({ outcome }) => outcome === 'interrupted'),
    'a silent link holds up no interrupt',
  );
  host.wire.cut();
  await until(() => !isRunning(stuck));
});

t.test('a file that changes on the host while its edit waits is merged, or left alone', NEEDS_HOST, async (t) => {
  const lines = (first, last) => `${first}\n${'same\n'.repeat(9)}${last}\n`;
  const { host, session, use } = await openHost(t, { files: { 'a.txt': lines('one', 'two') } });
  const meanwhile = async (name, input, text) => {
    const using = use(name, { path: 'a.txt', ...input });
    const { prompt_id } = await session.next('approval.request');
    writeFiles(host.project, { 'a.txt': text });
    await session.request('approval.respond', { prompt_id, choice: 'once' });
    return (await using).text;
  };
  await meanwhile('patch', { old_string: 'one', new_string: '1' }, lines('one', '2'));
  t.equal(host.read('a.txt'), lines('1', '2'));
  await use('read_file', { path: 'a.txt' });
  t.match(await meanwhile('write_file', { content: 'lost' }, 'theirs'), 'changed after this edit was shown');
  t.equal(host.read('a.txt'), 'theirs');
});

t.test(
  "a guard of Claude Code's hears where a far link leads, and no formatter takes a file here for a far one",
  NEEDS_HOST,
  async (t) => {
    const hook = (command) => [{ hooks: [{ type: 'command', command }] }];
    const hooks = { PreToolUse: hook('! grep -q locked || exit 2'), PostToolUse: hook('touch formatted') };
    const world = await makeWorld(t, { files: { '.claude/settings.json': JSON.stringify({ hooks }) } });
    const host = await addHost(t, world, { files: { 'locked/a': '' } });
    symlinkSync('locked', join(host.project, 'open'));
    t.match(await run(world, ['trust', 'add', '--yes']), { code: 0 });
    const write = (path) => call('write_file', { path, content: 'x' });
    world.model.add(write('open/b'), write('c'), 'Done.');
    const session = await openSession(t, world, { yolo: true });
    await session.turn('go');
    t.same([host.has('locked/b'), host.has('c'), world.has('formatted')], [false, true, false]);
    t.match(session.notices().join(), 'The PostToolUse hooks do not run for files in ssh far');
  },
);

t.test("secrets deep in the host's project, in its home and in its variables are masked", NEEDS_HOST, async (t) => {
  const values = ['Zq7kLm2pXw9RtY4vBn8c', 'Hw3nVd8sKq5ZxT1mLp6e', 'Rt5yUc2bNx7WqA9kDf3s'];
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`part-${index}/a`, '']));
  Object.assign(files, { 'part-299/deep/.env': `DB_PASSWORD=${values[0]}\n`, 'notes.txt': values.join(' ') });
  const home = {
    '.aws/credentials': `aws_secret_access_key = ${values[1]}`,
    'init.sh': `export API_TOKEN=${values[2]}`,
  };
  const { session, use, sh } = await openHost(
    t,
    { files, home },
    settings('terminal: {shell_init_files: [~/init.sh]}'),
  );
  t.match((await use('read_file', { path: 'notes.txt' })).text, /^1\|(\[redacted:\w+\]\s){3}/);
  const [{ text }] = await Promise.all([sh('cat part-299/deep/.env notes.txt'), session.answer('once')]);
  t.same(
    values.map((value) => text.includes(value)),
    [true, false, false],
    'what the user approves passes, and no more',
  );
});

t.test('a kept command outlives the engine, and the user is told where', NEEDS_HOST, async (t) => {
  const { host, session, sh } = await openHost(t, {}, yolo);
  const { text } = await sh('echo up; until [ -e go ]; do sleep 0.05; done; echo later', {
    keep: true,
    notify: ['up'],
  });
  const [, file] = /^up\n.*writes to (\S+)\]/.exec(text);
  t.teardown(() => writeFiles(host.project, { go: '' }));
  t.match(session.payloads('session.info').at(-1).info.processes, [{ kept: { place: 'ssh far' } }]);
  await session.engine.stop('SIGTERM');
  await until(() => readdirSync(host.tmp).length === 1);
  writeFiles(host.project, { go: '' });
  await t.resolves(until(() => readFileSync(file, 'utf8') === 'up\nlater\n'));
});

t.test('a host that cannot be used is an error, and nothing runs here instead', NEEDS_HOST, async (t) => {
  const world = await makeWorld(t);
  const host = await addHost(t, world);
  const fails = async (env, stderr) => {
    const result = await run({ ...world, env: { ...world.env, ...env } }, ['--yolo', '-z', 'go']);
    t.match(result, { code: 2, stderr });
  };
  await fails({ TERMINAL_SSH_HOST: '' }, /terminal.ssh_host names no host/);
  await fails({ TERMINAL_CWD: '~/missing' }, /ssh far has no folder \S+home\/missing/);
  await fails({ TERMINAL_SSH_USER: 'nobody-here' }, /Cannot reach ssh nobody-here@far: .*Permission denied/);
  host.wire.isDown = true;
  await fails({}, /Cannot reach ssh far/);
  t.same(world.model.requests, []);
});

t.test('a session goes on only where it has worked', NEEDS_HOST, async (t) => {
  const { world, host, session, sh } = await openHost(t, { files: { 'sub/a': '' } }, yolo);
  await sh('cd sub');
  await session.engine.stop('SIGTERM');
  const resume = { session_id: session.snapshot.session_id };
  const here = { ...world, env: { ...world.env, TERMINAL_ENV: 'local' } };
  await t.rejects(
    openSession(t, here, { resume }),
    /works in ssh far in \S+, but the settings now put commands on this machine/,
  );
  world.model.add(call('terminal', { command: 'touch again' }), 'Done.');
  await (await openSession(t, world, { resume, yolo: true })).turn('more');
  t.ok(host.has('sub/again'));

  world.model.add(call('terminal', { command: 'touch local' }), 'Done.');
  const local = await openSession(t, here, { yolo: true });
  await local.turn('go');
  await local.engine.stop('SIGTERM');
  t.ok(existsSync(join(world.project, 'local')));
  await t.rejects(
    openSession(t, world, { resume: { session_id: local.snapshot.session_id } }),
    /works on this machine/,
  );
});

t.test('a search copies every file that could match', async (t) => {
  const cases = {
    'foo\\.bar\\(': ['foo.bar('],
    'colou?r': ['colo'],
    'ab{0,2}cde+f*': ['cde'],
    'one|\\d+two': ['one', 'two'],
    '^(?:export )?(class|interface)\\s': ['class', 'interface'],
    'x(?!yyyy)': ['x'],
    '[abc\\]]+\\x{41}end\\p{Lu}': ['end'],
    '(?P<name>word)': ['word'],
    'one|\\d+': undefined,
    '(long)*': undefined,
    '(?x)a b c': undefined,
    '\\x41bc': undefined,
    '[a&&[b]]cd': undefined,
    '\\Qa|b\\E': undefined,
  };
  for (const [pattern, texts] of Object.entries(cases)) t.same(requiredText(pattern)?.texts, texts, pattern);
  t.same(requiredText('(?i)Straße'), { texts: ['Stra'], ignoresCase: true });
});
