import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { HOME_CREDENTIALS, SYSTEM_CREDENTIALS } from '../../../base/secrets/files.js';
import { SHELL_STARTUP_FILES, STARTUP_FILES } from '../../policy/protected-paths.js';

/** It holds the sockets of key agents and keyrings. */
const USER_SERVICES = '/run/user';

export interface Places {
  workspace: string;
  userHome: string;
  hermesHome: string;
}

/** What no answer or rule shows to a command. */
export function sealedPaths({ hermesHome }: Places): string[] {
  const isProfile = basename(dirname(hermesHome)) === 'profiles';
  return [isProfile ? dirname(dirname(hermesHome)) : hermesHome, USER_SERVICES];
}

/** What is hidden for where it lies, whatever its name. */
export function credentialPaths({ userHome }: Places): string[] {
  return [...[...HOME_CREDENTIALS, ...SHELL_STARTUP_FILES].map((name) => join(userHome, name)), ...SYSTEM_CREDENTIALS];
}

export function startupPaths({ userHome }: Places): string[] {
  return STARTUP_FILES.map((name) => join(userHome, name));
}

/** Where those that exist really are. */
export function realPaths(paths: readonly string[]): string[] {
  const real = paths.flatMap((path) => {
    try {
      // Most are absent, and to learn that from an exception is slow.
      return statSync(path, { throwIfNoEntry: false }) ? realpathSync.native(path) : [];
    } catch {
      return [];
    }
  });
  return [...new Set(real)];
}

/** Nearest first, and without the root. */
export function parentsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === '/' ? [] : [parent, ...parentsOf(parent)];
}

export function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !parentsOf(path).some((parent) => all.has(parent)));
}
