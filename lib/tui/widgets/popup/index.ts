// No request can come before a session is open, so the dialogs load while the engine starts.
import type * as Dialogs from './loaded.js';

export type { Popup } from './view.js';

export let dialogs: typeof Dialogs | undefined;

export async function loadDialogs(): Promise<void> {
  dialogs = await import('./loaded.js');
}
