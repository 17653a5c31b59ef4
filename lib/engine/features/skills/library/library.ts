import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../../../base/errors.js';
import { oneLine } from '../../../../base/sanitize.js';
import { findSkillFiles } from '../../../project/skill-files.js';
import { namesOf, readFields, textOf } from '../../../project/front-matter.js';
import { readDocument, readSkill, type Skill, toSlug } from './skill.js';

const FILES_AT_ONCE = 32;
const MAX_BUNDLES = 500;

export interface Bundle {
  name: string;
  description: string;
  skills: string[];
  instruction: string;
}

export interface Library {
  skills: Skill[];
  bundles: Bundle[];
  /** One line for each file or folder that could not be used. */
  problems: string[];
}

export interface Sources {
  /** These outrank those in `roots`, where an earlier root outranks a later one. */
  files?: string[];
  roots: string[];
  bundles?: string;
  disabled?: string[];
}

export async function scanLibrary({ files = [], roots, bundles, disabled = [] }: Sources): Promise<Library> {
  const problems: string[] = [];
  const readAll = async <Item extends { name: string }>(paths: string[], read: (path: string) => Promise<Item[]>) => {
    const attempt = (path: string) =>
      read(path).catch((error: unknown) => {
        problems.push(`${path} is left out: ${codeOf(error) ?? messageOf(error)}.`);
        return [];
      });
    const byName = new Map<string, Item>();
    for (let start = 0; start < paths.length; start += FILES_AT_ONCE) {
      const items = await Promise.all(paths.slice(start, start + FILES_AT_ONCE).map(attempt));
      for (const item of items.flat()) if (!byName.has(item.name)) byName.set(item.name, item);
    }
    return [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  };

  const off = disabled.map(toSlug);
  const found = await Promise.all(roots.map((root) => findSkillFiles(root, '/', (problem) => problems.push(problem))));
  const skills = await readAll([...files, ...found.flat()], async (path) => {
    const { skill } = await readSkill(path);
    return skill.fitsPlatform && !off.includes(skill.name) ? [skill] : [];
  });
  return { skills, bundles: await readAll(bundles ? await bundleFiles(bundles) : [], readBundle), problems };
}

/** By its name, or by the end of its folder's path, as in `category/name`. */
export function findSkill({ skills }: Pick<Library, 'skills'>, name: string): Skill | undefined {
  const slug = toSlug(name);
  return (
    skills.find((skill) => skill.name === slug) ??
    skills.find((skill) => skill.name.replaceAll('_', '-') === slug.replaceAll('_', '-')) ??
    skills.find((skill) => skill.folder.endsWith(`/${name}`))
  );
}

export function findBundle({ bundles }: Library, name: string): Bundle | undefined {
  return bundles.find((bundle) => bundle.name === toSlug(name));
}

/** Those that have every word in their name, description or tags. */
export function searchSkills(skills: Skill[], query: string): Skill[] {
  const words = query.toLowerCase().split(/\s+/);
  return skills.filter(({ name, description, tags }) => {
    const text = [name, description, ...tags].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

async function bundleFiles(folder: string): Promise<string[]> {
  const names = (await readdir(folder).catch(() => [])).filter((name) => /\.ya?ml$/i.test(name));
  return names
    .sort()
    .slice(0, MAX_BUNDLES)
    .map((name) => join(folder, name));
}

async function readBundle(path: string): Promise<Bundle[]> {
  const fields = readFields(await readDocument(path));
  const skills = namesOf(fields.skills);
  if (skills.length === 0) throw new Error('it needs a list such as "skills: [review, test]"');
  const name = toSlug(textOf(fields.name) || path.replace(/^.*\/|\.ya?ml$/gi, ''));
  return [{ name, description: oneLine(textOf(fields.description)), skills, instruction: textOf(fields.instruction) }];
}
