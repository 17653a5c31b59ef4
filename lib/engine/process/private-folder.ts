import { lstatSync, mkdtempSync, readdirSync, realpathSync, rmdirSync, rmSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { messageOf } from '../../base/errors.js';
import { removeAtExit } from './children.js';

/** A folder for this user alone, which goes when the engine does. Links in its path are resolved. */
export function privateFolder(parent = tmpdir()): string {
  try {
    const folder = realpathSync.native(mkdtempSync(resolve(parent, 'hermes-tui-')));
    removeAtExit(folder);
    return folder;
  } catch (error) {
    throw new Error(`Nothing ran: commands need a temporary folder, so check TMPDIR. ${messageOf(error)}`);
  }
}

export function removeFolder(folder: string): void {
  try {
    // A command could have left a link in its place.
    if (!lstatSync(folder).isDirectory()) unlinkSync(folder);
    else if (emptyFolder(folder)) rmdirSync(folder);
  } catch {
    // The reaper tries harder.
  }
}

/** False if a command left something read-only in it. */
export function emptyFolder(folder: string): boolean {
  try {
    // A recursive removal finds its way by failing, which would add a millisecond to each command.
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) rmSync(path, { recursive: true, force: true });
      else unlinkSync(path);
    }
    return true;
  } catch {
    return false;
  }
}
