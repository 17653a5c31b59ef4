// The sessions screen. It stays off the way to the first frame, and loads while the engine starts.
import type * as Agents from './loaded.js';

export let agents: typeof Agents | undefined;

export async function loadAgents(): Promise<void> {
  agents = await import('./loaded.js');
}
