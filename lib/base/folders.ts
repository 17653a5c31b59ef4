import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from './errors.js';

export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

/** With any folders above it, for this user alone. */
export function makePrivateFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    // Node says so of a read-only or full disk too. One level at a time, the true cause shows.
    if (!existsSync(dirname(path))) makePrivateFolder(dirname(path));
    mkdirSync(path, 0o700);
  }
}
