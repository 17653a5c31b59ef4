// Hermes Agent holds flock(2) on NAME.lock while it rewrites a memory. On Linux, our own kind of lock does not see that.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { LockHeld, whenFree } from '../../../base/lock.js';
import { tryLock } from '../../../base/native-files.js';

const BUSY = 75;

/** Without the lock file, Hermes has never written this memory, and none is made. */
export async function withHermesLock(path: string, work: () => Promise<unknown>): Promise<void> {
  const lock = await open(`${path}.lock`).catch(() => undefined);
  try {
    if (lock) await take(lock.fd);
    await work();
  } finally {
    await lock?.close();
  }
}

async function take(descriptor: number): Promise<void> {
  const held = new LockHeld(undefined, "Hermes Agent's lock on the memory");
  if (process.platform !== 'linux') {
    return whenFree(() => {
      if (tryLock(descriptor, 'exclusive') === 'busy') throw held;
    });
  }
  // The lock belongs to the open file, so it outlasts the program that takes it.
  const flock = spawn('flock', ['-w', '10', '-E', `${BUSY}`, '0'], { stdio: [descriptor, 'ignore', 'ignore'] });
  const [status] = await once(flock, 'exit').catch(() => []);
  if (status === BUSY) throw held;
}
