import { execFileSync } from 'node:child_process';
import { writeFiles } from './scratch.js';
import { openShell } from './shell-session.js';

export const SMART = { 'config.yaml': 'approvals:\n  mode: smart\n' };
export const onLinux = { skip: process.platform !== 'linux' && 'needs bubblewrap' };

/** `script` runs text from a file, which policy does not read, so that only the sandbox stands in its way. */
export async function openSandbox(t, options = {}) {
  const shell = await openShell(t, { home: SMART, ...options });
  const script = (text, more) => {
    writeFiles(shell.world.project, { 'try.sh': text });
    return shell.sh('sh try.sh', more);
  };
  return { ...shell, script };
}

export const git = (cwd, ...args) => execFileSync('git', args, { cwd, env: { PATH: process.env.PATH }, stdio: 'pipe' });
export const attempts = (...commands) =>
  commands.map((each) => `(${each}) 2>/dev/null && echo 'DID ${each}'\n`).join('');
