// Subagents: those that the model delegates to, and those that the user starts beside the conversation.
import { lazyHandlers } from '../../commands/command.js';
import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';
import { Roster } from './roster.js';
import { delegateTask } from './tool.js';

const handlers = lazyHandlers(() => import('./commands.js'), ['bg', 'review']);

export function subagents({ work, turns, secrets, notify }: Session): Feature {
  const roster = new Roster({ work, turns, secrets, notify });
  const tools = [delegateTask(roster)];
  return {
    handlers,
    tools: () => tools,
    restate: () => (roster.hasBackground ? [`[Your subagents:\n${roster.describe()}]`] : []),
    beforeLastWord: (signal) => roster.nextReport(signal),
  };
}
