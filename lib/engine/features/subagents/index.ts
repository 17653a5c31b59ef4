// Subagents: those that the model delegates to, and those that the user starts beside the conversation.
import { lazyHandlers } from '../../commands/command.js';
import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';
import { delegateTask } from './tool.js';

const handlers = lazyHandlers(() => import('./commands.js'), ['bg', 'review']);

export function subagents({ work }: Session): Feature {
  const tools = [delegateTask(work)];
  return { handlers, tools: () => tools };
}
