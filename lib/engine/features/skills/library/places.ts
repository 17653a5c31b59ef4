import { join, resolve } from 'node:path';
import type { Config } from '../../../../config/config.js';
import { expandTilde } from '../../../../base/paths.js';
import { pluginSkillFolders } from '../../plugins/index.js';

/** Where the user's own skills and bundles are, and which are switched off. */
export function sourcesOf(config: Config, last: string[] = []) {
  const { home, settings } = config;
  const external = settings['skills.external_dirs'].map((folder) => resolve(home.root, expandTilde(folder)));
  return {
    roots: [
      ...new Set([
        join(home.root, 'skills'),
        folderForNewSkills(config),
        ...external,
        ...pluginSkillFolders(config),
        ...last,
      ]),
    ],
    bundles: join(home.root, 'skill-bundles'),
    disabled: [...settings['skills.disabled'], ...settings['skills.platform_disabled.cli']],
  };
}

export function folderForNewSkills({ home, settings }: Config): string {
  return resolve(home.root, expandTilde(settings['skills.create_dir'] || 'skills'));
}
