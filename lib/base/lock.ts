// A lock with a name has two parts. The kernel's lock on a hidden file beside it holds across PID namespaces, through
// any pause, and ends with its process. A symbolic link names the holder. It is all that version 0.1 knows, and all
// there is on a disk without locks.
import {
  closeSync,
  constants,
  fchownSync,
  fstatSync,
  lstatSync,
  openSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isLiving, ownIdentity } from './processes.js';
import { codeOf } from './errors.js';
import { tryLock } from './native-files.js';
import { pause } from './waiting.js';

const PATIENCE_MS = 10_000;
const LONGEST_PAUSE_MS = 25;

export class LockHeld extends Error {
  /** `pid` is as the holder sees it, which in a container is not as others do. */
  constructor(
    readonly pid: number | undefined,
    what = 'a lock that is needed',
  ) {
    super(`${pid ? `Process ${pid}` : 'Another process'} holds ${what}; try again when it is done.`);
  }
}

export interface Patience {
  signal?: AbortSignal;
  /** Only time spent waiting counts, not time for which this process was stopped. */
  patienceMs?: number;
}

/** Returns the release. Throws `LockHeld` while the holder lives. */
export function acquireLock(path: string): () => void {
  const hidden = join(dirname(path), `.${basename(path)}`);
  const descriptor = lockInKernel(hidden);
  if (descriptor === undefined) throw new LockHeld(parseInt(holderOf(path) ?? '', 10) || undefined);
  let hasLink = false;
  let isReleased = false;
  const release = () => {
    if (isReleased) return;
    isReleased = true;
    try {
      if (hasLink) removeOwnLink(path);
      if (isStillAt(hidden, descriptor)) rmSync(hidden, { force: true });
    } finally {
      closeSync(descriptor);
    }
  };
  try {
    makeLink(path);
    hasLink = true;
  } finally {
    if (!hasLink) release();
  }
  return release;
}

/** For short work. Waits its turn for a bounded time, then throws `LockHeld`. */
export async function withLock<Outcome>(
  path: string,
  work: () => Promise<Outcome>,
  patience?: Patience,
): Promise<Outcome> {
  const release = await whenFree(() => acquireLock(path), patience);
  try {
    return await work();
  } finally {
    release();
  }
}

/** Tries again while `attempt` throws `LockHeld`. */
export async function whenFree<Outcome>(attempt: () => Outcome, patience: Patience = {}): Promise<Outcome> {
  const { signal = new AbortController().signal, patienceMs = PATIENCE_MS } = patience;
  for (let waited = 0; ;) {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof LockHeld) || waited > patienceMs) throw error;
    }
    const ms = 1 + Math.random() * LONGEST_PAUSE_MS;
    await pause(ms, signal);
    waited += ms;
  }
}

/** A lock on a file that has since been removed or replaced keeps nobody out. */
export function isStillAt(path: string, descriptor: number): boolean {
  const named = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  const open = fstatSync(descriptor, { bigint: true });
  return named?.ino === open.ino && named.dev === open.dev;
}

/** Undefined while another holds it. */
function lockInKernel(path: string): number | undefined {
  for (;;) {
    const descriptor = openSync(path, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW, 0o600);
    const isBusy = tryLock(descriptor, 'exclusive') === 'busy';
    if (!isBusy && isStillAt(path, descriptor)) {
      giveToOwnerOfFolder(path, descriptor);
      return descriptor;
    }
    closeSync(descriptor);
    if (isBusy) return undefined;
  }
}

/** What root leaves behind, when it is killed in a container or under sudo, must not shut the user out. */
function giveToOwnerOfFolder(path: string, descriptor: number): void {
  if (process.getuid?.() !== 0) return;
  try {
    const { uid, gid } = statSync(dirname(path));
    fchownSync(descriptor, uid, gid);
  } catch {
    // Not every disk has owners.
  }
}

/** A link is made and filled in one step. */
function makeLink(path: string): void {
  for (;;) {
    try {
      return symlinkSync(ownIdentity(), path);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    const holder = holderOf(path);
    if (holder === undefined) continue;
    if (isLiving(holder)) throw new LockHeld(parseInt(holder, 10));
    if (takeOver(path, holder)) return;
  }
}

function removeOwnLink(path: string): void {
  if (holderOf(path) === ownIdentity()) rmSync(path, { force: true });
}

/** Two processes can find the same stale link, so the right to replace it is itself one. */
function takeOver(path: string, staleHolder: string): boolean {
  const claim = `${path}.claim`;
  makeLink(claim);
  const isStillStale = holderOf(path) === staleHolder;
  if (isStillStale) renameSync(claim, path);
  else removeOwnLink(claim);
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
