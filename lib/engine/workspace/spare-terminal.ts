// Opening a terminal costs more than most readers do, so those of one turn take turns on the same one.
// No other command does: it could leave a setting, or a daemon, on the terminal.
import { isWithin } from '../../base/paths.js';
import { emptyFolder, removeFolder } from '../process/private-folder.js';
import type { RestingTerminal } from './pty.js';

export interface Spare {
  terminal: RestingTerminal;
  /** For the script, which the terminal's launch names. */
  folder: string;
}

export class SpareTerminal {
  private spare: Spare | undefined;

  /** Once a session has a folder of its own, no script may lie elsewhere. */
  take(sessionFolder?: string): Spare | undefined {
    if (sessionFolder && this.spare && !isWithin(sessionFolder, this.spare.folder)) this.release();
    const { spare } = this;
    this.spare = undefined;
    return spare;
  }

  keep(spare: Spare): void {
    this.release();
    this.spare = spare;
    // The last command's report must not pass for the next one's.
    if (!emptyFolder(spare.folder)) this.release();
  }

  release(): void {
    const spare = this.take();
    spare?.terminal.end();
    if (spare) removeFolder(spare.folder);
  }
}
