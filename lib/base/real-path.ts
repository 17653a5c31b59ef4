import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { codeOf } from './errors.js';

const MOST_LINKS = 40;

/** Where an absolute path really leads, whether or not anything is there yet. */
export function realPathOf(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ELOOP' || links > MOST_LINKS) throw new Error(`${path} is a loop of symbolic links.`);
    if (code === 'ENOTDIR') throw new Error(`${path} cannot exist: part of it is a file, not a folder.`);
    if (code !== 'ENOENT') throw error;
  }
  const parent = realPathOf(dirname(path), links);
  const entry = join(parent, basename(path));
  if (!lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink()) return entry;
  const target = readlinkSync(entry);
  return realPathOf(isAbsolute(target) ? target : `${parent}/${target}`, links + 1);
}
