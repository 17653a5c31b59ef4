// Tells a skill that is as the agent left it from one that the user has since made their own.
import { lstat, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../../../../base/digest.js';
import { MAX_FILE_BYTES } from './skill.js';

// Running a skill's script, or looking at its folder, leaves these.
const LITTER = /(^|\/)(__pycache__|\.DS_Store)(\/|$)/;
// The ledger is written just after the file, and some disks round times up.
const SLACK_MS = 2000;

async function filesIn(folder: string) {
  const paths = (await readdir(folder, { recursive: true })).filter((path) => !LITTER.test(path)).sort();
  const entries = await Promise.all(paths.map(async (path) => ({ path, status: await lstat(join(folder, path)) })));
  return entries.filter(({ status }) => !status.isDirectory());
}

export async function fingerprintOf(folder: string): Promise<string> {
  const lines = [];
  for (const { path, status } of await filesIn(folder)) {
    const isSmall = status.isFile() && status.size <= MAX_FILE_BYTES;
    lines.push(`${path}\0${isSmall ? digest(await readFile(join(folder, path))) : status.size}`);
  }
  return digest(lines.join('\n'), 32);
}

/** An entry of version 0.1 has no fingerprint, so there any later change counts as the user's. */
export async function isEditedByUser(made: { folder: string; created_at: number; fingerprint?: string }) {
  try {
    if (made.fingerprint) return (await fingerprintOf(made.folder)) !== made.fingerprint;
    return (await filesIn(made.folder)).some(({ status }) => status.mtimeMs > made.created_at + SLACK_MS);
  } catch {
    return true;
  }
}
