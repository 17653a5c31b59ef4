// A session that works in one of our worktrees holds a lock in that tree's git folder, so that no prune takes it.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { acquireLock, LockHeld } from '../../../base/lock.js';
import { worktreeHolding } from '../../../protocol/worktree.js';
import type { Extension } from '../../agent/session/extension.js';
import type { Session } from '../../agent/session/session.js';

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

export class WorktreeClaim implements Extension {
  private release: (() => void) | undefined;

  constructor(private readonly session: Session) {}

  wake(): void {
    const { log, id, services } = this.session;
    const tree = worktreeHolding(log.header.cwd);
    try {
      if (tree) this.release ??= acquireLock(join(gitFolderOf(tree), CLAIM + id));
    } catch (error) {
      services.debugLog('Cannot mark the worktree as in use', error);
    }
  }

  close(): void {
    this.release?.();
  }
}
