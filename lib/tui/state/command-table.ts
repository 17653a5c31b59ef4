// The table of slash commands stays off the way to the first frame. It is loaded before the first key is read.
import type * as Commands from '../../protocol/commands.js';

export let commandTable: typeof Commands;

export async function loadCommandTable(): Promise<void> {
  commandTable = await import('../../protocol/commands.js');
}
