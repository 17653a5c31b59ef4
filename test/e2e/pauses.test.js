// An engine that is stopped for a while, and one whose pid means nothing to its neighbour.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, gate } from '../support/model-server.js';
import { CONTAINER, withNamespaces } from '../support/namespaces.js';
import { run, start } from '../support/program.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const LIMIT_S = 3;
const UNTIL_GO = 'touch started; until [ -e go ]; do sleep 0.05; done';

/** Here the passing of time is the very thing tested. */
async function pastTheLimit({ engine }, meanwhile) {
  process.kill(engine.pid, 'SIGSTOP');
  meanwhile();
  await sleep(LIMIT_S * 1000 + 500);
  process.kill(engine.pid, 'SIGCONT');
}

t.jobs = 4;

t.test('a command that ended during a pause has not timed out', async (t) => {
  const replies = [call('terminal', { command: `${UNTIL_GO}; echo finished`, timeout: LIMIT_S }), 'Done.'];
  const world = await makeWorld(t, { replies });
  const session = await openSession(t, world, { yolo: true });
  const turn = session.turn('go');
  await until(() => world.has('started'));
  await pastTheLimit(session, () => writeFileSync(join(world.project, 'go'), ''));
  await turn;
  t.match(world.model.results(), [{ isError: false, text: 'finished' }]);
});

t.test("a hook's answer that came during a pause counts", async (t) => {
  const hooks = { pre_tool_call: [{ command: 'sh guard.sh', timeout: LIMIT_S }] };
  const world = await makeWorld(t, {
    replies: [call('write_file', { path: 'a', content: '' }), 'Done.'],
    files: { 'guard.sh': `${UNTIL_GO}; echo '{"decision": "block", "reason": "Not today"}'` },
    home: { 'config.yaml': JSON.stringify({ hooks }) },
  });
  const session = await openSession(t, world, { yolo: true, accept_hooks: true });
  const turn = session.turn('go');
  await until(() => world.has('started'));
  await pastTheLimit(session, () => writeFileSync(join(world.project, 'go'), ''));
  await turn;
  t.match(world.model.results(), [{ isError: true, text: 'Not today' }]);
});

t.test('an approval that was given during a pause has not expired', async (t) => {
  const replies = [call('write_file', { path: 'a', content: 'x' }), 'Done.'];
  const world = await makeWorld(t, { replies, home: { 'config.yaml': `approvals: {timeout: ${LIMIT_S}}` } });
  const session = await openSession(t, world);
  const turn = session.turn('go');
  const { prompt_id } = await session.next('approval.request');
  await pastTheLimit(session, () => void session.request('approval.respond', { prompt_id, choice: 'once' }));
  t.match(await turn, { outcome: 'completed' });
  t.equal(world.read('a'), 'x');
});

t.test("a container sees its host's cron run, until that is killed", withNamespaces, async (t) => {
  const world = await makeWorld(t, { replies: [[gate()]] });
  const inside = (...args) => run(world, args, { under: CONTAINER });
  await run(world, ['cron', 'add', '1h', 'Work', '--name', 'slow']);
  const running = start(world, ['cron', 'run', 'slow']);
  t.teardown(() => running.kill());
  await until(() => world.model.requests.length === 1);
  t.match(await inside('cron', 'run', 'slow'), { code: 2, stderr: /running already/ });
  const [{ running: claim }] = JSON.parse(readFileSync(join(world.hermesHome, 'tui/cron/jobs.json'), 'utf8')).jobs;
  process.kill(parseInt(claim.holder, 10), 'SIGKILL');
  await running.done;
  t.match((await inside('cron', 'list')).stdout, 'lost');
});

t.test('a gateway is not signalled by a pid that means another process here', withNamespaces, async (t) => {
  const world = await makeWorld(t);
  const gateway = start(world, ['gateway']);
  t.teardown(() => gateway.kill() && gateway.done);
  await until(() => (gateway.output.stdout + gateway.output.stderr).includes('.sock'));
  t.match(await run(world, ['gateway', 'stop'], { under: CONTAINER }), { code: 2, stderr: /stop it there/ });
  t.match(await run(world, ['gateway', 'stop']), { code: 0 });
});
