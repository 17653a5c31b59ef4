// Listing skills, and taking them from folders: the same for the slash command and the shell.
import { existsSync } from 'node:fs';
import { cp, lstat, mkdtemp, realpath, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { makePrivateFolder } from '../../../base/folders.js';
import { Project } from '../../project/project.js';
import type { Config } from '../../../config/config.js';
import { expandTilde, isWithin } from '../../../base/paths.js';
import { badArguments, RequestError } from '../../../protocol/errors.js';
import { clipEnd } from '../../../base/clip.js';
import { columns } from '../../../base/columns.js';
import { Ledger, moveFolder } from './library/ledger.js';
import { type Library, scanLibrary } from './library/library.js';
import { sourcesOf } from './library/places.js';
import { extentOf } from './library/support-files.js';
import type { Skill } from './library/skill.js';
import { isCredentialName } from '../../../base/secrets/files.js';

const MAX_FILES = 2000;
const MAX_MEGABYTES = 50;

export function tableOf(skills: Skill[]): string {
  return columns(skills.map(({ name, description }) => [name, clipEnd(description, 90)]));
}

export function listSkills({ skills, problems }: Library, { home }: Config): string {
  const none = `There are no skills. Install some from a folder, or write ${home.root}/skills/NAME/SKILL.md.`;
  return [tableOf(skills) || none, ...problems].join('\n');
}

/** Those that a session in this folder would have. */
export async function listSkillsFor(cwd: string, config: Config, warn: (message: string) => void): Promise<string> {
  const project = new Project(cwd, config.home, warn);
  await project.refresh();
  const { files, roots } = project.skills;
  return listSkills(await scanLibrary({ files, ...sourcesOf(config, roots) }), config);
}

/** `named` is a folder with skills at any depth, or one SKILL.md. */
export async function skillsIn(named: string, cwd: string): Promise<Library> {
  const path = resolve(cwd, expandTilde(named));
  if (!named || !existsSync(path)) {
    const problem = named ? `There is no folder ${named}.` : 'Name a folder.';
    throw badArguments(
      `${problem} Skills come from folders on this machine, such as ./my-skill; clone a repository first.`,
    );
  }
  const library = await scanLibrary({ roots: [/^skill\.md$/i.test(basename(path)) ? dirname(path) : path] });
  if (library.skills.length > 0) return library;
  throw badArguments([`${path} holds no SKILL.md for this system.`, ...library.problems].join('\n'));
}

/** Never replaces a skill. */
export async function install(config: Config, source: Library, warn: (message: string) => void): Promise<string> {
  const { home } = config;
  const own = await scanLibrary({ roots: sourcesOf(config).roots });
  const lines: string[] = [];
  for (const skill of source.skills) {
    const target = join(home.root, 'skills', skill.name);
    const taken = existsSync(target) ? target : own.skills.find(({ name }) => name === skill.name)?.folder;
    if (taken) {
      lines.push(`Left out ${skill.name}: ${taken} is there already.`);
      continue;
    }
    makePrivateFolder(home.own);
    const staging = await mkdtemp(join(home.own, 'install-'));
    try {
      const leftOut = await copySkill(skill, join(staging, 'skill'));
      await new Ledger(home, warn).forget(target);
      await moveFolder(join(staging, 'skill'), target);
      lines.push(`Installed ${skill.name} in ${target}${leftOut.length > 0 ? `, without ${leftOut.join(', ')}` : ''}.`);
    } catch (error) {
      // The skills before it are installed by now, which the refusal must not hide.
      throw error instanceof RequestError ? badArguments([...lines, error.message].join('\n')) : error;
    } finally {
      await rm(staging, { recursive: true, force: true });
    }
  }
  return [...lines, ...source.problems].join('\n');
}

/** Returns what it left out: credentials, devices, and links other than to a file of the skill. */
async function copySkill(skill: Skill, target: string): Promise<string[]> {
  const folder = await realpath(skill.folder);
  const belongs = await extentOf(skill);
  const leftOut: string[] = [];
  const entered = new Set<string>();
  let files = 0;
  let bytes = 0;
  const filter = async (path: string) => {
    if (basename(path) === '.git') return false;
    const real = await realpath(path).catch(() => '');
    const isOwn = belongs(real) || path === join(folder, basename(skill.file));
    const status = real && isOwn && !isCredentialName(basename(real)) ? await lstat(real) : undefined;
    // A folder that a link leads to is copied once, and not at all if it is copied under its own name.
    const isFresh = real === path || !(isWithin(folder, real) || entered.has(real));
    if (!status || !(status.isFile() || (status.isDirectory() && isFresh))) {
      leftOut.push(path.slice(folder.length + 1));
      return false;
    }
    if (status.isDirectory()) return Boolean(entered.add(real));
    if (++files > MAX_FILES || (bytes += status.size) > MAX_MEGABYTES * 1024 * 1024)
      throw badArguments(`${folder} is too large for a skill: over ${MAX_FILES} files or ${MAX_MEGABYTES} MB.`);
    return true;
  };
  await cp(folder, target, { recursive: true, dereference: true, filter });
  return leftOut;
}
