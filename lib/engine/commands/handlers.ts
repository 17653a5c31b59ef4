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
  ...from(() => import('./mcp.js'), 'mcp', 'reload-mcp'),
  ...from(() => import('./skills/index.js'), 'skill', 'skills', 'bundles', 'reload-skills'),
  ...from(() => import('./cron/index.js'), 'cron', 'blueprint', 'suggestions'),
  ...from(() => import('./model.js'), 'model'),
  ...from(() => import('./tuning.js'), 'reasoning', 'fast'),
  ...from(() => import('./plugins.js'), 'plugins'),
  ...from(() => import('./skills/learning.js'), 'memory', 'refine', 'learn', 'init'),
  ...from(() => import('./skills/curator.js'), 'curator'),
  ...from(() => import('./kanban.js'), 'kanban'),
  ...from(() => import('./standing/index.js'), 'goal', 'subgoal', 'loop', 'heartbeat', 'plan', 'moa'),
  ...from(() => import('./trust.js'), 'trust'),
  ...from(() => import('./egress.js'), 'egress'),
  ...from(() => import('./changes/index.js'), 'undo', 'rollback', 'diff'),
  ...from(() => import('./context/index.js'), 'compress', 'context', 'usage', 'topup', 'personality'),
  ...from(() => import('./help.js'), 'help', 'commands'),
  ...from(() => import('./reports.js'), 'status', 'version', 'whoami', 'profile', 'platforms', 'config'),
  ...from(() => import('./conversation.js'), 'title', 'branch', 'retry', 'btw'),
  ...from(() => import('./housekeeping.js'), 'insights', 'autoprune', 'debug', 'voice'),
  ...from(() => import('./login.js'), 'login'),
  ...from(() => import('./queue.js'), 'queue', 'steer'),
  ...from(() => import('./agents.js'), 'bg', 'review', 'agents'),
  ...from(() => import('./display.js'), 'busy', 'verbose', 'footer'),
};
