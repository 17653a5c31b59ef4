import { existsSync } from 'node:fs';
import { mkdir, readFile, realpath, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { editableText, encodeEdited } from '../../../base/editable-text.js';
import { writeAtomically } from '../../../base/atomic-write.js';
import type { PreparedCall } from '../../agent/toolbox/tool.js';
import { isCredentialName } from '../../../base/secrets/files.js';
import { withLf } from '../../project/document.js';
import { findSkillFiles } from '../../project/skill-files.js';
import { splitFrontMatter, textOf } from './library/front-matter.js';
import { findSkill } from './library/library.js';
import { folderForNewSkills, sourcesOf } from './library/places.js';
import { MAX_FILE_BYTES, readDocument, type Skill, toSlug } from './library/skill.js';
import { extentOf } from './library/support-files.js';
import { diffOf } from '../../tools/edit/diff.js';
import { keepLineEndings } from '../../tools/edit/line-endings.js';
import { replaceText } from '../../tools/edit/replace.js';
import type { SkillWrite } from '../../store/staged-writes.js';
import type { Skills } from './session-skills.js';
import { MAX_SKILL_LENGTH, requireSkill } from './load.js';
import { describeSkillWrite } from './library/describe.js';

const NAME = /^[a-z0-9][a-z0-9._-]{0,63}$/;

export interface PlannedWrite {
  /** The skill's. */
  folder: string;
  /** Links resolved. */
  paths: string[];
  diff: string;
  /** Makes exactly that change, and says what it did. */
  apply(): Promise<string>;
}

export async function prepareWrite(skills: Skills, write: SkillWrite): Promise<PreparedCall> {
  if (skills.parts.config.settings['skills.write_approval']) {
    const stage = await prepareStaging(skills, write, false);
    return {
      action: { kind: 'remember', change: describeSkillWrite(write) },
      run: async () => ({ text: await stage() }),
    };
  }
  const planned = await planWrite(skills, write);
  const { paths, diff } = planned;
  return { action: { kind: 'write', paths, diff }, run: async () => ({ text: await planned.apply() }) };
}

/** Checks the write, and returns what stages it. One that builds on a staged write can be checked only on approval. */
export async function prepareStaging(skills: Skills, write: SkillWrite, auto: boolean): Promise<() => Promise<string>> {
  const { staged } = skills;
  const { folder } = await planWrite(skills, write).catch((error: unknown) => {
    const earlier = staged.waiting('skills').map(({ change }) => change);
    const base = earlier.findLast((change) => change.write.name === write.name);
    if (!base || write.action === 'create' || JSON.stringify(write).length > 2 * MAX_FILE_BYTES) throw error;
    return base;
  });
  return () => staged.add({ queue: 'skills', write, folder }, auto);
}

/** Changes nothing. Throws, with advice, if the write could not be made as things stand. */
export async function planWrite(skills: Skills, write: SkillWrite, meant?: string): Promise<PlannedWrite> {
  const isNew = write.action === 'create';
  const skill = isNew ? await placeForNew(skills, write) : await requireSkill(skills, write.name);
  if (meant && meant !== skill.folder) throw new Error(`It is for ${meant}, but here that name means ${skill.folder}.`);
  if (write.action === 'delete') return planDeletion(skills, skill);

  const isOfFile = write.action.endsWith('_file') || (write.action === 'patch' && write.file_path);
  const named = isOfFile ? resolve(skill.folder, required(write, 'file_path')) : skill.file;
  const path = await resolveLinks(named);
  const isMain = named === skill.file;
  if (!isMain && !(await extentOf(skill))(dirname(path)))
    throw new Error(`file_path must lie within the folder of ${skill.name}, as references/notes.md does.`);
  if (!isMain && (/^skill\.md$/i.test(basename(path)) || isCredentialName(basename(path))))
    throw new Error(`A file of a skill cannot be named ${basename(path)}.`);

  const read = () => (existsSync(path) ? readDocument(path) : undefined);
  const before = await read();
  const stored = before === undefined ? undefined : editableText(await readFile(path));
  const after = textAfter(write, stored && withLf(stored.text));
  if (isMain) checkDocument(skill.name, after?.toWellFormed(), before);
  else if (Buffer.byteLength(after ?? '') > MAX_FILE_BYTES) throw new Error('A file of a skill holds 1 MiB at most.');
  if (after?.toWellFormed() === before) throw new Error(`Nothing would change in ${path}.`);
  // The file's encoding and line endings stay, as with any other edit.
  const content =
    after === undefined || !stored ? after : encodeEdited(stored, keepLineEndings(stored.text, after, '\n'));

  const apply = async () => {
    if ((await resolveLinks(named)) !== path || (await read()) !== before)
      throw new Error(`${path} changed after this was shown, so nothing was written.`);
    const change = async () => {
      await mkdir(dirname(path), { recursive: true });
      await (content === undefined ? rm(path) : writeAtomically(path, content));
    };
    const ledger = await skills.ledger();
    await (isNew
      ? change().then(() => ledger.noteMade(skill.name, skill.folder))
      : ledger.noteChange(skill.folder, change));
    await skills.rescan();
    return `${after === undefined ? 'Removed' : before === undefined ? 'Created' : 'Changed'} ${path}.`;
  };
  return { folder: skill.folder, paths: [path], diff: (await diffOf(path, before, after?.toWellFormed())).text, apply };
}

type Place = Pick<Skill, 'name' | 'folder' | 'file'>;

async function placeForNew(skills: Skills, { name, category }: SkillWrite): Promise<Place> {
  for (const part of category ? [name, category] : [name]) {
    if (!NAME.test(part)) throw new Error(`"${part}" must be up to 64 lower-case letters, digits, ".", "_" and "-".`);
  }
  const folder = join(folderForNewSkills(skills.parts.config), category ?? '', name);
  if (findSkill(await skills.rescan(), name) || existsSync(folder))
    throw new Error(`"${name}" is taken. Change that skill with patch or edit, or choose another name.`);
  return { name, folder, file: join(folder, 'SKILL.md') };
}

async function planDeletion(skills: Skills, { name, folder, file }: Place): Promise<PlannedWrite> {
  const isRoot = sourcesOf(skills.parts.config).roots.includes(folder);
  if (isRoot || (await findSkillFiles(folder)).length > 1)
    throw new Error(`${folder} is a folder of skills, so it is left for the user to remove.`);
  const apply = async () => {
    const place = await (await skills.ledger()).archive(folder);
    await skills.rescan();
    return `Removed the skill ${name}. Its folder is kept as ${place}.`;
  };
  const diff = (await diffOf(file, await readDocument(file), undefined)).text;
  return { folder, paths: [await resolveLinks(folder), await resolveLinks(file)], diff, apply };
}

function textAfter(write: SkillWrite, before: string | undefined): string | undefined {
  if (write.action === 'create' || write.action === 'edit') return required(write, 'content');
  if (write.action === 'write_file') return required(write, 'file_content');
  if (before === undefined) throw new Error(`${write.name} has no file ${write.file_path ?? 'SKILL.md'}.`);
  if (write.action === 'remove_file') return undefined;
  if (!write.old_string) throw new Error('patch needs old_string.');
  return replaceText(before, write.old_string, required(write, 'new_string'), false).text;
}

function required(write: SkillWrite, field: keyof SkillWrite): string {
  const value = write[field];
  if (value === undefined) throw new Error(`${write.action} needs ${field}.`);
  return value;
}

function checkDocument(name: string, text: string | undefined, before: string | undefined): void {
  if (text === undefined) throw new Error('SKILL.md goes only with the whole skill; use delete.');
  if (text.length > MAX_SKILL_LENGTH) throw new Error('SKILL.md holds 100,000 characters at most; move some to files.');
  const { fields, body } = splitFrontMatter(withLf(text));
  if (!body) throw new Error('SKILL.md needs instructions after its front matter.');
  // Front matter that someone else wrote may stay as it is.
  if (before && JSON.stringify(splitFrontMatter(before).fields) === JSON.stringify(fields)) return;
  const { length } = textOf(fields.description);
  if (toSlug(textOf(fields.name)) !== name || length === 0 || length > 1024)
    throw new Error(
      `SKILL.md must begin:\n---\nname: ${name}\ndescription: When to use it, in 1024 characters at most\n---`,
    );
}

/** As far as the path exists. */
async function resolveLinks(path: string): Promise<string> {
  return realpath(path).catch(async () => join(await resolveLinks(dirname(path)), basename(path)));
}
