// A check runs unasked, so it runs nothing that the project supplies, as in node_modules/.bin or a virtualenv.
import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute } from 'node:path';
import { expandTilde, isWithin } from '../../../base/paths.js';
import { findProgram } from '../../process/launch.js';

export function isOutside(root: string, path: string): boolean {
  return isAbsolute(path) && existsSync(path) && !isWithin(root, path) && !isWithin(root, realpathSync(path));
}

/** It holds no secret, and nothing like NODE_OPTIONS or PYTHONPATH that would load code. */
export function ownEnvironment({ PATH = '/usr/bin:/bin', HOME, LANG, TMPDIR }: NodeJS.ProcessEnv, root: string) {
  const folders = PATH.split(delimiter).filter((folder) => isOutside(root, folder));
  return { PATH: folders.join(delimiter) || '/usr/bin:/bin', HOME, LANG, TMPDIR };
}

export function ownProgram(name: string, env: NodeJS.ProcessEnv, root: string): string | undefined {
  const path = expandTilde(name, env.HOME);
  const found = findProgram(basename(path), path.includes('/') ? { PATH: dirname(path) } : env);
  return found && isOutside(root, found) ? found : undefined;
}
