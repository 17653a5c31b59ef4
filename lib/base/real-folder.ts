import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { isFolder } from './folders.js';
import { UsageError } from './errors.js';
import { expandTilde } from './paths.js';

/** Where a folder that the user has named really is. Throws if it is none. */
export function realFolder(named: string, from: string): string {
  const path = resolve(from, expandTilde(named));
  if (isFolder(path)) return realpathSync(path);
  throw new UsageError(`There is no folder ${path}.`);
}
