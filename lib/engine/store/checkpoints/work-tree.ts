// Reads and writes the workspace's files without ever following a link.
import { randomUUID } from 'node:crypto';
import { chmod, lstat, mkdir, readdir, readFile, readlink, rename, rm, rmdir } from 'node:fs/promises';
import { symlink, unlink, writeFile } from 'node:fs/promises';
import { codeOf } from '../../../base/errors.js';
import { onDisk, parentsOf } from './paths.js';
import { LINK, type Version } from './shadow.js';

export const isSame = (a: Version | undefined, b: Version | undefined) =>
  a?.mode === b?.mode && a?.content === b?.content;

export class WorkTree {
  constructor(
    private readonly root: string,
    private readonly maxFileBytes: number,
  ) {}

  /** Undefined where there is no file: nothing, a folder, or a path that leads through a link. */
  async read(path: string): Promise<Version | undefined | 'unreadable'> {
    try {
      const stats = (await this.parentInTheWay(path)) ? undefined : await this.stat(path);
      if (!stats || stats.isDirectory()) return undefined;
      if (stats.isSymbolicLink()) return { mode: LINK, content: await readlink(this.at(path), 'latin1') };
      if (!stats.isFile() || stats.size > this.maxFileBytes) return 'unreadable';
      return { mode: stats.mode & 0o777, content: await readFile(this.at(path), 'latin1') };
    } catch (error) {
      if (!codeOf(error)) throw error;
      return 'unreadable';
    }
  }

  /** Whether a file can be put here once the `deleted` ones are gone. */
  async hasRoomFor(path: string, deleted: ReadonlySet<string>): Promise<boolean> {
    const parent = await this.parentInTheWay(path);
    if (parent) return deleted.has(parent);
    return !(await this.stat(path))?.isDirectory() || this.holdsOnly(path, deleted);
  }

  /** Folders that this leaves empty go too. */
  async remove(path: string): Promise<void> {
    await this.assertDirect(path);
    await unlink(this.at(path));
    try {
      for (const parent of parentsOf(path).reverse()) await rmdir(this.at(parent));
    } catch {
      // It holds something else.
    }
  }

  async write(path: string, { mode, content }: Version): Promise<void> {
    await this.assertDirect(path);
    const folder = parentsOf(path).at(-1) ?? '.';
    await mkdir(this.at(folder), { recursive: true });
    if ((await this.stat(path))?.isDirectory()) await this.removeEmptyFolders(path);
    const temporary = this.at(`${folder}/.hermes-${randomUUID()}.tmp`);
    const bytes = Buffer.from(content, 'latin1');
    try {
      if (mode === LINK) {
        await symlink(bytes, temporary);
      } else {
        await writeFile(temporary, bytes, { flag: 'wx', mode });
        await chmod(temporary, mode);
      }
      await rename(temporary, this.at(path));
    } finally {
      await rm(temporary, { force: true });
    }
  }

  private async assertDirect(path: string): Promise<void> {
    if (await this.parentInTheWay(path)) throw new Error('a link or file stands where its folder was');
  }

  private async parentInTheWay(path: string): Promise<string | undefined> {
    for (const parent of parentsOf(path)) {
      const stats = await this.stat(parent);
      if (!stats?.isDirectory()) return stats && parent;
    }
    return undefined;
  }

  private async holdsOnly(folder: string, files: ReadonlySet<string>): Promise<boolean> {
    for (const path of await this.children(folder)) {
      const isFolder = (await this.stat(path))?.isDirectory();
      if (!(isFolder ? await this.holdsOnly(path, files) : files.has(path))) return false;
    }
    return true;
  }

  private async removeEmptyFolders(folder: string): Promise<void> {
    for (const path of await this.children(folder)) {
      if ((await this.stat(path))?.isDirectory()) await this.removeEmptyFolders(path);
    }
    await rmdir(this.at(folder));
  }

  private async children(folder: string): Promise<string[]> {
    return (await readdir(this.at(folder), 'latin1')).map((name) => `${folder}/${name}`);
  }

  private stat(path: string) {
    return lstat(this.at(path)).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw error;
      return undefined;
    });
  }

  private at(path: string): Buffer {
    return onDisk(this.root, path);
  }
}
