// Plugins and shell hooks.
import type { Session } from '../../agent/session/session.js';
import { withNote } from '../../secrets/notes.js';
import { newId } from '../../store/sessions/records.js';
import { lazyHandlers } from '../../commands/command.js';
import type { Feature } from '../feature.js';
import { SessionPlugins } from './session-plugins.js';

export { pluginSkillFolders } from './folders.js';

export function plugins(session: Session): Feature {
  const { id, services, log, permissions, prompts, turns, tools, notify, publishState } = session;
  const own = new SessionPlugins({
    sessionId: id,
    cwd: log.header.cwd,
    services,
    permissions,
    project: permissions.project,
    prompts,
    notify,
    publishState,
    acceptsHooks: () => permissions.acceptsHooks,
    allTools: tools.all,
    async submit(text) {
      turns.submit(`plugin-${newId()}`, withNote((await session.secrets()).applyNow(text)));
    },
  });
  return {
    handlers: lazyHandlers(() => import('./command.js'), ['plugins'], own),
    addedCommands: () => own.commands(),
    loadCommands: () => own.loadCommands(),
    beforeCommand: (observed) => own.beforeCommand(observed),
    tools: () => own.tools(),
    info: () => own.info(),
    wake: () => own.wake(),
    beforeTurn: (signal) => own.beforeTurn(signal),
    hook: (call, signal) => own.hook(call, signal),
    close: () => own.close(),
  };
}
