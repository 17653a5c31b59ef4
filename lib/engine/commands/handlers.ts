import { type CommandSource, type Handlers, lazyHandlers, type SessionCommands } from './command.js';

/** The commands of the conversation itself. */
export const CORE_HANDLERS: Handlers = {
  ...lazyHandlers(() => import('./approvals.js'), ['approvals', 'add-dir', 'yolo', 'approve', 'deny']),
  ...lazyHandlers(() => import('./tools.js'), ['tools', 'toolsets']),
  ...lazyHandlers(() => import('./model.js'), ['model', 'login']),
  ...lazyHandlers(() => import('./tuning.js'), ['reasoning', 'fast']),
  'codex-runtime': () => "The runtime is auto: turns run in this program's own engine, under your rules.",
  ...lazyHandlers(() => import('./trust.js'), ['trust']),
  ...lazyHandlers(() => import('./egress.js'), ['egress']),
  ...lazyHandlers(() => import('./context.js'), ['context', 'compress']),
  ...lazyHandlers(() => import('./usage.js'), ['usage', 'topup']),
  ...lazyHandlers(() => import('./personality.js'), ['personality']),
  ...lazyHandlers(() => import('./help.js'), ['help', 'commands']),
  ...lazyHandlers(
    () => import('./reports.js'),
    ['status', 'version', 'whoami', 'profile', 'platforms', 'config', 'reload'],
  ),
  ...lazyHandlers(() => import('./conversation.js'), ['title', 'branch', 'retry', 'btw']),
  ...lazyHandlers(() => import('./queue.js'), ['queue', 'steer']),
  ...lazyHandlers(() => import('./display.js'), ['busy', 'verbose', 'footer']),
  ...lazyHandlers(() => import('./agents.js'), ['agents']),
};

export function gatherCommands(sources: CommandSource[]): SessionCommands {
  return {
    handlerOf(name) {
      const handler = CORE_HANDLERS[name] ?? sources.find(({ handlers }) => handlers?.[name])?.handlers?.[name];
      if (!handler) throw new Error(`No feature has a handler for /${name}`);
      return handler;
    },
    async loadAdded() {
      await Promise.allSettled(sources.map(async (source) => source.loadCommands?.()));
      return sources.flatMap((source) => source.addedCommands?.() ?? []);
    },
    followAliases: (typed) => sources.reduce((meant, source) => source.followAliases?.(meant) ?? meant, typed),
    async observe(observed) {
      await Promise.allSettled(sources.map(async (source) => source.beforeCommand?.(observed)));
    },
  };
}
