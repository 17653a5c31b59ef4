// Reads and writes files without ever following a link, and by the names that their folders list.
import { randomUUID } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, renameSync } from 'node:fs';
import { rmdirSync, rmSync, type Stats, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { codeOf } from '../../../base/errors.js';
import { isWithin } from '../../../base/paths.js';
import { toText } from '../../process/git.js';
import { childOf, onDisk, parentsOf } from '../../store/checkpoints/paths.js';
import type { Content } from '../../store/checkpoints/recorder.js';
import { LINK } from '../../store/checkpoints/tree.js';

/** As a disk that ignores case and Unicode form sees it. */
export const folded = (path: string) => toText(path).normalize().toLowerCase();

/** It remembers listings, so one serves for one look at the disk. */
export class WorkTree {
  private readonly listings = new Map<string, Set<string>>();

  constructor(
    private readonly root: string,
    private readonly maxFileBytes: number,
    /** Folders made before this are not tidied away. */
    private readonly since = 0,
  ) {}

  /** Undefined where there is no file: nothing, a folder, or a path that leads through a link. */
  read(path: string): Content | undefined | 'unreadable' {
    try {
      const stats = this.find(path);
      if (!stats || stats.isDirectory()) return undefined;
      if (stats.isSymbolicLink()) return { mode: LINK, bytes: readlinkSync(onDisk(path), 'buffer') };
      if (!stats.isFile() || stats.size > this.maxFileBytes) return 'unreadable';
      return { mode: stats.mode & 0o777, bytes: readFileSync(onDisk(path)) };
    } catch (error) {
      if (!codeOf(error)) throw error;
      return 'unreadable';
    }
  }

  /** What has exactly this name. */
  find(path: string): Stats | undefined {
    const stats = this.parentInTheWay(path) ? undefined : stat(path);
    return stats && this.isListed(path) ? stats : undefined;
  }

  /** On a disk that ignores case, a tool may have reached the file by another spelling. */
  asListed(path: string): string {
    if (this.parentInTheWay(path) || !stat(path) || this.isListed(path)) return path;
    return path.split('/').reduce((above, name) => {
      const names = readdirSync(onDisk(above || '/'), 'latin1');
      return `${above}/${names.includes(name) ? name : (names.find((each) => folded(each) === folded(name)) ?? name)}`;
    });
  }

  /** Without an inode, anything by that name will do. */
  has(path: string, inode: number | undefined): boolean {
    const stats = this.find(path);
    return stats !== undefined && stats.ino === (inode ?? stats.ino);
  }

  /** Whether something can be put here once the `leaving` have gone. Only with `replaces` may a file be there. */
  hasRoomFor(path: string, leaving: ReadonlySet<string>, replaces: boolean): boolean {
    const parent = this.parentInTheWay(path);
    if (parent) return leaving.has(parent);
    const stats = stat(path);
    if (!stats || leaving.has(path)) return true;
    if (!this.isListed(path)) return [...leaving].some((other) => folded(other) === folded(path));
    return stats.isDirectory() ? holdsOnly(path, leaving) : replaces;
  }

  makeRoomFor(path: string): void {
    if (this.parentInTheWay(path)) throw new Error('a link or file stands where its folder was');
    mkdirSync(onDisk(dirname(path)), { recursive: true });
    if (stat(path)?.isDirectory() && this.isListed(path)) removeEmptyFolders(path);
  }

  /** False if something is in the way. */
  makeFolder(path: string): boolean {
    try {
      return !this.parentInTheWay(path) && mkdirSync(onDisk(path), { recursive: true }) !== undefined;
    } catch {
      return false;
    }
  }

  /** In the workspace, the folders above a path that has gone follow it if they are empty. */
  tidyAbove(path: string): void {
    const folders = parentsOf(path).filter((parent) => parent !== this.root && isWithin(this.root, parent));
    try {
      for (const folder of folders.reverse()) {
        if ((stat(folder)?.birthtimeMs || Infinity) < this.since) return;
        rmdirSync(onDisk(folder));
      }
    } catch {
      // It holds something else.
    }
  }

  /** For what can take no lock: a link, or a file whose name is not UTF-8. */
  replace(path: string, content: Content | undefined): void {
    if (!content) return rmSync(onDisk(path), { force: true });
    const temporary = onDisk(childOf(dirname(path), `.hermes-${randomUUID()}.tmp`));
    try {
      if (content.mode === LINK) {
        symlinkSync(content.bytes, temporary);
      } else {
        writeFileSync(temporary, content.bytes, { flag: 'wx', mode: content.mode });
        chmodSync(temporary, content.mode);
      }
      renameSync(temporary, onDisk(path));
    } finally {
      rmSync(temporary, { force: true });
    }
  }

  private isListed(path: string): boolean {
    return [...parentsOf(path), path].every((each) => {
      const folder = dirname(each);
      if (!isWithin(this.root, folder)) return true;
      if (!this.listings.get(folder)?.has(basename(each)))
        this.listings.set(folder, new Set(readdirSync(onDisk(folder), 'latin1')));
      return this.listings.get(folder)?.has(basename(each));
    });
  }

  private parentInTheWay(path: string): string | undefined {
    for (const parent of parentsOf(path)) {
      const stats = stat(parent);
      if (!stats?.isDirectory()) return stats && parent;
    }
    return undefined;
  }
}

const stat = (path: string) => lstatSync(onDisk(path), { throwIfNoEntry: false });
const childrenOf = (folder: string) => readdirSync(onDisk(folder), 'latin1').map((name) => childOf(folder, name));

function holdsOnly(folder: string, leaving: ReadonlySet<string>): boolean {
  return childrenOf(folder).every(
    (path) => leaving.has(path) || (stat(path)?.isDirectory() && holdsOnly(path, leaving)),
  );
}

function removeEmptyFolders(folder: string): void {
  for (const path of childrenOf(folder)) if (stat(path)?.isDirectory()) removeEmptyFolders(path);
  rmdirSync(onDisk(folder));
}
