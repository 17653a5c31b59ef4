import { install as installSkills, listSkills, skillsIn } from '../../engine/features/skills/folders.js';
import { Project } from '../../engine/project/project.js';
import { scanLibrary } from '../../engine/features/skills/library/library.js';
import { sourcesOf } from '../../engine/features/skills/library/places.js';
import { launchFolder } from '../launch-folder.js';
import { loadConfig, print, warn } from './subcommand.js';

export async function list(): Promise<void> {
  const config = await loadConfig();
  const project = new Project(launchFolder(), config.home, warn);
  await project.refresh();
  const files = project.trust === 'trusted' ? project.skillFiles : [];
  print(listSkills(await scanLibrary({ files, ...sourcesOf(config) }), config));
}

export async function install(folder: string): Promise<void> {
  print(await installSkills(await loadConfig(), await skillsIn(folder, launchFolder()), warn));
}
