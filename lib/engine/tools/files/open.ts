// Opening files safely, with errors that tell the model what to try.
import { type Stats, constants } from 'node:fs';
import { type FileHandle, open, readdir, stat } from 'node:fs/promises';
import { basename, dirname, parse } from 'node:path';
import { codeOf } from '../../../base/errors.js';

export const LARGEST_EDITED_MB = 16;
const SNIFFED_CHARACTERS = 8192;
const MOST_SUGGESTIONS = 5;

/** Undefined if nothing is there. Anything but a regular file is refused unopened: a pipe or a device could block. */
export async function openRegularFile(path: string): Promise<{ file: FileHandle; stats: Stats } | undefined> {
  const stats = await statIfPresent(path);
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new Error(`${path} is a folder. List it with search_files (target "files").`);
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

export async function describeMissing(path: string): Promise<string> {
  const stem = (name: string) => parse(name).name.normalize('NFKC').toLowerCase();
  const wanted = stem(basename(path));
  const siblings = await readdir(dirname(path)).catch(() => []);
  const similar = siblings.filter(
    (name) => stem(name).includes(wanted) || (stem(name).length > 2 && wanted.includes(stem(name))),
  );
  return similar.length > 0
    ? `${path} does not exist. Similar names in its folder: ${similar.slice(0, MOST_SUGGESTIONS).join(', ')}`
    : `${path} does not exist. Find it with search_files (target "files").`;
}

function specialKind(stats: Stats): string {
  if (stats.isFIFO()) return 'named pipe';
  return stats.isSocket() ? 'socket' : 'device';
}
