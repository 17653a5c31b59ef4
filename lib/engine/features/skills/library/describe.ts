import { clipEnd } from '../../../../base/clip.js';
import type { SkillWrite } from '../../../store/staged-writes.js';
import type { Skill } from './skill.js';

const MAX_INDEX_LENGTH = 4000;
const DESCRIPTION_LENGTHS = [240, 120, 60];

/** A line for each skill. As they grow in number, descriptions shorten, then go, and then names give way to a count. */
export function indexOfSkills(skills: Skill[]): string {
  for (const length of DESCRIPTION_LENGTHS) {
    const text = skills.map(({ name, description }) => `- ${name}: ${clipEnd(description, length)}`).join('\n');
    if (text.length <= MAX_INDEX_LENGTH) return text;
  }
  let length = 0;
  const names = skills.map(({ name }) => name).filter((name) => (length += name.length + 2) <= MAX_INDEX_LENGTH);
  const more = names.length < skills.length ? `, and ${skills.length - names.length} more` : '';
  return `${names.join(', ')}${more}. skills_list searches them all by description.`;
}

export function describeSkillWrite({ action, name, file_path }: SkillWrite): string {
  return [action, name, file_path].filter(Boolean).join(' ');
}
