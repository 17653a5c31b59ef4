// The board: cards that each run in a session and a worktree of their own.
import { lazyHandlers } from '../../commands/command.js';
import type { Feature, RunInNewSession } from '../feature.js';

export function board(runInNewSession: RunInNewSession): Feature {
  return { handlers: lazyHandlers(() => import('./command.js'), ['kanban'], runInNewSession) };
}
