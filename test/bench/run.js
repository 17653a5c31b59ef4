// npm run bench -- [--rounds N] [--peers NAME,...] [MEASURE...]; docs/performance.md has the method.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { COMPARED, TARGETS, warmUp } from './compared.js';
import { median, rounded } from './figures.js';
import { GROWTH, GROWTH_TARGETS } from './growth.js';
import { endLaunched } from './processes.js';
import { OURS, peersIn } from './programs.js';
import { bounded, makeStage } from './stage.js';

const LONGEST_MEASURE_MS = 600_000;
const ENSURE_BUILT = fileURLToPath(new URL('../../scripts/ensure-built.js', import.meta.url));
const GROUPS = { compared: Object.keys(COMPARED), growth: Object.keys(GROWTH) };
const MEASURES = { ...COMPARED, ...GROWTH, warmUp };
const GOALS = { ...TARGETS, ...GROWTH_TARGETS };

function fail(message) {
  console.error(message);
  process.exit(2);
}

/** Only loopback exists in there, and whatever is left running ends with the benchmark. */
async function runIsolated() {
  const asRoot = process.getuid() === 0 ? [] : ['--user', '--map-root-user'];
  const apart = [...asRoot, '--net', '--pid', '--fork', '--mount-proc', '--kill-child'];
  const inside = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...process.argv];
  const isolated = spawn('unshare', [...apart, ...inside], { stdio: 'inherit' });
  // unshare ignores these, but takes its child with it when it is killed.
  for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => isolated.kill('SIGKILL'));
  const [status] = await once(isolated, 'exit').catch(() => fail('The benchmark needs Linux, with unshare and ip.'));
  process.exit(status ?? 1);
}

function verdictOn(label, [ours, ...peers]) {
  const { ratio, most } = GOALS[label] ?? {};
  const best = Math.min(...peers.filter(Number.isFinite));
  const share = Number.isFinite(best) && best > 0 ? `${(ours / best).toFixed(2)}×` : '';
  if (most !== undefined) return [share, `${most}: ${ours <= most ? 'met' : 'missed'}`];
  return [share, ratio && share ? `${ratio}×: ${ours <= ratio * best ? 'met' : 'missed'}` : ''];
}

/** `samples` maps each figure's label to a list of values for each program. */
function printTable(programs, samples) {
  const print = (cells) => console.log(`| ${cells.join(' | ')} |`);
  print(['Median', ...programs.map(({ name }) => name), 'Of the best peer', 'Target']);
  print(['---', ...programs.map(() => '--:'), '--:', '---']);
  for (const [label, lists] of samples) {
    const medians = lists.map(median);
    print([
      label,
      ...medians.map((value) => (Number.isNaN(value) ? '' : rounded(value))),
      ...verdictOn(label, medians),
    ]);
  }
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '5' }, peers: { type: 'string' } },
});
const names = (positionals.length > 0 ? positionals : Object.keys(GROUPS)).flatMap((name) => GROUPS[name] ?? name);
if (!names.every((name) => Object.hasOwn(MEASURES, name)))
  fail(`The measures are ${Object.keys({ ...GROUPS, ...MEASURES }).join(', ')}.`);
if (!/^[1-9]\d*$/.test(values.rounds)) fail('--rounds takes a whole number above 0.');
if (process.pid !== 1) {
  // An old build would be measured without a word, or lack what a measure waits for.
  execFileSync(process.execPath, [ENSURE_BUILT, '--tests'], { stdio: 'inherit' });
  await runIsolated();
}

const installed = process.env.BENCH_PEERS ? peersIn(resolve(process.env.BENCH_PEERS)) : [];
const programs = [OURS, ...installed.filter(({ name }) => values.peers?.split(',').includes(name) ?? true)];
const root = mkdtempSync(join(tmpdir(), 'bench-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true })).on('SIGINT', () => process.exit(130));
mkdirSync(join(root, 'bin'));
// With the same file as the benchmark's own, a program would be charged only a share of its memory.
copyFileSync(process.execPath, join(root, 'bin/node'));
// Debian's name for it.
if (existsSync('/usr/bin/fdfind')) symlinkSync('/usr/bin/fdfind', join(root, 'bin/fd'));
const stages = await Promise.all(programs.map((program) => makeStage(program, join(root, program.name))));

async function take(name, index) {
  try {
    return await bounded(MEASURES[name](stages[index]), 'the whole measure', LONGEST_MEASURE_MS);
  } catch (error) {
    console.error(`${name} failed for ${programs[index].name}: ${error.message}`);
    process.exitCode = 1;
    return {};
  } finally {
    await bounded(endLaunched(), 'ending the processes');
  }
}

// The warm-up fills the disk cache, and lets each program set up its home and keep what it keeps.
for (const index of programs.keys()) await take('warmUp', index);

const samples = new Map();
for (const name of names) {
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const index of name in GROWTH ? [0] : programs.keys()) {
      const figures = Object.entries(await take(name, index));
      console.error(`${name} ${round + 1}, ${programs[index].name}: ${figures.map(([, n]) => rounded(n)).join(', ')}`);
      for (const [label, value] of figures) {
        if (!samples.has(label))
          samples.set(
            label,
            Array.from(programs, () => []),
          );
        samples.get(label)[index].push(value);
      }
    }
  }
}
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}\n`);
printTable(programs, samples);
process.exit();
