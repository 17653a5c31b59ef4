// Whether the process that claimed a piece of work still runs, even in a container where its pid means nothing.
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from './folders.js';
import { acquireLock, LockHeld } from './lock.js';
import { isLiving, ownIdentity } from './processes.js';

const SIGN = /^(\d+@[\w:-]+)\.lock$/;

let folder: string | undefined;
let isAnnounced = false;

/** Names the folder in which this process and its fellows each hold a lock for as long as they run. */
export function meetOthersIn(path: string): void {
  folder = path;
}

/** The identity to put into a claim, which `isPresent` knows from then on. */
export function announceSelf(): string {
  if (!folder || isAnnounced) return ownIdentity();
  try {
    makePrivateFolder(folder);
    // Asking clears away the signs of processes that were killed.
    for (const name of readdirSync(folder)) isPresent(SIGN.exec(name)?.[1] ?? ownIdentity());
    process.on('exit', acquireLock(join(folder, `${ownIdentity()}.lock`)));
    isAnnounced = true;
  } catch {
    // The work need not wait: its pid still tells those who can see it.
  }
  return ownIdentity();
}

export function isPresent(identity: string): boolean {
  if (isLiving(identity)) return true;
  const name = `${identity}.lock`;
  if (!folder || !SIGN.test(name)) return false;
  const path = join(folder, name);
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) acquireLock(path)();
    return false;
  } catch (error) {
    return error instanceof LockHeld;
  }
}
