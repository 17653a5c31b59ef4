import { homedir } from 'node:os';

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised; no link is followed. */
export function isWithin(folder: string, path: string): boolean {
  return path.startsWith(folder) && (folder === '/' || path.length === folder.length || path[folder.length] === '/');
}

/** Relative to `folder` if within it, else as it is. */
export function shortPath(path: string, folder: string): string {
  return isWithin(folder, path) ? path.slice(folder.length).replace(/^\//, '') || '.' : path;
}

export function expandTilde(path: string, home?: string): string {
  return path === '~' || path.startsWith('~/') ? (home || homedir()) + path.slice(1) : path;
}

/** The inverse of `expandTilde`. */
export function withTilde(path: string, home: string): string {
  return home.length > 1 && isWithin(home, path) ? `~${path.slice(home.length)}` : path;
}
