import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { badArguments, RequestError } from '../../../protocol/errors.js';
import { messageOf } from '../../../base/errors.js';
import { isAmong, pathWithin } from '../../store/checkpoints/paths.js';
import type { CommandHandler } from '../../commands/command.js';

/** Quotes hold a name with spaces together. */
export function splitWords(arg: string): string[] {
  return [...arg.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => double ?? single ?? word);
}

export function parseCount(word: string, usage: string): number {
  if (!/^[1-9]\d*$/.test(word)) throw badArguments(`"${word}" is not a number from 1 up. Use ${usage}.`);
  return Number(word);
}

/** A test for being one of these files, or in one of these folders. With none named, all pass. */
export function pathFilter(workspace: string, names: string[]): (path: string) => boolean {
  const paths = new Set(
    names.map((name) => {
      const path = pathWithin(workspace, resolve(workspace, name));
      if (path === undefined) throw badArguments(`${name} is outside the workspace, ${workspace}.`);
      return path;
    }),
  );
  return (path) => paths.size === 0 || isAmong(path, paths);
}

/** For when nothing was found, where a mistyped path or a revision would pass for an unchanged file. */
export function requirePaths(workspace: string, names: string[], usage: string): void {
  const missing = names.find((name) => !existsSync(resolve(workspace, name)));
  if (missing) throw badArguments(`There is no file or folder "${missing}" in ${workspace}. Use ${usage}.`);
}

/** Git and the disk fail in ways that are the user's to mend, not faults of ours. */
export function explainingFailure(name: string, handler: CommandHandler): CommandHandler {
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
