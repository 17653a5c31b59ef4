import { isAbsolute } from 'node:path';
import { expandTilde } from '../../../base/paths.js';
import { asSpelledOnDisk } from '../../../base/spelling.js';
import type { ToolContext } from '../../agent/toolbox/tool.js';

/** Where a path from the model really leads, whether or not anything is there yet. */
export async function resolvePath(path: string, context: ToolContext): Promise<string> {
  if (path.includes('\0')) throw new Error('A path cannot contain a NUL character.');
  return context.workspace.files.resolve(await absolutePath(path, context));
}

/** Leaves `..` in place: after a link, only the file system knows where it leads. */
export async function absolutePath(path: string, { cwd, workspace, terminals }: ToolContext): Promise<string> {
  const expanded = expandTilde(path, workspace.home);
  return asSpelledOnDisk(
    isAbsolute(expanded) ? await terminals.temp.locate(expanded) : `${cwd}/${expanded}`,
    workspace.files,
  );
}

/** What was judged must be what is used, and a link may have appeared while the user was deciding. */
export async function assertStillLeadsTo(path: string, real: string, context: ToolContext): Promise<void> {
  const now = await resolvePath(path, context);
  if (now !== real)
    throw new Error(`${path} changed after the call was checked: it now leads to ${now}. Nothing was done.`);
}
