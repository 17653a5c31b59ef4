import { resolve } from 'node:path';
import { badArguments, RequestError } from '../../../protocol/errors.js';
import { type CommandName, misuse } from '../../../protocol/commands.js';
import { messageOf } from '../../../base/errors.js';
import { isWithin } from '../../../base/paths.js';
import { toBytes } from '../../process/git.js';
import type { CommandHandler } from '../../commands/command.js';
import type { CheckpointStore } from '../../store/checkpoints/store.js';
import type { Workspace } from '../../workspace/workspace.js';

const folderOf = ({ far, workspace }: CheckpointStore) => far?.folder ?? workspace;

/** A test for being one of these files, or in one of these folders. With none named, all pass. */
export function pathFilter(store: CheckpointStore, names: string[]): (path: string) => boolean {
  const folder = folderOf(store);
  const paths = names.map((name) => {
    const path = resolve(folder, name);
    if (!isWithin(folder, path)) throw badArguments(`${name} is outside the workspace, ${folder}.`);
    return toBytes(store.pathFor(path));
  });
  return (path) => paths.length === 0 || paths.some((named) => isWithin(named, path));
}

/** For when nothing was found, where a mistyped path or a revision would pass for an unchanged file. */
export async function requirePaths({ files, folder }: Workspace, names: string[], command: 'diff' | 'rollback') {
  for (const name of names)
    if (!(await files.entryAt(resolve(folder, name))))
      throw misuse(command, '', `There is no file or folder "${name}" in ${folder}.`);
}

/** Git and the disk fail in ways that are the user's to mend, not faults of ours. */
export function explainingFailure<Name extends CommandName<'engine'>>(
  name: Name,
  handler: CommandHandler<Name>,
): CommandHandler<Name> {
  return async (call) => {
    try {
      return await handler(call);
    } catch (error) {
      if (error instanceof RequestError) throw error;
      if (call.signal.aborted) return 'Interrupted.';
      throw new RequestError('storage_unavailable', `/${name} stopped: ${messageOf(error).replace(/\.$/, '')}.`);
    }
  };
}
