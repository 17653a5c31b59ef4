// What runs have answered: a Markdown file for each of a job's latest runs.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../../base/folders.js';
import { writeAtomically } from '../../../base/atomic-write.js';
import type { Home } from '../../../config/home.js';
import { clipMiddle } from '../../../base/clip.js';

const KEPT_RUNS = 20;
const MAX_LENGTH = 64_000;

export const outputFolder = (home: Home, jobId: string) => join(home.cron, 'output', jobId);

/** Oldest first. They are numbered, since the clock can go back. */
function numbersIn(folder: string): number[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^\d+\.md$/.test(name)) : [];
  return names.map((name) => parseInt(name, 10)).sort((a, b) => a - b);
}

export function latestOutput(home: Home, jobId: string): string | undefined {
  const folder = outputFolder(home, jobId);
  const latest = numbersIn(folder).at(-1);
  return latest === undefined ? undefined : join(folder, `${latest}.md`);
}

export async function keepOutput(home: Home, jobId: string, text: string): Promise<void> {
  const folder = outputFolder(home, jobId);
  makePrivateFolder(folder);
  const earlier = numbersIn(folder);
  await writeAtomically(join(folder, `${(earlier.at(-1) ?? 0) + 1}.md`), `${clipMiddle(text, MAX_LENGTH)}\n`, 0o600);
  for (const number of earlier.slice(0, 1 - KEPT_RUNS)) rmSync(join(folder, `${number}.md`), { force: true });
}
