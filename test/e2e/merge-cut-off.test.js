import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { findProgram } from '#lib/engine/process/launch.js';
import { openSession } from '../support/engine.js';
import { makeReviewWorld } from '../support/review.js';
import { scratch } from '../support/scratch.js';
import { until } from '../support/wait.js';

const FILES = { 'a.txt': 'one\n', 'b.txt': 'b\n', 'c.txt': 'c\n', 'mine.txt': 'mine\n' };
const WORK = { 'a.txt': 'two\n', 'b.txt': 'a longer b\n', 'c.txt': 'new c\n', 'deep/new.txt': 'new\n' };
// What git has done when it stops in the middle: one file whole, one cut short, one removed and one added.
const HALF = 'echo two > a.txt; printf "a lon" > b.txt; rm c.txt; mkdir deep; echo new > deep/new.txt';

/** Its git runs `script` once, at the step of a merge into the user's checkout that has these words. */
async function mergeThatMeets(t, words, script) {
  const folder = scratch(t);
  mkdirSync(join(folder, 'bin'));
  const wrapper = `#!/bin/sh
marks=${folder}
case "$GIT_INDEX_FILE $*" in */hermes-merge/*' ${words} '*) if mkdir "$marks/met" 2>/dev/null; then ${script}; fi ;; esac
exec ${findProgram('git', process.env)} "$@"
`;
  writeFileSync(join(folder, 'bin/git'), wrapper, { mode: 0o755 });
  const world = await makeReviewWorld(t, { files: FILES, env: { PATH: `${folder}/bin:/usr/bin:/bin` } });
  const task = await world.task('work', WORK);
  world.write({ 'mine.txt': 'staged\n' });
  world.git('add', 'mine.txt');
  world.write({ 'mine.txt': 'unstaged\n' });
  const state = () => ({
    head: world.git('log', '-1', '--format=%s'),
    status: world.git('--no-optional-locks', 'status', '--porcelain'),
    left: readdirSync(join(world.project, '.git')).filter((name) => /^(hermes-merge|index\.lock)$/.test(name)),
  });
  return {
    ...world,
    task,
    state,
    reached: () => until(() => existsSync(join(folder, 'reached'))),
    release: () => writeFileSync(join(folder, 'go'), ''),
  };
}

const WAIT = 'touch "$marks/reached"; while [ -d "$marks" ] && [ ! -e "$marks/go" ]; do sleep 0.02; done';
const UNMERGED = { head: 'First', status: 'MM mine.txt', left: [] };
const MERGED = { ...UNMERGED, head: 'work' };

for (const step of ['read-tree -m -u', 'update-ref']) {
  t.test(`with the engine killed at ${step}, the merge finishes`, async (t) => {
    const world = await mergeThatMeets(t, step, WAIT);
    const merging = world.task.merge().catch(() => 'lost');
    await world.reached();
    await world.chat.engine.stop('SIGKILL');
    t.equal(await merging, 'lost');
    world.release();
    await until(() => world.state().left.length === 0);
    t.same(world.state(), MERGED);
    t.same(Object.keys(WORK).map(world.read), Object.values(WORK));
  });
}

const FAILURES = {
  'a full disk': ['read-tree -m -u', `${HALF}; echo "No space left on device" >&2; exit 128`, /No space left/],
  'a killed git': ['read-tree -m -u', `${HALF}; kill -KILL $PPID $$`, /git was stopped/],
  'a branch that cannot move': ['update-ref', 'echo "cannot lock ref" >&2; exit 128', /cannot lock ref/],
};
for (const [name, [step, script, message]] of Object.entries(FAILURES)) {
  t.test(`after ${name} the checkout is as it was, and the merge can be repeated`, async (t) => {
    const world = await mergeThatMeets(t, step, script);
    await t.rejects(world.task.merge(), { message });
    t.same([world.state(), world.has('deep')], [UNMERGED, false]);
    await world.task.merge();
    t.same(world.state(), MERGED);
  });
}

t.test('with both killed, the next session takes back what the merge wrote, and only that', async (t) => {
  const world = await mergeThatMeets(t, 'read-tree -m -u', `${HALF}; ${WAIT}; kill -KILL $PPID $$`);
  const merging = world.task.merge().catch(() => {});
  await world.reached();
  await world.chat.engine.stop('SIGKILL');
  await merging;
  world.release();
  t.throws(() => world.git('commit', '-qam', 'Half'), /index\.lock/, 'half a merge cannot be committed');
  world.write({ 'a.txt': 'edited since\n' });

  const next = await openSession(t, world);
  await next.next('notice', ({ text }) => text.includes('was cut off, and has been taken back'));
  t.same(world.state(), { ...UNMERGED, status: 'M a.txt\nMM mine.txt' });
  t.same(['a.txt', 'b.txt', 'c.txt', 'mine.txt'].map(world.read), ['edited since\n', 'b\n', 'c\n', 'unstaged\n']);
});

t.test('merges at the same moment take turns', async (t) => {
  const world = await makeReviewWorld(t);
  const names = ['x', 'y', 'z'];
  const tasks = [];
  for (const name of names) tasks.push(await world.task(name, { [name]: name }));
  await Promise.all(tasks.map((task) => task.merge()));
  t.same([names.map(world.read), world.git('status', '--porcelain')], [names, '']);
});
