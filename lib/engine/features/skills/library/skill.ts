import { readFile, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { clipEnd } from '../../../../base/clip.js';
import { oneLine } from '../../../../base/sanitize.js';
import { decodeDocument } from '../../../project/document.js';
import { type Fields, fieldsOf, listOf, namesOf, splitFrontMatter, textOf } from '../../../project/front-matter.js';

export const MAX_FILE_BYTES = 1024 * 1024;
const MAX_NAME_LENGTH = 64;
const MAX_DESCRIPTION_LENGTH = 1024;
const MAX_VARIABLES = 20;
const PLATFORM_NAMES = process.platform === 'darwin' ? ['macos', 'darwin'] : ['linux'];

export interface RequiredVariable {
  name: string;
  /** What the skill's author says about it. */
  help: string;
}

export interface Skill {
  /** Fit to be a command. */
  name: string;
  description: string;
  file: string;
  folder: string;
  tags: string[];
  variables: RequiredVariable[];
  fitsPlatform: boolean;
  isForModel: boolean;
  isForUser: boolean;
  /** Tools and toolsets without which, and with which, it stays out of the index. */
  requires: string[];
  standsInFor: string[];
}

export function toSlug(name: string): string {
  const slug = name
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}._-]+/gu, '-');
  return slug.replace(/^[.-]+|-+$/g, '').slice(0, MAX_NAME_LENGTH);
}

/** With LF for line endings. */
export async function readDocument(path: string, warn?: (text: string) => void): Promise<string> {
  const status = await stat(path);
  if (!status.isFile() || status.size > MAX_FILE_BYTES) throw new Error('it is not a file of at most 1 MiB');
  const { text, warning } = decodeDocument(await readFile(path), path);
  if (warning) warn?.(warning);
  const nul = text.indexOf('\0');
  if (nul < 0) return text;
  throw new Error(`line ${text.slice(0, nul).split('\n').length} has a NUL byte, so it is not text; save it as UTF-8`);
}

export async function readSkill(file: string, warn?: (text: string) => void): Promise<{ skill: Skill; body: string }> {
  const { fields, body } = splitFrontMatter(await readDocument(file, warn));
  const folder = dirname(file);
  const name = toSlug(textOf(fields.name)) || toSlug(basename(folder));
  if (!name) throw new Error('it has no name');
  const description = textOf(fields.description) || (/^[^#\s].*/m.exec(body)?.[0] ?? '');
  if (!body && !description) throw new Error('it is empty');
  const hermes = fieldsOf(fieldsOf(fields.metadata).hermes);
  const platforms = namesOf(fields.platforms);
  const skill: Skill = {
    name,
    description: oneLine(clipEnd(description, MAX_DESCRIPTION_LENGTH)),
    file,
    folder,
    tags: namesOf(hermes.tags ?? fields.tags),
    variables: variablesOf(fields),
    fitsPlatform: platforms.length === 0 || platforms.some((each) => PLATFORM_NAMES.includes(each.toLowerCase())),
    isForModel: String(fields['disable-model-invocation']) !== 'true',
    isForUser: String(fields['user-invocable']) !== 'false',
    requires: [...namesOf(hermes.requires_toolsets), ...namesOf(hermes.requires_tools)],
    standsInFor: [...namesOf(hermes.fallback_for_toolsets), ...namesOf(hermes.fallback_for_tools)],
  };
  return { skill, body };
}

function variablesOf(fields: Fields): RequiredVariable[] {
  return [...listOf(fields.required_environment_variables), ...listOf(fieldsOf(fields.prerequisites).env_vars)]
    .map((item) => {
      const { name = item, prompt, help } = fieldsOf(item);
      return { name: textOf(name), help: clipEnd(oneLine(`${textOf(prompt)} ${textOf(help)}`).trim(), 300) };
    })
    .filter(({ name }) => /^[A-Za-z_]\w*$/.test(name))
    .slice(0, MAX_VARIABLES);
}
