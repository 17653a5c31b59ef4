// Whether another process still runs.
import { readFileSync } from 'node:fs';
import { builtIn } from './built-in.js';
import { codeOf } from './errors.js';

let self: string | undefined;

/** This process, as a lock names its holder. */
export function ownIdentity(): string {
  return (self ??= identify('self') ?? String(process.pid));
}

export function isLiving(identity: string): boolean {
  return identity === self || identify(parseInt(identity, 10)) === identity;
}

/** Where only a pid is known, which another process may have been given since. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** Pids are reused, so a process is its pid and its start time. Undefined once it has ended. */
export function identify(which: number | 'self'): string | undefined {
  try {
    const [pid, state = '', started] =
      process.platform === 'linux' ? statusFromProc(which) : statusFromPs(which === 'self' ? process.pid : which);
    return state.startsWith('Z') ? undefined : `${pid}@${started}`;
  } catch {
    return undefined;
  }
}

/** In a PID namespace that kept its parent's /proc, `process.pid` names some other process there. */
function statusFromProc(which: number | 'self') {
  const stat = readFileSync(`/proc/${which}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return [stat.slice(0, stat.indexOf(' ')), fields[0], fields[19]];
}

function statusFromPs(pid: number) {
  const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' }, stdio: 'pipe', timeout: 5000 } as const;
  const { execFileSync } = builtIn('node:child_process');
  const [state, ...started] = execFileSync('/bin/ps', ['-o', 'stat=,lstart=', '-p', String(pid)], options)
    .trim()
    .split(/\s+/);
  return [String(pid), state, started.join('-')];
}
