// Here a file's name and content are strings of bytes (latin1), so that what is not UTF-8 survives unchanged.
import { relative } from 'node:path';
import { isWithin } from '../../../base/paths.js';
import { toBytes } from '../../process/git.js';

export const onDisk = (folder: string, path: string) => Buffer.from(`${toBytes(folder)}/${path}`, 'latin1');

/** For `a/b/c`: `a`, then `a/b`. */
export function parentsOf(path: string): string[] {
  const parents = [];
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) parents.push(path.slice(0, end));
  return parents;
}

/** Whether the path, or a folder that holds it, is in the set. '' is the folder that holds everything. */
export function isAmong(path: string, paths: ReadonlySet<string>): boolean {
  return paths.has('') || paths.has(path) || parentsOf(path).some((parent) => paths.has(parent));
}

/** Undefined if `path` lies outside `folder`. Both are absolute, with links resolved. */
export function pathWithin(folder: string, path: string): string | undefined {
  return isWithin(folder, path) ? toBytes(relative(folder, path)) : undefined;
}
