// Times checkpoints of a git repository of 20,000 files. Build first: node scripts/ensure-built.js --tests
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { homeAt } from '#lib/config/home.js';
import { DEFAULT_SETTINGS } from '#lib/config/settings.js';
import { CheckpointStore } from '#lib/engine/store/checkpoints/store.js';

const RUNS = 15;
const root = mkdtempSync(join(tmpdir(), 'checkpoint-bench-'));
const project = join(root, 'project');
try {
  const yesterday = new Date(Date.now() - 86_400_000);
  for (let index = 0; index < 20_000; index++) {
    const folder = join(project, `part${index % 20}`, `folder${index % 1000}`);
    const path = join(folder, `${index}.txt`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, `line of file ${index}\n`.repeat(50));
    utimesSync(path, yesterday, yesterday);
  }
  writeFileSync(join(project, '.gitignore'), '*.log\n');
  writeFileSync(join(project, 'ignored.log'), '');
  execFileSync('sh', ['-c', 'git init -q && git add -A'], { cwd: project, env: { PATH: process.env.PATH } });

  const store = new CheckpointStore(homeAt(join(root, 'home')), project, DEFAULT_SETTINGS, console.error);
  const times = [];
  for (let run = 0; run <= RUNS; run++) {
    const start = performance.now();
    await store.begin({ id: String(run), session: 'bench', label: '' }, new AbortController().signal);
    times.push(Math.round(performance.now() - start));
  }
  const [first, ...unchanged] = times;
  unchanged.sort((a, b) => a - b);
  console.log(`first ${first} ms; unchanged: median ${unchanged[RUNS >> 1]} ms, slowest ${unchanged.at(-1)} ms`);
} finally {
  rmSync(root, { recursive: true });
}
