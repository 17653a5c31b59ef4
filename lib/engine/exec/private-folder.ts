import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { messageOf } from '../../text/errors.js';
import { removeAtExit } from './children.js';

/** A folder for this user alone, which goes when the engine does. Links in its path are resolved. */
export function privateFolder(parent = tmpdir()): string {
  try {
    const folder = realpathSync(mkdtempSync(resolve(parent, 'hermes-tui-')));
    removeAtExit(folder);
    return folder;
  } catch (error) {
    throw new Error(`Nothing ran: commands need a temporary folder, so check TMPDIR. ${messageOf(error)}`);
  }
}

export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // A command left something read-only in it. The reaper tries harder.
  }
}
