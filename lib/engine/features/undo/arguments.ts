import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { badArguments, RequestError } from '../../../protocol/errors.js';
import { type CommandName, misuse } from '../../../protocol/commands.js';
import { messageOf } from '../../../base/errors.js';
import { isWithin } from '../../../base/paths.js';
import { toBytes } from '../../process/git.js';
import type { CommandHandler } from '../../commands/command.js';

/** A test for being one of these files, or in one of these folders. With none named, all pass. */
export function pathFilter(workspace: string, names: string[]): (path: string) => boolean {
  const paths = names.map((name) => {
    const path = resolve(workspace, name);
    if (!isWithin(workspace, path)) throw badArguments(`${name} is outside the workspace, ${workspace}.`);
    return toBytes(path);
  });
  return (path) => paths.length === 0 || paths.some((named) => isWithin(named, path));
}

/** For when nothing was found, where a mistyped path or a revision would pass for an unchanged file. */
export function requirePaths(workspace: string, names: string[], command: 'diff' | 'rollback'): void {
  const missing = names.find((name) => !existsSync(resolve(workspace, name)));
  if (missing) throw misuse(command, '', `There is no file or folder "${missing}" in ${workspace}.`);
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
