// Here a path is absolute, and a string of bytes (latin1), so that a name that is not UTF-8 survives unchanged.
import { isWithin } from '../../../base/paths.js';

export const onDisk = (path: string) => (/[\x80-\xff]/.test(path) ? Buffer.from(path, 'latin1') : path);
export const childOf = (folder: string, name: string) => (folder === '/' ? `/${name}` : `${folder}/${name}`);

/** For `/a/b/c`: `/a`, then `/a/b`. */
export function parentsOf(path: string): string[] {
  const parents = [];
  for (let end = path.indexOf('/', 1); end !== -1; end = path.indexOf('/', end + 1)) parents.push(path.slice(0, end));
  return parents;
}

/** Whether the path, or a folder that holds it, is in the set. */
export function isAmong(path: string, paths: { has(path: string): boolean }): boolean {
  return paths.has(path) || parentsOf(path).some((parent) => paths.has(parent));
}

/** What `path` is called once `from` has been renamed `to`. */
export function moved(path: string, from: string, to: string): string {
  return isWithin(from, path) ? to + path.slice(from.length) : path;
}
