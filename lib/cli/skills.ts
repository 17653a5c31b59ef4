import { install as installSkills, listSkills, skillsIn } from '../engine/commands/skills/folders.js';
import { Project } from '../engine/knowledge/project.js';
import { scanLibrary } from '../engine/knowledge/skills/library.js';
import { sourcesOf } from '../engine/knowledge/skills/places.js';
import { launchFolder } from './launch-folder.js';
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
