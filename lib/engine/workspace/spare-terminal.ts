// Opening a terminal costs more than a short command does, so those of one turn take turns on the same one: the readers
// on one, the sandboxed on another. No other command does, since it could leave a daemon there that nobody sees.
import { isWithin } from '../../base/paths.js';
import { emptyFolder, removeFolder } from '../process/private-folder.js';
import type { RestingTerminal } from './pty.js';

export type Sharers = 'readers' | 'sandboxed';

interface Spare {
  terminal: RestingTerminal;
  /** For the script, which the terminal's launch names. */
  folder: string;
}

export class SpareTerminals {
  private readonly spares = new Map<Sharers, Spare>();

  /** Once a session has a folder of its own, no script may lie elsewhere. */
  take(sharers: Sharers, sessionFolder = '/'): Spare | undefined {
    const spare = this.spares.get(sharers);
    if (!spare || !isWithin(sessionFolder, spare.folder)) return undefined;
    this.spares.delete(sharers);
    return spare;
  }

  keep(sharers: Sharers, spare: Spare): void {
    this.drop(sharers);
    this.spares.set(sharers, spare);
    // The last command's report must not pass for the next one's.
    if (!emptyFolder(spare.folder)) this.drop(sharers);
  }

  release(): void {
    for (const sharers of this.spares.keys()) this.drop(sharers);
  }

  private drop(sharers: Sharers): void {
    const spare = this.take(sharers);
    spare?.terminal.end();
    if (spare) removeFolder(spare.folder);
  }
}
