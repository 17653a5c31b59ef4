// Times checkpoints of a git repository of FILES files, by default 20,000.
// Build first: node scripts/ensure-built.js --tests
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { homeAt } from '#lib/config/home.js';
import { DEFAULT_SETTINGS } from '#lib/config/settings.js';
import { CheckpointStore } from '#lib/engine/store/checkpoints/store.js';

const RUNS = 15;
const FILES = Number(process.env.FILES ?? 20_000);
const root = mkdtempSync(join(tmpdir(), 'checkpoint-bench-'));
const project = join(root, 'project');
try {
  const yesterday = new Date(Date.now() - 86_400_000);
  for (let index = 0; index < FILES; index++) {
    const folder = join(project, `part${index % 20}`, `folder${index % (FILES / 20)}`);
    const path = join(folder, `${index}.txt`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, `line of file ${index}\n`.repeat(50));
    utimesSync(path, yesterday, yesterday);
  }
  writeFileSync(join(project, '.gitignore'), '*.log\n');
  writeFileSync(join(project, 'ignored.log'), '');
  execFileSync('sh', ['-c', 'git init -q && git add -A'], { cwd: project, env: { PATH: process.env.PATH } });

  const store = await CheckpointStore.open(homeAt(join(root, 'home')), project, () => DEFAULT_SETTINGS);
  await store.create();
  const { signal } = new AbortController();
  const times = [];
  for (let run = 0; run <= RUNS; run++) {
    writeFileSync(join(project, 'part0', 'folder0', '0.txt'), `run ${run}\n`);
    const start = performance.now();
    await store.adding(signal, () => store.snapshot(signal));
    times.push(Math.round(performance.now() - start));
  }
  const [first, ...later] = times;
  later.sort((a, b) => a - b);
  console.log(`first ${first} ms; with one file changed: median ${later[RUNS >> 1]} ms, slowest ${later.at(-1)} ms`);
} finally {
  rmSync(root, { recursive: true });
}
