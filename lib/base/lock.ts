// Node has no flock. A lock is a symbolic link, which is made and filled in one step, naming its holder.
import { readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isLiving, ownIdentity } from './processes.js';
import { codeOf } from './errors.js';

const PATIENCE_MS = 10_000;
const LONGEST_PAUSE_MS = 25;

export class LockHeld extends Error {
  constructor(readonly pid: number) {
    super(`Process ${pid} holds a lock that is needed; try again when it is done.`);
  }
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
    if (isLiving(holder)) throw new LockHeld(parseInt(holder, 10));
    if (takeOver(path, holder)) break;
  }
  return () => {
    if (holderOf(path) === ownIdentity()) rmSync(path, { force: true });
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
