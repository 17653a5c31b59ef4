import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Root } from '@modelcontextprotocol/sdk/types.js';
import { isFolder } from '../../../../base/folders.js';
import { expandTilde } from '../../../../base/paths.js';
import type { ServerContext } from '../entry.js';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** The folders that a server is told to work in. Undefined if it is not told of any. */
export function rootsFor(context: Pick<ServerContext, 'entry' | 'workspace'>): Root[] | undefined {
  const { roots = getsWorkspace(context) } = context.entry;
  if (roots === false) return undefined;
  return (roots === true ? ['.'] : roots)
    .map((path) => resolve(context.workspace, expandTilde(path)))
    .map((path) => ({ uri: pathToFileURL(path).href, name: basename(path) }));
}

function getsWorkspace({ entry, workspace }: Pick<ServerContext, 'entry' | 'workspace'>): boolean {
  // Another machine has no use for our paths, which name the user and the project.
  if (entry.url) return LOOPBACK.test(new URL(entry.url).hostname);
  // Servers such as server-filesystem put roots in place of the folders that the user confined them to.
  const cwd = resolve(workspace, entry.cwd ?? '.');
  const words = [...entry.args.map((arg) => arg.replace(/^-[\w-]+=/, '')), ...Object.values(entry.env)];
  const folders = words
    .filter(Boolean)
    .map((word) => resolve(cwd, expandTilde(word)))
    .filter(isFolder);
  return folders.every((folder) => folder === workspace);
}
