// A session that works in one of our worktrees holds a lock in that tree's git folder, so that no prune takes it.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { acquireLock, LockHeld } from '../../../base/lock.js';

const CLAIM = 'hermes-session-';

function gitFolderOf(tree: string): string {
  return resolve(tree, readFileSync(join(tree, '.git'), 'utf8').replace(/^gitdir: |\n$/g, ''));
}

export function isInUse(tree: string): boolean {
  const folder = gitFolderOf(tree);
  return readdirSync(folder).some((name) => {
    try {
      if (name.startsWith(CLAIM)) acquireLock(join(folder, name))();
      return false;
    } catch (error) {
      if (error instanceof LockHeld) return true;
      throw error;
    }
  });
}

/** Returns what gives the claim up. */
export function claim(tree: string, sessionId: string): () => void {
  return acquireLock(join(gitFolderOf(tree), CLAIM + sessionId));
}
