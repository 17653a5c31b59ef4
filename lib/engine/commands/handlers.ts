import type { CommandName } from '../../protocol/commands.js';
import type { CommandHandler } from './command.js';

/** Each family loads when one of its commands is first used. */
function from<Name extends string>(load: () => Promise<Record<NoInfer<Name>, CommandHandler>>, ...names: Name[]) {
  const handlers = names.map((name): [Name, CommandHandler] => [name, async (call) => (await load())[name](call)]);
  return Object.fromEntries(handlers) as Record<Name, CommandHandler>;
}

export const HANDLERS: Record<CommandName<'engine'>, CommandHandler> = {
  ...from(() => import('./answers.js'), 'approve', 'deny'),
  ...from(() => import('./approvals.js'), 'approvals', 'yolo'),
  ...from(() => import('./tools.js'), 'tools', 'toolsets'),
  ...from(() => import('../features/mcp/command.js'), 'mcp', 'reload-mcp'),
  ...from(() => import('../features/skills/commands.js'), 'skill', 'skills', 'bundles', 'reload-skills'),
  ...from(() => import('../features/cron/commands/index.js'), 'cron', 'blueprint', 'suggestions'),
  ...from(() => import('./model.js'), 'model'),
  ...from(() => import('./tuning.js'), 'reasoning', 'fast'),
  ...from(() => import('../features/plugins/command.js'), 'plugins'),
  ...from(() => import('../features/learning/commands.js'), 'memory', 'refine', 'learn', 'init'),
  ...from(() => import('../features/learning/curator-command.js'), 'curator'),
  ...from(() => import('../features/board/command.js'), 'kanban'),
  ...from(() => import('../features/goals/commands/index.js'), 'goal', 'subgoal', 'loop', 'heartbeat', 'plan', 'moa'),
  ...from(() => import('./trust.js'), 'trust'),
  ...from(() => import('./egress.js'), 'egress'),
  ...from(() => import('../features/undo/index.js'), 'undo', 'rollback', 'diff'),
  ...from(() => import('./context/index.js'), 'compress', 'context', 'usage', 'topup', 'personality'),
  ...from(() => import('./help.js'), 'help', 'commands'),
  ...from(() => import('./reports.js'), 'status', 'version', 'whoami', 'profile', 'platforms', 'config'),
  ...from(() => import('./conversation.js'), 'title', 'branch', 'retry', 'btw'),
  ...from(() => import('../features/housekeeping/commands.js'), 'insights', 'autoprune', 'debug', 'voice'),
  ...from(() => import('./login.js'), 'login'),
  ...from(() => import('./queue.js'), 'queue', 'steer'),
  ...from(() => import('../features/subagents/commands.js'), 'bg', 'review', 'agents'),
  ...from(() => import('./display.js'), 'busy', 'verbose', 'footer'),
};
