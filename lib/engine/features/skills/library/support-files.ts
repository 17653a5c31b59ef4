import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, messageOf } from '../../../../base/errors.js';
import { isCredentialName } from '../../../../base/secrets/files.js';
import { isWithin } from '../../../../base/paths.js';
import { readDocument, type Skill } from './skill.js';

const MAX_LISTED = 60;

/**
 * Tells whether a real path belongs to the skill. GNU Stow links each file in by itself, so the folder of the real
 * SKILL.md counts too; not so that of any other document, which may lie among anything.
 */
export async function extentOf({ folder, file }: Pick<Skill, 'folder' | 'file'>): Promise<(path: string) => boolean> {
  const [own, document] = await Promise.all([realpath(folder), realpath(file)]);
  const source = /^skill\.md$/i.test(basename(document)) ? dirname(document) : own;
  return (path) => isWithin(own, path) || isWithin(source, path);
}

/** The first of the files beside SKILL.md, by their paths within the skill. */
export async function listSupportFiles({ folder, file }: Skill): Promise<string[]> {
  const files: string[] = [];
  const folders = [''];
  const belongs = await extentOf({ folder, file }).catch(() => () => false);
  const leadsToOwnFolder = (path: string) =>
    realpath(path).then(
      async (real) =>
        belongs(real) && !isWithin(real, await realpath(dirname(path))) && (await stat(real)).isDirectory(),
      () => false,
    );
  for (const within of folders) {
    for (const entry of await readdir(join(folder, within), { withFileTypes: true }).catch(() => [])) {
      const path = join(within, entry.name);
      if (/^(\.|node_modules$|__pycache__$)/.test(entry.name) || path === basename(file)) continue;
      const isFolder = entry.isSymbolicLink() ? await leadsToOwnFolder(join(folder, path)) : entry.isDirectory();
      const list = isFolder ? folders : files;
      if (list.length < MAX_LISTED) list.push(path);
    }
  }
  return files.sort();
}

/** Never from outside the skill's folder, by whatever path or link, and never a file of credentials. */
export async function readSupportFile(skill: Skill, path: string, warn?: (text: string) => void): Promise<string> {
  try {
    const belongs = await extentOf(skill);
    const named = resolve(skill.folder, path);
    const target = isWithin(skill.folder, named) ? await realpath(named) : undefined;
    if (!target || !belongs(target)) throw new Error("it is outside the skill's folder");
    if (isCredentialName(basename(target))) throw new Error('it may hold credentials');
    return await readDocument(target, warn);
  } catch (cause) {
    const files = (await listSupportFiles(skill)).join(', ') || 'none';
    const why = codeOf(cause) === 'ENOENT' ? 'there is no such file' : (codeOf(cause) ?? messageOf(cause));
    throw new Error(`${path} cannot be read: ${why}. The files of ${skill.name}: ${files}.`, { cause });
  }
}
