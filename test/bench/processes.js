// The benchmark is process 1 of a namespace of its own, so all that it launched stays below it, daemons included.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const TICK_MS = 10;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** A process may end at any moment. */
function unlessGone(read, fallback) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const read = (path) => unlessGone(() => readFileSync(`/proc/${path}`, 'utf8'), '');
const list = (path) => unlessGone(() => readdirSync(`/proc/${path}`), []);
const statOf = (pid) =>
  read(`${pid}/stat`)
    .replace(/^.*\) /s, '')
    .split(' ');

function launched(parent = process.pid) {
  const pids = list('').filter((name) => /^\d+$/.test(name) && Number(statOf(name)[1]) === parent);
  return pids.map(Number).flatMap((pid) => [pid, ...launched(pid)]);
}

const living = () => launched().filter((pid) => statOf(pid)[0] !== 'Z');

/** With that of ended threads and children, in steps of 10 ms. Only the difference of two readings has a meaning. */
export const cpuMs = () => TICK_MS * sum(launched().flatMap((pid) => statOf(pid).slice(11, 15).map(Number)));

/** To the nanosecond, but only of threads that are still there. */
export function exactCpuMs() {
  const threads = living().flatMap((pid) => list(`${pid}/task`).map((thread) => `${pid}/task/${thread}`));
  return sum(threads.map((thread) => Number(read(`${thread}/schedstat`).split(' ')[0]))) / 1e6;
}

export const pssMiB = () =>
  sum(living().map((pid) => Number(/^Pss: +(\d+)/m.exec(read(`${pid}/smaps_rollup`))?.[1] ?? 0))) / 1024;

/** The sum of each process's highest resident size so far. */
export const peakMiB = () =>
  sum(living().map((pid) => Number(/^VmHWM:\s+(\d+)/m.exec(read(`${pid}/status`))?.[1] ?? 0))) / 1024;

export const descriptors = () => sum(living().map((pid) => list(`${pid}/fd`).length));

export async function endLaunched() {
  for (let pids = living(); pids.length > 0; pids = living()) {
    for (const pid of pids) unlessGone(() => process.kill(pid, 'SIGKILL'));
    await sleep(20);
  }
}
