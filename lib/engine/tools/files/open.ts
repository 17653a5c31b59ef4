// Opening files safely, with errors that tell the model what to try.
import { type Stats, constants } from 'node:fs';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { codeOf } from '../../../base/errors.js';

export const LARGEST_EDITED_MB = 16;
const SNIFFED_CHARACTERS = 8192;

/** Undefined if nothing is there. Anything but a regular file is refused unopened: a pipe or a device could block. */
export async function openRegularFile(path: string): Promise<{ file: FileHandle; stats: Stats } | undefined> {
  const stats = await statIfPresent(path);
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new Error(`${path} is a folder. Give the path of a file.`);
  if (!stats.isFile()) throw new Error(`${path} is a ${specialKind(stats)}, not a regular file.`);
  return { file: await open(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW), stats };
}

export function statIfPresent(path: string): Promise<Stats | undefined> {
  return stat(path).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  });
}

export function isBinary(text: string): boolean {
  return text.slice(0, SNIFFED_CHARACTERS).includes('\0');
}

function specialKind(stats: Stats): string {
  if (stats.isFIFO()) return 'named pipe';
  return stats.isSocket() ? 'socket' : 'device';
}
