import { statSync } from 'node:fs';

/** A change within this time of the last one may leave a time stamp as it is. */
const CLOCK_STEP_MS = 50;

/** Changes with a file's content or a folder's entries. Missing while it cannot be relied on. */
export function stampOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return '';
    return Math.abs(Date.now() - stats.ctimeMs) < CLOCK_STEP_MS
      ? undefined
      : `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
  } catch {
    return '';
  }
}
