// The freeze that this program exists to end, in the set-up in which it was reported.
import { execFileSync } from 'node:child_process';
import t from 'tap';
import { configure, journalOf, mock } from '../support/mcp.js';
import { call } from '../support/model-server.js';
import { childrenOf, DIALOG_HAS_FOCUS, launch } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const run = (command) => call('terminal', { command });
const commandOf = (pid) => execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' });
const LINGER = `trap '' HUP TERM\nsleep 300 &\necho $! >> lingering\n`;

t.test('four servers, 294 tools, and an approval while a shell is still being cleaned up', async (t) => {
  const world = await makeWorld(t, { files: { victim: '', 'linger.sh': LINGER } });
  const counts = { large: 221, one: 30, two: 25, three: 18 };
  const entries = Object.entries(counts).map(([name, count]) => [
    name,
    mock({ count, padding: 300, journal: 'journal' }),
  ]);
  configure(world, Object.fromEntries(entries), { approvals: { allow: ['sh linger.sh'] } });
  const app = await launch(t, world);
  await app.ask('/reload-mcp now');
  await app.sees(...Object.entries(counts).map(([name, count]) => new RegExp(`${name} +connected +${count} tools`)));

  // With the helper that ends processes held still, the clean-up that /stop begins goes on through the next approval.
  const reaper = childrenOf(app.enginePid).find((pid) => commandOf(pid).includes('followers_by_proc'));
  process.kill(reaper, 'SIGSTOP');
  try {
    world.model.add(run('sh linger.sh'), run('rm victim'));
    await app.ask('clean up');
    await app.sees('$ rm victim', DIALOG_HAS_FOCUS);
    t.match(app.statusBar, 'approval pending');
    t.same(journalOf(world, 'lingering').map(isAlive), [true]);
    app.press('Ctrl+C');
    await app.sees('rm victim · cancelled');
    await app.idle();
    t.ok(world.has('victim'));
    await app.ask('/stop');
    await app.sees(/[Ss]topped/);

    world.model.add(run('rm victim'), call('mcp__large__tool_220', { note: 'shown' }), 'Gone.');
    await app.ask('again');
    await app.approve('$ rm victim');
    await until(() => !world.has('victim'));
    t.same(journalOf(world, 'lingering').map(isAlive), [true]);
  } finally {
    process.kill(reaper, 'SIGCONT');
  }
  await app.approve(/Call this tool\?[^]*mcp__large__tool_220[^]*"note": "shown"/);
  await app.sees('Gone.');
  t.match(world.model.results(3).at(-1), { isError: true });
  t.ok(JSON.stringify(world.model.requests[0]).length < 40_000);
  await until(() => !journalOf(world, 'lingering').some(isAlive));

  const before = journalOf(world);
  await app.ask('/new');
  await app.seesNo('Gone.');
  await app.ask('/mcp');
  await app.sees(/large +connected +221 tools/);
  t.same(journalOf(world), before, 'a new session restarts no server');
});
