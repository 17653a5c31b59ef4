// Git worktrees for sessions and cards.
import type { Result } from '../../../protocol/methods.js';
import { worktreeHolding } from '../../../protocol/conventions.js';
import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';
import type { Repository } from './repository.js';
import { claim } from './claims.js';

export function worktrees({ id, log, services }: Session): Feature {
  let release: (() => void) | undefined;
  return {
    wake() {
      const tree = worktreeHolding(log.header.cwd);
      try {
        if (tree) release ??= claim(tree, id);
      } catch (error) {
        services.debugLog('Cannot mark the worktree as in use', error);
      }
    },
    close: () => release?.(),
  };
}

export async function runWorktreeCommand(session: Session, arg: string): Promise<Result<'session.worktree'>> {
  return (await import('./command.js')).worktree(session, arg);
}

export async function repositoryAround(folder: string, signal: AbortSignal): Promise<Repository> {
  return (await import('./repository.js')).Repository.around(folder, signal);
}
