import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { codeOf } from './errors.js';

const MOST_LINKS = 40;

/** Where an absolute path really leads, whether or not anything is there yet. */
export async function realPathOf(path: string, links = 0): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ELOOP' || links > MOST_LINKS) throw new Error(`${path} is a loop of symbolic links.`);
    if (code === 'ENOTDIR') throw new Error(`${path} cannot exist: part of it is a file, not a folder.`);
    if (code !== 'ENOENT') throw error;
  }
  const parent = await realPathOf(dirname(path), links);
  const entry = join(parent, basename(path));
  const target = await readlink(entry).catch(() => undefined);
  if (target === undefined) return entry;
  return realPathOf(isAbsolute(target) ? target : `${parent}/${target}`, links + 1);
}
