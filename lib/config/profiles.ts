import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from './config-error.js';
import { hermesRoot, PROFILE_NAME } from './home.js';

export function profileNames(): string[] {
  const folder = join(hermesRoot(), 'profiles');
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => PROFILE_NAME.test(name)) : [];
  return ['default', ...names.sort()];
}

export function existingProfile(name: string): string {
  if (profileNames().includes(name)) return name === 'default' ? hermesRoot() : join(hermesRoot(), 'profiles', name);
  throw new ConfigError(
    hermesRoot(),
    undefined,
    `there is no profile "${name}"; "hermes-tui profile create" makes one.`,
  );
}

/** Where a profile of that name would go. */
export function freeProfile(name: string): string {
  const folder = join(hermesRoot(), 'profiles', name);
  if (!PROFILE_NAME.test(name) || name === 'default') {
    throw new ConfigError(folder, undefined, 'a profile\'s name is 1 to 64 of a-z, 0-9, _ and -, and not "default".');
  }
  if (existsSync(folder)) throw new ConfigError(folder, undefined, 'that profile exists; choose another name.');
  return folder;
}
