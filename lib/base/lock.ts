// Node has no flock. A lock is a symbolic link, which is made and filled in one step, naming its holder.
import { readFileSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from './errors.js';
import { builtIn } from './built-in.js';

const PATIENCE_MS = 10_000;
const LONGEST_PAUSE_MS = 25;

export class LockHeld extends Error {
  constructor(readonly pid: number) {
    super(`Process ${pid} holds a lock that is needed; try again when it is done.`);
  }
}

let self: string | undefined;

/** This process, as a lock names its holder. */
export function ownIdentity(): string {
  return (self ??= identify(process.pid) ?? String(process.pid));
}

export function isLiving(identity: string): boolean {
  return identity === self || identify(parseInt(identity, 10)) === identity;
}

/** Returns the release. Throws `LockHeld` while the holder lives. */
export function acquireLock(path: string): () => void {
  for (;;) {
    try {
      symlinkSync(ownIdentity(), path);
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

/** For short work. Waits its turn for a bounded time, then throws `LockHeld`. */
export async function withLock<Outcome>(path: string, work: () => Promise<Outcome>): Promise<Outcome> {
  const deadline = performance.now() + PATIENCE_MS;
  let release: (() => void) | undefined;
  while (!release) {
    try {
      release = acquireLock(path);
    } catch (error) {
      if (!(error instanceof LockHeld) || performance.now() > deadline) throw error;
      await sleep(Math.random() * LONGEST_PAUSE_MS);
    }
  }
  try {
    return await work();
  } finally {
    release();
  }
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
  const { execFileSync } = builtIn('node:child_process');
  const [state, ...started] = execFileSync('/bin/ps', ['-o', 'stat=,lstart=', '-p', String(pid)], options)
    .trim()
    .split(/\s+/);
  return [state, started.join('-')];
}
