// Short facts that the model keeps between sessions.
import type { Session } from '../../agent/session/session.js';
import type { PromptSection } from '../../agent/context/system-prompt.js';
import { lazyHandlers } from '../../commands/command.js';
import type { Feature } from '../feature.js';
import { Memory } from './memory.js';
import { memoryTool } from './tool.js';

export { describeMemoryWrite } from './memory.js';

export interface MemoryFeature extends Feature {
  readonly memory: Memory;
}

export function memory({ services, permissions, notify }: Session): MemoryFeature {
  const own = new Memory(services.config, notify, permissions.project.root);
  const tools = [memoryTool(own)];
  const section: PromptSection = { name: 'Memory', isFrozen: true, isRule: true, read: () => own.snapshot() };
  return {
    memory: own,
    handlers: lazyHandlers(() => import('./command.js'), ['memory'], own),
    tools: () => (!permissions.ignoresRules && own.enabledTargets.length > 0 ? tools : []),
    promptSections: () => [section],
  };
}
