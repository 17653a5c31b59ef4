import { existsSync, mkdirSync, readFileSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { formatTranscript } from '#lib/protocol/transcript.js';
import { REASONING_LEVELS } from '#lib/protocol/conventions.js';
import { openSession } from '../support/engine.js';
import { call, gate, hold, say } from '../support/model-server.js';
import { run, spoken } from '../support/program.js';
import { launch } from '../support/terminal.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const QUICK = `quick_commands:
  where: {type: exec, command: "pwd; env; echo sk-ant-0123456789abcdefghij"}
  broken: {type: exec, command: "echo oops >&2; exit 3"}
  name: {type: alias, target: /call it}
  call: {type: alias, target: title Call}
  loop-a: {type: alias, target: /loop-b}
  loop-b: {type: alias, target: /loop-a}
  empty: {type: alias, target: ""}
  odd: nonsense
  status: {type: exec, command: echo shadowed}
`;

t.test('commands of one session', async (t) => {
  const world = await makeWorld(t, {
    home: { 'config.yaml': QUICK },
    env: { MY_TOKEN: 'dummy-token' },
    files: { a: 'x' },
  });
  const session = await openSession(t, world);
  const { model } = world;

  t.test('quick commands', async (t) => {
    const where = await session.command('/where ignored');
    t.match(where, world.project);
    t.notMatch(where, /dummy-|MY_TOKEN|sk-ant/);
    t.equal(await session.command('broken'), 'oops\n[Exit code 3]');
    t.match(await session.request('command.dispatch', { name: 'name', arg: 'Ishmael' }), {
      output: 'Title: Call it Ishmael',
    });
    t.notMatch(await session.command('/status'), 'shadowed');
    for (const [line, reason] of [
      ['/loop_a', 'unsupported_command'],
      ['/loop-a', 'invalid_params'],
      ['/empty', 'invalid_params'],
      ['/odd', 'unsupported_command'],
    ]) {
      await t.rejects(session.command(line), { reason }, line);
    }
    const gone = join(world.root, 'gone');
    mkdirSync(gone);
    const { session_id } = await session.call('session.create', { cwd: gone });
    rmdirSync(gone);
    await t.rejects(session.call('slash.exec', { session_id, command: 'where' }), { reason: 'cwd_unavailable' });
  });

  t.test('the catalog and the reports', async (t) => {
    const catalog = await session.request('commands.catalog');
    t.match(catalog, {
      canon: { '/q': '/queue', '/where': '/where' },
      sub: { '/busy': ['queue', 'steer', 'interrupt', 'status'] },
      skill_count: 0,
    });
    t.strictSame(
      ['/heartbeat', '/personality', '/resume', '/reasoning'].map((name) => catalog.sub[name]),
      [
        ['pause', 'resume', 'clear'],
        ['none'],
        undefined,
        [...REASONING_LEVELS, 'reset', 'show', 'hide', 'full', 'clamp'],
      ],
      'a placeholder is no verb to complete',
    );
    t.equal(catalog.pairs.filter(([name]) => name === '/status').length, 1);
    t.match(await session.command('/commands 99'), /There is no page 99\. Page (\d+) of \1\n/);
    t.match(await session.command('/commands x'), 'Usage');
    t.match(await session.command('/v'), /^hermes-tui \d/);
    t.match(await session.command('/profile'), world.hermesHome);
    t.match(await session.command('/platforms'), /Private engine[^]*Call it Ishmael/);
    t.match(await session.command('/config'), /\* quick_commands/);
    await t.rejects(session.command('/stop'), { reason: 'unsupported_command', message: /session\.stop/ });
    await t.rejects(session.request('command.dispatch', { name: 'two words' }), { field: 'name' });
    t.match(
      await session.command('/title it\'s "open'),
      "it's",
      'quotes matter only where a command splits like a shell',
    );
  });

  t.test('the queue can be changed, and steering arrives after the next call', async (t) => {
    const pause = gate();
    model.add([pause, call('read_file', { path: 'a' })], 'Steered.', 'Third.', 'Edited.');
    await session.submit('start');
    for (const line of ['/q one', '/queue add two', '/q three', '/q rm 1', '/q edit 1 two, edited', '/q move 2 1'])
      await session.command(line);
    t.equal(await session.command('/queue'), '1. three\n2. two, edited');
    for (const line of ['/queue rm 7', '/queue rm', '/queue move 1', '/queue edit 1'])
      await t.rejects(session.command(line), { reason: 'invalid_params' }, line);
    t.match(await session.command('/retry'), 'cannot run during a turn');
    await session.command('/steer go left');
    pause.open();
    await session.next('message.complete', ({ text }) => text === 'Edited.');
    t.same(spoken(model.requests.at(-1)), [
      'user: start',
      'user: go left',
      'assistant: Steered.',
      'user: three',
      'assistant: Third.',
      'user: two, edited',
    ]);
  });

  t.test('/retry hands the message to the client, and /btw leaves no trace', async (t) => {
    t.match(await session.request('slash.exec', { command: '/retry' }), { type: 'send', message: 'two, edited' });
    model.add('Aside.', 'Again.');
    t.equal(await session.command('/btw what happened?'), 'Aside.');
    t.match(spoken(model.requests.at(-1))[0], /Steered[^]*what happened/);
    await session.turn('two, edited');
    t.same(spoken(model.requests.at(-1)).slice(-2), ['assistant: Third.', 'user: two, edited']);
  });

  t.test('/busy interrupt makes a typed message take over, and /footer signs the reply', async (t) => {
    await session.command('/busy interrupt');
    await session.command('/footer on');
    model.add([say('Slow'), hold()], 'Quick.');
    await session.submit('slow');
    await session.next('message.delta', ({ text }) => text === 'Slow');
    await session.request('prompt.submit', { text: 'instead', input_id: 'typed', typed: true });
    await session.next('message.complete', ({ text }) => text === 'Quick.');
    t.match(session.notices().slice(-2), ['Interrupted.', /% context/]);
    t.match(await session.command('/verbose'), /^verbose/);
    t.equal(session.payloads('session.info').at(-1).info.tool_progress, 'verbose');
  });

  t.test('/bg and /review run beside the conversation', async (t) => {
    model.add(call('terminal', { command: 'touch from-bg' }), 'Touched it.');
    await session.command('/bg touch a file');
    t.match(await session.answer('once'), { asker: /touch a file/ });
    await session.next('notice', ({ text }) => /Background task finished[^]*Touched it/.test(text));
    t.match(await session.command('/agents'), /succeeded +subagent +touch a file/);

    model.add('Line 3 is wrong.', 'Noted.', hold());
    await session.command('/review');
    await session.next('notice', ({ text }) => text.includes('Line 3 is wrong.'));
    await session.turn('and?');
    t.match(spoken(model.requests.at(-1)).at(-2), 'Line 3 is wrong.');
    t.match(spoken(model.requests.at(-1)).at(-3), 'Touched it');

    const { length } = model.requests;
    await session.command('/bg for ever');
    await model.request(length + 1);
    t.same(await session.request('session.stop'), { stopped: 1 });
  });

  t.test('a branch is independent, and sessions can be listed, renamed, exported and deleted', async (t) => {
    const { switch_to } = await session.request('slash.exec', { command: '/branch Other way' });
    model.add(`Branched ${DUMMY_KEY}.`);
    await run(world, ['-r', 'other way', '-z', 'only here']);
    t.match(spoken(model.requests.at(-1))[0], 'start');
    t.notMatch((await session.request('session.export', { format: 'md' })).text, 'only here');
    await t.rejects(session.command('/title other WAY'), { reason: 'invalid_params' });

    await session.call('session.rename', { session_id: switch_to, title: 'Re\u200bnamed' });
    t.match((await session.call('session.list', { limit: 1 })).sessions, [{ session_id: switch_to, title: 'Renamed' }]);
    t.match((await session.call('session.preview', { session_id: switch_to })).messages.at(-1), { text: /Branched/ });
    t.match((await run(world, ['sessions', 'list'])).stdout, /Renamed/);
    t.match((await run(world, ['sessions', 'export', 'Renamed'])).stdout, /^# Renamed[^]*Branched \[redacted\]/);
    t.match(await run(world, ['sessions', 'delete', session.snapshot.session_id]), { code: 2, stderr: /is open/ });
    t.match(await run(world, ['sessions', 'delete', 'Renamed']), { code: 0 });
    await t.rejects(session.call('session.preview', { session_id: switch_to }), { reason: 'not_found' });
  });
});

t.test('/save writes a new file from the screen', async (t) => {
  const world = await makeWorld(t, { replies: ['<script>alert(1)</script>'] });
  const app = await launch(t, world);
  await app.ask('hello');
  await app.sees('alert(1)');
  await app.ask('/save html "my notes.html"');
  await app.sees('Saved to');
  t.match(world.read('my notes.html'), '&#60;script&#62;alert(1)');
  await app.ask('/save "my notes.html"');
  await app.sees('Cannot write');
  t.notMatch(
    formatTranscript({ session_id: 'x', title: '</title>\x1b[2J', messages: [] }, 'html'),
    /<\/title>.*<\/title>|\x1b/,
  );
});

t.test('config and profile, from the shell', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': '# mine\napprovals:\n  timeout: soon\n' } });
  const output = async (...args) => (await run(world, args)).stdout.trim();
  t.match(await run(world, ['config', 'show']), { code: 2, stderr: /line 3/ });
  await output('config', 'set', 'approvals.timeout', '45');
  t.match(await run(world, ['config', 'set', 'approvals.deny', '["read(x"]']), { code: 2, stderr: /closing bracket/ });
  t.equal(readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8'), '# mine\napprovals:\n  timeout: 45\n');
  await output('config', 'set', 'OPENROUTER_API_KEY', 'dummy-router');
  t.equal(readFileSync(join(world.hermesHome, '.env'), 'utf8'), 'OPENROUTER_API_KEY=dummy-router\n');

  await output('profile', 'create', 'work', '--clone');
  await output('-p', 'work', 'config', 'unset', 'approvals.timeout');
  await output('profile', 'use', 'work');
  t.same(
    [
      await output('config', 'get', 'approvals.timeout'),
      await output('-p', 'default', 'config', 'get', 'approvals.timeout'),
    ],
    ['300', '45'],
  );
  t.match(await output('profile', 'list'), /default.*\n\* work/);
  world.model.add('ok');
  await output('-z', 'hello');
  t.ok(existsSync(join(world.hermesHome, 'profiles/work/tui/sessions')));
  t.match(await run(world, ['-p', '../x', '-z', 'hello']), { code: 2, stderr: /no profile/ });
  t.match(await run(world, ['profile', 'delete', 'work']), { code: 2, stderr: /--yes/ });
  await output('profile', 'delete', 'work', '--yes');
  t.same(
    [existsSync(join(world.hermesHome, 'profiles/work')), existsSync(join(world.hermesHome, 'active_profile'))],
    [false, false],
  );

  world.env.EDITOR = 'sed -i.bak s/45/never/';
  t.match(await run(world, ['config', 'edit']), { code: 2, stderr: /approvals\.timeout must be/ });
});

t.test('a branch keeps the choices made after a turn that was taken back', async (t) => {
  const world = await makeWorld(t, { replies: ['One.', 'Two.'] });
  const session = await openSession(t, world);
  await session.turn('first');
  await session.turn('second');
  await session.command('/model claude-opus-5-6');
  await session.command('/reasoning high');
  await session.request('session.mutate', { operation: 'mode', payload: { mode: 'plan' } });
  await session.command('/undo --yes');
  const { switch_to } = await session.request('slash.exec', { command: '/branch' });
  const { info } = await session.call('session.resume', { session_id: switch_to });
  t.has(info, { model: 'claude-opus-5-6', reasoning: 'high', mode: 'plan' });
});
