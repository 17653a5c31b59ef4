// The tool log is empty until a session opens, so all but its frame loads while the engine starts.
import type * as ToolLog from './loaded.js';

export { emptyToolLog, focusToolLog, toggleToolLog } from './showing.js';

export let toolLog: typeof ToolLog | undefined;

export async function loadToolLog(): Promise<void> {
  toolLog = await import('./loaded.js');
}
