import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { editableText, encodeEdited } from '../../../base/editable-text.js';
import { type LockedFile, withLockedFiles } from '../../../base/locked-file.js';
import { realPathOf } from '../../../base/real-path.js';
import { type KeepFiles, keepNothing, replacing } from '../../agent/toolbox/keep-files.js';
import type { PreparedCall, ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import { isCredentialName } from '../../../base/secrets/files.js';
import { withLf } from '../../project/document.js';
import { findSkillFiles } from '../../project/skill-files.js';
import { splitFrontMatter, textOf } from '../../project/front-matter.js';
import { findSkill } from './library/library.js';
import { folderForNewSkills, sourcesOf } from './library/places.js';
import { MAX_FILE_BYTES, readDocument, type Skill, toSlug } from './library/skill.js';
import { extentOf } from './library/support-files.js';
import { diffOf } from '../../tools/edit/diff.js';
import { keepLineEndings } from '../../tools/edit/line-endings.js';
import { withoutMarks } from '../../tools/edit/marks.js';
import { mergeTexts } from '../../tools/edit/merge.js';
import { describeUnseen, NO_LINES, type SeenFiles, versionOf } from '../../workspace/seen-files.js';
import { replaceText } from '../../tools/edit/replace.js';
import type { ChangeIn, SkillWrite } from '../../store/staged-writes.js';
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
  /** That of the file which it replaces whole. */
  version?: string;
  /** Makes exactly that change, and says what it did. */
  apply(keep?: KeepFiles): Promise<ToolResult>;
}

/** Who vouches for the version that a write replaces: the conversation that makes it, or its record in the queue. */
interface Origin {
  seenFiles?: SeenFiles;
  staged?: ChangeIn<'skills'>;
}

export async function prepareWrite(
  skills: Skills,
  write: SkillWrite,
  { seenFiles, keep }: ToolContext,
): Promise<PreparedCall> {
  if (skills.parts.config.settings['skills.write_approval']) {
    const stage = await prepareStaging(skills, write, seenFiles);
    return {
      action: { kind: 'remember', change: describeSkillWrite(write) },
      run: async () => ({ text: await stage() }),
    };
  }
  const planned = await planWrite(skills, write, { seenFiles });
  const { paths, diff } = planned;
  return { action: { kind: 'write', paths, diff }, run: () => planned.apply(keep) };
}

/**
 * Checks the write, and returns what stages it. One that builds on a staged write can be checked only on approval.
 * Without `seenFiles`, it comes from a background pass.
 */
export async function prepareStaging(
  skills: Skills,
  write: SkillWrite,
  seenFiles?: SeenFiles,
): Promise<() => Promise<string>> {
  const { staged } = skills;
  const base = staged.waiting('skills').findLast(({ change }) => change.write.name === write.name)?.change;
  const { folder, version } = await planWrite(skills, write, { seenFiles }).catch((error: unknown) => {
    if (!base || write.action === 'create' || JSON.stringify(write).length > 2 * MAX_FILE_BYTES) throw error;
    return base;
  });
  const isRepeat = isDeepStrictEqual(base?.write, JSON.parse(JSON.stringify(write)));
  return () =>
    staged.add({ queue: 'skills', write, folder, version: base && !isRepeat ? undefined : version }, !seenFiles);
}

/** Changes nothing. Throws, with advice, if the write could not be made as things stand. */
export async function planWrite(skills: Skills, write: SkillWrite, origin: Origin): Promise<PlannedWrite> {
  const { seenFiles, staged } = origin;
  const isNew = write.action === 'create';
  const skill = isNew ? await placeForNew(skills, write) : await requireSkill(skills, write.name);
  if (staged && staged.folder !== skill.folder)
    throw new Error(`It is for ${staged.folder}, but here that name means ${skill.folder}.`);
  if (write.action === 'delete') return planDeletion(skills, skill);

  const isPatch = write.action === 'patch';
  const isOfFile = write.action.endsWith('_file') || (isPatch && write.file_path);
  const named = isOfFile ? resolve(skill.folder, required(write, 'file_path')) : skill.file;
  const path = realPathOf(named);
  const isMain = named === skill.file;
  if (!isMain && !(await extentOf(skill))(dirname(path)))
    throw new Error(`file_path must lie within the folder of ${skill.name}, as references/notes.md does.`);
  if (!isMain && (/^skill\.md$/i.test(basename(path)) || isCredentialName(basename(path))))
    throw new Error(`A file of a skill cannot be named ${basename(path)}.`);

  const before = existsSync(path) ? await readDocument(path) : undefined;
  const bytes = before === undefined ? undefined : await readFile(path);
  const stored = bytes && withLf(editableText(bytes).text);
  const given = textAfter(write, stored);
  const after = given && withoutMarks({ path, before: stored ?? '', after: given, seenFiles });
  if (isMain) checkDocument(skill.name, after?.toWellFormed(), before);
  else if (Buffer.byteLength(after ?? '') > MAX_FILE_BYTES) throw new Error('A file of a skill holds 1 MiB at most.');
  if (after?.toWellFormed() === before) throw new Error(`Nothing would change in ${path}.`);
  const content = after === undefined ? undefined : encodeLike(bytes, after);

  const version = isPatch ? undefined : bytes ? versionOf(bytes) : '';
  if (staged?.version !== undefined && staged.version !== version)
    throw new Error(`${path} has changed since this was staged, and the write would replace that change.`);
  const knowledge = (bytes && seenFiles?.knowledgeOf(path, bytes)) ?? 'whole';
  const isEnough = isPatch || (knowledge === 'part' && !content);
  if (knowledge !== 'whole' && !isEnough) throw new Error(describeUnseen(path, knowledge));

  const writeLocked = async ([file]: LockedFile[], keep: KeepFiles) => {
    const now = file?.read();
    const isAsPlanned = now && bytes ? now.equals(bytes) : now === bytes;
    const canMerge = !isAsPlanned && isPatch && now && stored !== undefined && after !== undefined;
    const merged = canMerge ? await mergeTexts(stored, after, withLf(editableText(now).text)) : undefined;
    if (!file || realPathOf(named) !== path || (!isAsPlanned && merged === undefined))
      throw new Error(`${path} changed after this was shown, so nothing was written.`);
    const isParted = content !== undefined && (file.stats?.nlink ?? 1) > 1;
    await mkdir(dirname(path), { recursive: true });
    const next = content && merged !== undefined ? encodeLike(now, merged) : content;
    await keep([replacing(file, next)], async () => (next ? file.write(next) : file.remove()));
    return { isAsPlanned, isParted };
  };
  const apply = async (keep = keepNothing) => {
    let [isAsPlanned, isParted] = [true, false];
    const change = async () => {
      ({ isAsPlanned, isParted } = await withLockedFiles([path], (files) => writeLocked(files, keep)));
    };
    const ledger = await skills.ledger();
    await (isNew
      ? change().then(() => ledger.noteMade(skill.name, skill.folder))
      : ledger.noteChange(skill.folder, change));
    await skills.rescan();
    const done = `${after === undefined ? 'Removed' : before === undefined ? 'Created' : 'Changed'} ${path}.`;
    const lines = knowledge === 'whole' ? undefined : NO_LINES;
    const isKnown = isAsPlanned && (knowledge === 'whole' || knowledge === 'part');
    return {
      text: isParted ? `${done} It was a hard link, and the link is now broken.` : done,
      seenFiles: isKnown ? [{ path, version: content && versionOf(content), lines, is_written: true }] : [],
    };
  };
  const diff = (await diffOf(path, before, after?.toWellFormed())).text;
  return { folder: skill.folder, paths: [path], diff, version, apply };
}

/** The file's encoding and line endings stay, as with any other edit. */
function encodeLike(old: Buffer | undefined, text: string): Buffer {
  if (!old) return Buffer.from(text);
  const stored = editableText(old);
  return encodeEdited(stored, keepLineEndings(stored.text, text, '\n'));
}

type Place = Pick<Skill, 'name' | 'folder' | 'file'>;

async function placeForNew(skills: Skills, { name, category }: SkillWrite): Promise<Place> {
  for (const part of category ? [name, category] : [name]) {
    if (!NAME.test(part)) throw new Error(`"${part}" must be up to 64 lower-case letters, digits, ".", "_" and "-".`);
  }
  const folder = join(folderForNewSkills(skills.parts.config), category ?? '', name);
  if (findSkill(await skills.rescan(), name) || (existsSync(folder) && !isEmptyFolder(folder)))
    throw new Error(`"${name}" is taken. Change that skill with patch or edit, or choose another name.`);
  return { name, folder, file: join(folder, 'SKILL.md') };
}

/** /undo leaves one behind. */
const isEmptyFolder = (path: string) => statSync(path).isDirectory() && readdirSync(path).length === 0;

async function planDeletion(skills: Skills, { name, folder, file }: Place): Promise<PlannedWrite> {
  const isRoot = sourcesOf(skills.parts.config).roots.includes(folder);
  if (isRoot || (await findSkillFiles(folder)).length > 1)
    throw new Error(`${folder} is a folder of skills, so it is left for the user to remove.`);
  const apply = async () => {
    const place = await (await skills.ledger()).archive(folder);
    await skills.rescan();
    return { text: `Removed the skill ${name}. Its folder is kept as ${place}.` };
  };
  const diff = (await diffOf(file, await readDocument(file), undefined)).text;
  return { folder, paths: [realPathOf(folder), realPathOf(file)], diff, apply };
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
