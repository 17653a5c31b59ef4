import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../../config/config.js';

export const MODULE = /\.m?js$/;

export interface FoundPlugin {
  name: string;
  path: string;
  isDisabled: boolean;
}

export function findPlugins({ home, settings }: Config): FoundPlugin[] {
  if (!existsSync(home.plugins)) return [];
  return readdirSync(home.plugins)
    .filter((entry) => !entry.startsWith('.'))
    .sort()
    .map((entry) => ({ name: entry.replace(MODULE, ''), path: join(home.plugins, entry) }))
    .filter(
      ({ path }) => MODULE.test(path) || ['index.js', 'package.json'].some((file) => existsSync(join(path, file))),
    )
    .map((found) => ({ ...found, isDisabled: settings['plugins.disabled'].includes(found.name) }));
}

/** Finding these runs none of a plugin's code. */
export function pluginSkillFolders(config: Config): string[] {
  try {
    const folders = findPlugins(config).flatMap(({ path, isDisabled }) => (isDisabled ? [] : join(path, 'skills')));
    return folders.filter((folder) => existsSync(folder));
  } catch {
    // Loading the plugins reports a folder that cannot be read.
    return [];
  }
}
