// Checks the disk that the home lies on, and the sandbox.
import { existsSync, mkdtempSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../../base/errors.js';
import { probe } from '../../engine/workspace/sandbox/probe.js';
import { type Finding, finding } from './finding.js';

const MEGABYTE = 1024 * 1024;
const LITTLE_ROOM = 100 * MEGABYTE;
// A small file may fit where no block is free.
const TRIAL_BYTES = 16 * 1024;
const FIXES: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space',
  EDQUOT: 'Your quota is used up. Free some space',
  EROFS: 'The disk is read-only. Mount it for writing',
};

/** Only a write tells: permissions say nothing of a full disk or a quota. */
export function checkHome(own: string): Finding {
  let folder = own;
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    const trial = mkdtempSync(join(folder, '.doctor-'));
    try {
      writeFileSync(join(trial, 'trial'), Buffer.alloc(TRIAL_BYTES, 1), { flush: true });
    } finally {
      rmSync(trial, { recursive: true });
    }
  } catch (error) {
    const code = codeOf(error) ?? '';
    const fix = `${FIXES[code] ?? 'Correct its permissions'}, or set HERMES_HOME to another folder.`;
    return finding('FAIL', 'Home', `Cannot write in ${folder} (${code}). ${fix}`);
  }
  const { bavail, blocks, bsize } = statfsSync(folder);
  // Some disks give no size at all.
  if (blocks === 0 || bavail * bsize >= LITTLE_ROOM) return finding('ok', 'Home', dirname(own));
  const free = Math.ceil((bavail * bsize) / MEGABYTE);
  return finding('warn', 'Home', `The disk of ${dirname(own)} is nearly full, with ${free} MB left. Free some space.`);
}

export async function checkSandbox(): Promise<Finding> {
  const problem = await probe();
  if (!problem) return finding('ok', 'Sandbox', 'a trial command ran in it');
  return finding('warn', 'Sandbox', `There is none, so smart mode asks before commands: ${problem}. ${sandboxFix()}`);
}

const APPARMOR_SWITCH = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const APPARMOR_FIX = [
  'sudo apt install bubblewrap apparmor-profiles',
  'sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/',
  'sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict',
].join(' && ');

function sandboxFix(): string {
  if (process.platform !== 'linux') return '';
  if (existsSync(APPARMOR_SWITCH) && readFileSync(APPARMOR_SWITCH, 'utf8').trim() === '1')
    return `AppArmor restricts user namespaces here. To allow them to bubblewrap alone, run: ${APPARMOR_FIX}`;
  return 'It needs bubblewrap, and a system that allows user namespaces.';
}
