// What the engine holds after much work. The benchmark has the full sizes and the exact figures.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const ON_LINUX = { skip: process.platform !== 'linux' && 'it reads /proc' };
const count = (pid, folder) => readdirSync(`/proc/${pid}/${folder}`).length;
const peakMb = (pid) => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1000;
const cpuTicks = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13).join();

const world = await makeWorld(t);
const session = await openSession(t, world, { yolo: true });
const { pid } = session.engine;

async function runs(command) {
  world.model.add(call('terminal', { command }), 'Done.');
  await session.turn('go');
  return world.model.results()[0].text;
}

t.test('turns and compactions add no thread or descriptor, and then the engine rests', ON_LINUX, async (t) => {
  async function work() {
    for (let turn = 0; turn < 15; turn++) await runs('seq 50');
    world.model.add('The gist.');
    t.match(await session.command('/compress here 1'), /^Compacted/);
    return runs('true');
  }
  await work();
  const [threads, descriptors] = [count(pid, 'task'), count(pid, 'fd')];
  await work();
  await t.resolves(until(() => count(pid, 'task') <= threads && count(pid, 'fd') <= descriptors));
  const restsAWhile = async () => cpuTicks(pid) === (await sleep(500).then(() => cpuTicks(pid)));
  await t.resolves(until(restsAWhile));
});

t.test('a line of 100 MB is never held whole', ON_LINUX, async (t) => {
  const before = peakMb(pid);
  const told = await runs(`printf START; head -c 100000000 /dev/zero | tr '\\0' x; printf END`);
  t.match(told, /^STARTx+\n\[… .* omitted; more of its two ends.*\]\nx+END$/);
  t.ok(peakMb(pid) - before < 75, `${peakMb(pid) - before} MB more`);
});
