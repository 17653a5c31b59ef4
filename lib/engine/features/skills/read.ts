import { clipEnd, clipMiddle } from '../../../base/clip.js';
import { findSkill, searchSkills } from './library/library.js';
import type { Skill } from './library/skill.js';
import { readSupportFile } from './library/support-files.js';
import type { Skills } from './session-skills.js';
import { loadSkill, MAX_SKILL_LENGTH } from './load.js';

const MAX_LISTED = 100;

export async function listForModel(skills: Skills, query: string): Promise<string> {
  const found = searchSkills(skills.forModel(await skills.current()), query);
  const lines = found.slice(0, MAX_LISTED).map(({ name, description }) => `${name}: ${clipEnd(description, 240)}`);
  if (found.length > MAX_LISTED) lines.push(`[${found.length - MAX_LISTED} more; narrow them down with query.]`);
  return lines.join('\n') || (query ? 'No skill has all those words.' : 'There are no skills.');
}

export async function viewForModel(
  skills: Skills,
  { name, file_path }: { name: string; file_path?: string | undefined },
  signal: AbortSignal,
): Promise<string> {
  const skill = await requireSkill(skills, name);
  if (file_path && !/^skill\.md$/i.test(file_path))
    return clipMiddle(await readSupportFile(skill, file_path), MAX_SKILL_LENGTH);
  if (!skill.isForModel) throw new Error(`Only the user may load this skill, with /${skill.name}.`);
  return loadSkill(skills, skill, signal);
}

export async function requireSkill(skills: Skills, name: string): Promise<Skill> {
  const skill = findSkill(await skills.current(), name) ?? findSkill(await skills.rescan(), name);
  if (!skill) throw new Error(`There is no skill "${name}". skills_list names those that there are.`);
  return skill;
}
