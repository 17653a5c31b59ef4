// The tools and prompts of MCP servers.
import type { Session } from '../../agent/session/session.js';
import { lazyHandlers } from '../../commands/command.js';
import type { Feature } from '../feature.js';
import { SessionServers } from './session-servers.js';

export function mcp({ services, log, feed, permissions, prompts, notify, publishState }: Session): Feature {
  const servers = new SessionServers({ services, log, feed, project: permissions.project, notify, publishState });
  return {
    handlers: lazyHandlers(() => import('./command.js'), ['mcp', 'reload-mcp'], servers),
    addedCommands: () => servers.commands(prompts),
    tools: () => servers.tools(),
    info: () => servers.info(),
    ready: (signal) => servers.ready(signal),
    wake: () => servers.wake(),
    beforeTurn: (signal) => servers.beforeTurn(signal),
    close: () => servers.close(),
  };
}
