// The board: cards that each run in a session and a worktree of their own.
import type { TurnEnd } from '../../agent/conversation.js';
import type { Session } from '../../agent/session/session.js';
import { lazyHandlers } from '../../commands/command.js';
import type { Feature } from '../feature.js';
import type { Runner } from './dispatch.js';

export function board(session: Session, runner: Runner): Feature {
  const handlers = lazyHandlers(() => import('./command.js'), ['kanban'], runner);
  if (session.log.header.source !== 'kanban') return { handlers };
  let recordEnd: ((end: TurnEnd) => Promise<unknown>) | undefined;
  let recorded: Promise<unknown> | undefined;
  const report = (error: unknown) => {
    session.services.debugLog('The board cannot follow this turn', error);
    return undefined;
  };
  return {
    handlers,
    async beforeTurn() {
      await recorded;
      recordEnd = await (await import('./take-up.js')).takeUp(session).catch(report);
    },
    afterTurn(_, end) {
      recorded = recordEnd?.(end).catch(report);
      recordEnd = undefined;
    },
    async close() {
      await recorded;
    },
  };
}
