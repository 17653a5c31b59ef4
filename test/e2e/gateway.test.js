import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import t from 'tap';
import { startGateway } from '../support/gateway.js';
import { call, gate, say } from '../support/model-server.js';
import { run, spoken } from '../support/program.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const frames = (...requests) =>
  requests.map(([method, params], id) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`).join('');

t.test('one gateway, many clients', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'compression: {enabled: false}' } });
  const gateway = await startGateway(t, world);

  t.test('the socket is owner-only, and a second gateway is refused', async (t) => {
    t.equal(statSync(gateway.socket).mode & 0o777, 0o600);
    t.match(await run(world, ['gateway']), { code: 2, stderr: `already running on ${gateway.socket}` });
    t.match(await run(world, ['gateway', 'status']), { code: 0, stdout: `Gateway, process ${gateway.pid}` });
  });

  t.test('each session works in its own folder, and a repeated request_id makes no second', async (t) => {
    const other = join(world.root, 'other');
    mkdirSync(other);
    const session = await gateway.open({ cwd: other, request_id: 'r' });
    t.equal((await gateway.open({ cwd: other, request_id: 'r' })).snapshot.session_id, session.snapshot.session_id);
    const stdin = frames(...Array(3).fill(['session.create', { request_id: 'together' }]));
    const { stdout } = await run(world, ['gateway', 'connect'], { stdin });
    t.equal(new Set(stdout.match(/"session_id":"\w+"/g)).size, 1, 'nor when the repeats come in one read');
    world.model.add(shell('pwd'), 'ok');
    await session.turn('go');
    t.match(world.model.results(), [{ text: other }]);
  });

  t.test('a late viewer has no gap, the first answer wins, and all see one order', async (t) => {
    const pause = gate();
    world.model.add([say(['Before ', pause, 'after.']), shell('echo x >> runs')], 'Done.');
    const first = await gateway.open();
    await first.submit('go');
    await first.next('message.delta');
    const late = await gateway.join(first);
    pause.open();
    t.equal(late.snapshot.messages.at(-1).text + (await late.next('message.delta')).text, 'Before after.');

    const { prompt_id } = await first.next('approval.request');
    const latest = await gateway.join(first);
    t.match(latest.snapshot.prompts, [{ prompt_id }]);
    t.match(await latest.command('/approve'), 'Allowed once: echo x >> runs');
    t.same(await late.request('approval.respond', { prompt_id, choice: 'deny' }), { status: 'already_resolved' });
    for (const viewer of [first, late, latest]) {
      t.match(await viewer.next('approval.settled'), { prompt_id, choice: 'once' });
      await viewer.next('session.info', ({ running }) => !running && viewer.payloads('message.complete').length > 0);
    }
    t.equal(world.read('runs'), 'x\n');
    const { last_sequence, replay_epoch } = late.snapshot;
    t.same(
      late.events,
      first.events.filter(({ seq }) => seq > last_sequence),
    );
    const replay = await late.request('session.events.since', { replay_epoch, last_sequence });
    t.same(
      replay.events.map(({ seq }) => seq),
      late.events.map(({ seq }) => seq),
    );
    t.match(await late.request('session.events.since', { replay_epoch: 'old', last_sequence }), {
      snapshot_required: true,
    });
    t.equal(await first.command('/deny'), 'No approval is waiting.');
  });

  t.test('/deny all answers every request, with its reason', async (t) => {
    world.model.add([shell('touch a'), shell('touch b')], 'ok');
    const session = await gateway.open();
    const turn = session.turn('go');
    await until(() => session.payloads('approval.request').length === 2);
    await session.command('/deny all not today');
    await turn;
    t.match(world.model.results(), [{ text: /not today/ }, { text: /not today/ }]);
  });

  t.test('capabilities are enforced, before support, and cannot be regained', async (t) => {
    const owner = await gateway.open();
    const only = (...capabilities) => gateway.join(owner, { capabilities: ['read', ...capabilities] });
    const denied = { reason: 'permission_denied' };
    const reader = await only();
    await reader.call('connection.restrict', { capabilities: ['session:read', 'session:control'] });
    t.match(await reader.command('/status'), owner.snapshot.session_id);
    t.match(await reader.command('/whoami'), /Tier +restricted/);
    const attempts = [
      () => reader.call('session.create', {}),
      () => reader.submit('x'),
      () => reader.request('session.interrupt'),
      () => reader.request('session.resume', { model: 'other' }),
      () => reader.request('session.delete'),
      () => reader.request('approval.respond', { prompt_id: 'x', choice: 'once' }),
      () => reader.request('clarify.respond', { prompt_id: 'x', answer: 'yes' }),
      ...['/title', '/approve', '/quit', '/nonsense'].map((line) => () => reader.command(line)),
    ];
    const controller = await only('control', 'submit', 'create', 'respond');
    attempts.push(
      ...['/yolo', '/approvals off --yes', '/approve'].map((line) => () => controller.command(line)),
      () => controller.call('session.create', { yolo: true }),
      () => controller.request('shell.exec', { command: 'touch x' }),
      () => controller.request('session.mutate', { operation: 'mode', payload: { mode: 'smart' } }),
      () => controller.request('prompt.submit', { text: 'x', input_id: 'x', attachments: [{ path: '/etc/hostname' }] }),
    );
    for (const attempt of attempts) await t.rejects(attempt(), denied, String(attempt));
    t.match(await controller.command('/title Mine'), 'Mine');
    await t.rejects((await only('approve')).command('/yolo'), denied);
    await t.rejects(owner.request('session.interrupt', { profile: 'other' }), { reason: 'profile_mismatch' });
    t.ok(await owner.request('session.interrupt', { profile: 'default' }));
  });

  t.test('a stalled viewer is told to resynchronise, and holds up nobody', async (t) => {
    const session = await gateway.open();
    const stalled = await gateway.join(session);
    stalled.engine.stream.pause();
    for (let turn = 0; turn < 4; turn++) {
      world.model.add('x'.repeat(300_000));
      await session.turn('more');
    }
    stalled.engine.stream.resume();
    await stalled.next('session.replay_gap');
    t.equal(session.payloads('session.replay_gap').length, 0);
    t.equal((await stalled.request('session.resume')).messages.filter(({ role }) => role === 'assistant').length, 4);
  });

  t.test('gateway connect bridges stdio, within the capabilities given', async (t) => {
    const stdin = `{broken\n${frames(['commands.catalog'], ['session.create'])}`;
    const { code, stdout } = await run(world, ['gateway', 'connect', '--capabilities', 'read,submit'], { stdin });
    const answers = new Map(
      stdout
        .trim()
        .split('\n')
        .map(JSON.parse)
        .map((answer) => [answer.id, answer]),
    );
    t.equal(code, 0);
    t.match(
      [null, 0, 1].map((id) => answers.get(id)),
      [
        { error: { code: -32700 } },
        { result: { canon: { '/exit': '/quit' } } },
        { error: { message: 'permission_denied' } },
      ],
    );
  });

  t.test('the client in the protocol page works as printed', async (t) => {
    const page = readFileSync(fileURLToPath(new URL('../../docs/protocol.md', import.meta.url)), 'utf8');
    const [, client] = /```js\n([^]*?)```/.exec(page);
    t.ok(client.trimEnd().split('\n').length <= 10);
    writeFileSync(join(world.root, 'client.mjs'), client);
    world.model.add(say(['Hello ', 'there.']));
    const { stdout } = await promisify(execFile)(process.execPath, [join(world.root, 'client.mjs'), 'Say hello'], {
      env: world.env,
    });
    t.equal(stdout, 'Hello there.\n');
  });

  t.test('-r joins a session that the gateway holds', async (t) => {
    const session = await gateway.open();
    world.model.add('One.', 'Two.');
    await session.turn('first');
    t.match(await run(world, ['-r', session.snapshot.session_id, '-z', 'second']), { code: 0, stdout: 'Two.\n' });
    await session.next('message.complete', ({ text }) => text === 'Two.');
  });

  t.test('SIGTERM drains: the turn ends, reports and answers work, new work is refused', async (t) => {
    world.model.add(shell('touch drained'), 'Finished.');
    const session = await gateway.open();
    const turn = session.turn('go');
    await session.next('approval.request');
    const stopping = run(world, ['gateway', 'stop']);
    await until(() => gateway.output.stderr.includes('Draining'));
    for (const attempt of [() => session.submit('more'), () => session.command('/title x'), () => gateway.open()]) {
      await t.rejects(attempt(), { reason: 'runtime_draining' });
    }
    t.match(await session.command('/status'), 'waiting for you');
    await session.command('/approve');
    t.match(await turn, { outcome: 'completed' });
    t.match(await Promise.all([stopping, gateway.done]), [{ code: 0 }, { code: 0 }]);
    t.notOk(existsSync(gateway.socket));
    t.match(await run(world, ['gateway', 'status']), { code: 3 });
  });
});

t.test('a killed gateway is replaced, and a repeated input does not run again', async (t) => {
  const world = await makeWorld(t, { replies: ['Once.'] });
  const socket = join(world.root, 'custom.sock');
  const first = await startGateway(t, world, ['--socket', socket]);
  const session = await first.open();
  const input = { text: 'go', submission_id: 'same' };
  const { admission_id } = await session.request('prompt.submit', input);
  await session.next('message.complete');
  first.kill('SIGKILL');
  await first.done;

  const again = await (await startGateway(t, world, ['--socket', socket])).join(session);
  t.match(await again.request('prompt.submit', input), { admission_id, status: 'terminal', outcome: 'completed' });
  t.same(world.model.requests.map(spoken), [['user: go']]);

  writeFileSync(join(world.root, 'file'), 'precious');
  t.match(await run(world, ['gateway', '--socket', join(world.root, 'file')]), {
    code: 2,
    stderr: /in use by something else/,
  });
});

t.test('a home too deep for a socket address still has a gateway', async (t) => {
  const world = await makeWorld(t);
  world.env.HERMES_HOME = join(world.root, 'deep-'.repeat(25));
  mkdirSync(world.env.HERMES_HOME);
  const gateway = await startGateway(t, world);
  t.match(await run(world, ['gateway', 'stop']), { code: 0, stdout: String(gateway.pid) });
});
