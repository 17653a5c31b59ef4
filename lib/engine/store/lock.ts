// Node has no flock. A lock is a symbolic link, which is made and filled in one step, naming its holder.
import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { codeOf } from '../../text/errors.js';

export class LockHeld extends Error {
  constructor(readonly pid: number) {
    super(`Locked by process ${pid}`);
  }
}

let self: string | undefined;

/** Returns the release. Throws `LockHeld` while the holder lives. */
export function acquireLock(path: string): () => void {
  self ??= identify(process.pid) ?? String(process.pid);
  for (;;) {
    try {
      symlinkSync(self, path);
      break;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    const holder = holderOf(path);
    if (holder === undefined) continue;
    const pid = parseInt(holder, 10);
    if (identify(pid) === holder) throw new LockHeld(pid);
    if (takeOver(path, holder)) break;
  }
  return () => {
    if (holderOf(path) === self) rmSync(path, { force: true });
  };
}

/** Two processes can find the same stale lock, so the right to replace it is itself a lock. */
function takeOver(path: string, staleHolder: string): boolean {
  const claim = `${path}.claim`;
  const releaseClaim = acquireLock(claim);
  const isStillStale = holderOf(path) === staleHolder;
  if (isStillStale) renameSync(claim, path);
  else releaseClaim();
  return isStillStale;
}

function holderOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    // A copy of the home may have turned the link into a file, which names nobody.
    if (codeOf(error) === 'EINVAL') return '';
    throw error;
  }
}

/** Pids are reused, so a process is its pid and its start time. Undefined once it has ended. */
function identify(pid: number): string | undefined {
  try {
    const [state = '', started] = process.platform === 'linux' ? statusFromProc(pid) : statusFromPs(pid);
    return state.startsWith('Z') ? undefined : `${pid}@${started}`;
  } catch {
    return undefined;
  }
}

function statusFromProc(pid: number) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return [fields[0], fields[19]];
}

function statusFromPs(pid: number) {
  const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' }, stdio: 'pipe', timeout: 5000 } as const;
  const [state, ...started] = execFileSync('/bin/ps', ['-o', 'stat=,lstart=', '-p', String(pid)], options)
    .trim()
    .split(/\s+/);
  return [state, started.join('-')];
}
