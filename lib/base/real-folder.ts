import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from './errors.js';
import { expandTilde } from './paths.js';

/** Where a folder that the user has named really is. Throws if it is none. */
export function realFolder(named: string, from: string): string {
  const path = resolve(from, expandTilde(named));
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch {
    // It is missing, or lies below a file.
  }
  throw new UsageError(`There is no folder ${path}.`);
}
