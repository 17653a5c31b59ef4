// How sessions and engines that share a repository know of each other.
import { EventEmitter } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { acquireLock, LockHeld } from '../../../base/lock.js';

const CLAIM = 'hermes-session-';

/** A folder in the repository's git folder, which is there only while a merge changes a checkout. */
export const JOURNAL = 'hermes-merge';

/** Names the repository in which this engine has merged, discarded or restored work. */
export const changesMoved = new EventEmitter<{ change: [root: string] }>();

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

/** A lock in the tree's git folder, so that no prune takes it. Returns what gives the claim up. */
export function claim(tree: string, sessionId: string): () => void {
  return acquireLock(join(gitFolderOf(tree), CLAIM + sessionId));
}
