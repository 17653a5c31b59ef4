import t from 'tap';
import { configure, journalOf, mock } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { launch } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

t.jobs = 2;

/** A wrapper and its server, which both ignore TERM and the end of their input. */
async function stubbornWorld(t, options) {
  const world = await makeWorld(t, options);
  const { command, args } = mock({ isStubborn: true, journal: 'journal' });
  configure(world, {
    stubborn: { command: 'sh', args: ['-c', `trap '' TERM; "$@"; sleep 300`, 'sh', command, ...args] },
  });
  return world;
}

async function pidsIn(world) {
  return (await until(() => journalOf(world)[0])).split(' ').slice(1);
}

const ENDINGS = {
  '/quit': (app) => app.type('/quit\r'),
  SIGTERM: (app) => process.kill(app.pid, 'SIGTERM'),
  'SIGKILL of both processes': (app) => [app.enginePid, app.pid].forEach((pid) => process.kill(pid, 'SIGKILL')),
};

for (const [name, end] of Object.entries(ENDINGS)) {
  t.test(`no server outlives ${name}`, async (t) => {
    const world = await stubbornWorld(t);
    const app = await launch(t, world);
    const pids = await pidsIn(world);
    t.same(pids.map(isAlive), [true, true]);
    end(app);
    await app.exited();
    await until(() => !pids.some(isAlive));
  });
}

t.test('one-shot mode waits for its servers, runs only what need not ask, and leaves none', async (t) => {
  const replies = [[call('mcp__stubborn__look'), call('mcp__stubborn__grow')], 'Done.'];
  const world = await stubbornWorld(t, { replies });
  t.match(await run(world, ['-t', 'stubborn', '-z', 'go']), { stdout: 'Done.\n' });
  t.equal(world.model.requests[0].tools.length, 6);
  t.match(world.model.results(), [{ text: /seen by/ }, { text: /nobody to ask/ }]);
  const pids = await pidsIn(world);
  await until(() => !pids.some(isAlive));
});

t.test('-t refuses a name that means nothing', async (t) => {
  const world = await stubbornWorld(t);
  const { code, stderr } = await run(world, ['-t', 'file,termnal', '-z', 'go']);
  t.equal(code, 2);
  t.match(stderr, /no toolset, tool or MCP server "termnal". Choose from: .*terminal.*stubborn/);
  t.same(journalOf(world), []);
});
