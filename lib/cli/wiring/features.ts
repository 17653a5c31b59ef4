import type { Session } from '../../engine/agent/session/session.js';
import { board } from '../../engine/features/board/index.js';
import { commandFiles } from '../../engine/features/command-files/index.js';
import { cron, type Scheduler } from '../../engine/features/cron/index.js';
import { diagnostics } from '../../engine/features/diagnostics/index.js';
import type { Feature, RunInNewSession } from '../../engine/features/feature.js';
import { goals } from '../../engine/features/goals/index.js';
import { hermesHome } from '../../engine/features/hermes-home/index.js';
import { housekeeping } from '../../engine/features/housekeeping/index.js';
import { jobs } from '../../engine/features/jobs/index.js';
import { learning } from '../../engine/features/learning/index.js';
import { mcp } from '../../engine/features/mcp/index.js';
import { memory } from '../../engine/features/memory/index.js';
import { moa } from '../../engine/features/moa/index.js';
import { plan } from '../../engine/features/plan/index.js';
import { plugins } from '../../engine/features/plugins/index.js';
import { quickCommands } from '../../engine/features/quick-commands/index.js';
import { recall } from '../../engine/features/recall/index.js';
import { skills } from '../../engine/features/skills/index.js';
import { subagents } from '../../engine/features/subagents/index.js';
import { surroundings } from '../../engine/features/surroundings/index.js';
import { todos } from '../../engine/features/todos/index.js';
import { undo } from '../../engine/features/undo/index.js';
import { web } from '../../engine/features/web/index.js';
import { worktrees } from '../../engine/features/worktrees/index.js';
import type { Host } from '../../engine/gateway/host.js';
import { SYSTEM_CLOCK } from '../../base/time.js';
import { runCommand } from '../../engine/commands/dispatch.js';
import { safeModeNotice, unlessSafeMode } from './safe-mode.js';

/** Every feature, for one session. Among tools or added commands of one name, the first wins. */
export function featuresOf(session: Session, host: Host, scheduler: Scheduler, clock = SYSTEM_CLOCK): Feature[] {
  const ownSkills = skills(session);
  const ownMemory = memory(session);
  const ownPlan = plan(session, clock);
  return [
    safeModeNotice(session),
    hermesHome(session),
    subagents(session),
    jobs(session),
    todos(session),
    ownMemory,
    web(session),
    recall(session),
    diagnostics(session),
    undo(),
    housekeeping(session),
    worktrees(session),
    board(session, { runInNewSession: runnerOf(host), isDraining: () => host.isDraining }),
    cron(session, scheduler),
    unlessSafeMode(session, quickCommands(session)),
    unlessSafeMode(session, plugins(session)),
    ownSkills,
    unlessSafeMode(session, commandFiles(session)),
    learning(session, ownSkills, ownMemory),
    unlessSafeMode(session, mcp(session)),
    moa(session),
    surroundings(session),
    ownPlan,
    goals(session, ownPlan, {
      clock,
      isDraining: () => host.isDraining,
      runCommand: (line, capabilities) => runCommand(line, host.originOf(session, capabilities, false)),
    }),
  ];
}

export function runnerOf(host: Host): RunInNewSession {
  return async (request, signal) =>
    (await import('../../engine/gateway/run-in-new-session.js')).runInNewSession(host, request, signal);
}
