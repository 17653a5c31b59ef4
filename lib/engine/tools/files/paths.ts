import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { expandTilde } from '../../../base/paths.js';
import { codeOf } from '../../../base/errors.js';
import type { ToolContext } from '../../agent/toolbox/tool.js';

const MOST_LINKS = 40;

/** Where a path from the model really leads, whether or not anything is there yet. */
export async function resolvePath(path: string, context: ToolContext): Promise<string> {
  if (path.includes('\0')) throw new Error('A path cannot contain a NUL character.');
  return followLinks(absolutePath(path, context), 0);
}

/** Leaves `..` in place: after a link, only the file system knows where it leads. */
export function absolutePath(path: string, { cwd, env }: ToolContext): string {
  const expanded = expandTilde(path, env.HOME);
  return isAbsolute(expanded) ? expanded : `${cwd}/${expanded}`;
}

/** What was judged must be what is used, and a link may have appeared while the user was deciding. */
export async function assertStillLeadsTo(path: string, real: string, context: ToolContext): Promise<void> {
  const now = await resolvePath(path, context);
  if (now !== real)
    throw new Error(`${path} changed after the call was checked: it now leads to ${now}. Nothing was done.`);
}

async function followLinks(path: string, links: number): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ELOOP' || links > MOST_LINKS) throw new Error(`${path} is a loop of symbolic links.`);
    if (code === 'ENOTDIR') throw new Error(`${path} cannot exist: part of it is a file, not a folder.`);
    if (code !== 'ENOENT') throw error;
  }
  const parent = await followLinks(dirname(path), links);
  const entry = join(parent, basename(path));
  const target = await readlink(entry).catch(() => undefined);
  if (target === undefined) return entry;
  return followLinks(isAbsolute(target) ? target : `${parent}/${target}`, links + 1);
}
