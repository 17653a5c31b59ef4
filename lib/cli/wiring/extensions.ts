import { BackgroundTasks } from '../../engine/features/subagents/background.js';
import type { Extension } from '../../engine/agent/session/extension.js';
import type { Session } from '../../engine/agent/session/session.js';
import { Cron, skillsNamedByJobs } from '../../engine/features/cron/extension.js';
import type { Scheduler } from '../../engine/features/cron/scheduler.js';
import { DispatchedCards } from '../../engine/features/board/extension.js';
import { WorktreeClaim } from '../../engine/features/worktrees/claims.js';
import { Learning } from '../../engine/features/learning/extension.js';
import type { Surroundings } from '../../engine/features/goals/extension.js';
import { runCommand } from '../../engine/commands/dispatch.js';
import type { Host } from '../../engine/gateway/host.js';
import { Mcp } from '../../engine/features/mcp/extension.js';
import { Plugins } from '../../engine/features/plugins/extension.js';
import { housekeepingFor } from '../../engine/features/housekeeping/extension.js';
import { QuickCommands } from '../../engine/features/quick-commands/quick.js';
import { BUILT_IN_TOOLS } from '../../engine/tools/index.js';
import { memoryFor } from '../../engine/features/memory/tool.js';
import { TodoKeeper } from '../../engine/features/todos/tool.js';
import { webSearchFor } from '../../engine/features/web/search-tool.js';
import { Skills } from '../../engine/features/skills/extension.js';

/** Hands the agent what the layers above it provide. */
export const extensionsFor = (session: Session, scheduler: Scheduler): Extension[] => [
  // Built-in tools come first, so that no other can take their names.
  { tools: () => BUILT_IN_TOOLS },
  new TodoKeeper(session),
  memoryFor(session),
  webSearchFor(session),
  housekeepingFor(session),
  new BackgroundTasks(session),
  new DispatchedCards(),
  new WorktreeClaim(session),
  new Cron(session, scheduler),
  // Among commands of one name, the first wins.
  new QuickCommands(session),
  new Plugins(session),
  new Skills(session),
  new Learning(session, { namedByJobs: () => skillsNamedByJobs(session) }),
  new Mcp(session),
];

/** What standing work needs of the layers above it. */
export function surroundingsOf(session: Session, host: Host): Surroundings {
  return {
    isDraining: () => host.isDraining,
    runCommand: (line, capabilities) =>
      runCommand(line, {
        session,
        caller: { capabilities, attends: false, isDraining: host.isDraining, engine: host },
      }),
  };
}
