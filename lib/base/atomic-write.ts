import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  linkSync,
  openSync,
  readFileSync,
  renameSync,
  writeSync,
} from 'node:fs';
import { open, realpath, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { builtIn } from './built-in.js';
import { codeOf } from './errors.js';
import { copyAttributes } from './native-files.js';

/** The folder takes no new file, or the old one is a mount point, as a file handed to a container is. */
const CANNOT_REPLACE = ['EACCES', 'EPERM', 'EROFS', 'EBUSY', 'EXDEV'];

export interface OpenFile {
  path: string;
  descriptor: number;
}

export interface Replacement {
  /** By default that of the file, or of `like`. */
  mode?: number;
  /** The file whose owner, group, access list and extended attributes it gets. */
  like?: OpenFile;
  /** Other hard links to the file get the new content too. Otherwise they keep the old. */
  keepsLinks?: boolean;
  /** Runs with nothing awaited between it and the change, and throws to stop it. It is given any file that moves in. */
  atLastMoment?: (temporary?: string) => void;
  /** Fails with EEXIST if there is a file. */
  isNew?: boolean;
}

/**
 * Readers see the old content or the new, never a part. A link is written through, and an existing file keeps its
 * owner, its attributes and, unless `mode` is given, its permissions.
 */
export async function writeAtomically(path: string, content: string | Buffer, mode?: number): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const old = await open(target, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => undefined);
  try {
    await replaceFile(target, content, { mode, like: old && { path: target, descriptor: old.fd } });
  } finally {
    await old?.close();
  }
}

/** `path` has its links resolved. A file that no other can stand in for is written in place, which is not atomic. */
export async function replaceFile(path: string, content: string | Buffer, how: Replacement): Promise<void> {
  const existing = how.isNew ? undefined : await stat(path).catch(() => undefined);
  const hasOtherNames = existing !== undefined && existing.nlink > 1;
  try {
    if (!(hasOtherNames && how.keepsLinks) && (await moveIn(path, content, how, existing !== undefined))) return;
  } catch (error) {
    if (!existing?.isFile() || !CANNOT_REPLACE.includes(codeOf(error) ?? '')) throw error;
  }
  if (hasOtherNames && !how.keepsLinks)
    throw new Error('it cannot be replaced, and writing it in place would change its other hard links too');
  how.atLastMoment?.();
  writeInPlace(path, Buffer.from(content), how.mode);
}

/** False, with nothing changed, if the new file could not be made like the one that it replaces. */
async function moveIn(path: string, content: string | Buffer, how: Replacement, replaces: boolean): Promise<boolean> {
  const { like } = how;
  let mode = how.mode ?? (like && fstatSync(like.descriptor).mode & 0o7777);
  const temporary = join(dirname(path), `.hermes-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  const file = await open(temporary, 'wx', like ? 0o600 : mode);
  try {
    if (like) {
      const { hasOwner, hasAccess } = makeLike(like, { path: temporary, descriptor: file.fd });
      if (replaces && !(hasOwner && hasAccess)) return false;
      // These bits would now speak of other people than they did.
      if (!hasAccess && mode !== undefined) mode &= ~0o070;
    }
    await file.writeFile(content);
    if (mode !== undefined) await file.chmod(mode);
    await file.sync();
    how.atLastMoment?.(temporary);
    if (!how.isNew || !linkNew(temporary, path)) renameSync(temporary, path);
    return true;
  } finally {
    await file.close();
    await rm(temporary, { force: true });
  }
}

function makeLike(old: OpenFile, made: OpenFile): { hasOwner: boolean; hasAccess: boolean } {
  const [wanted, present] = [fstatSync(old.descriptor), fstatSync(made.descriptor)];
  const hasGroup = wanted.gid === present.gid || succeeds(() => fchownSync(made.descriptor, -1, wanted.gid));
  const hasAttributes = succeeds(() => {
    // There an access list is no attribute, and only this program copies it.
    if (process.platform === 'darwin') {
      builtIn('node:child_process').execFileSync('/bin/cp', ['-p', old.path, made.path], { stdio: 'ignore' });
      ftruncateSync(made.descriptor);
    } else copyAttributes(old.descriptor, made.descriptor);
  });
  const hasOwner = wanted.uid === present.uid || succeeds(() => fchownSync(made.descriptor, wanted.uid, -1));
  return { hasOwner, hasAccess: hasGroup && hasAttributes };
}

function succeeds(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}

/** Unlike a rename, it replaces nothing. False on a disk without hard links. */
function linkNew(temporary: string, path: string): boolean {
  try {
    linkSync(temporary, path);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw error;
    return false;
  }
}

/** The file is never emptied first, and gets its old content back if the disk refuses the new. */
function writeInPlace(path: string, bytes: Buffer, mode: number | undefined): void {
  const descriptor = openSync(path, constants.O_RDWR | constants.O_NOFOLLOW);
  const put = (content: Buffer) => {
    for (let at = 0; at < content.length;) at += writeSync(descriptor, content, at, content.length - at, at);
    ftruncateSync(descriptor, content.length);
    fsyncSync(descriptor);
  };
  try {
    const old = readFileSync(descriptor);
    if (mode !== undefined && mode !== (fstatSync(descriptor).mode & 0o7777)) fchmodSync(descriptor, mode);
    try {
      put(bytes);
    } catch (error) {
      put(old);
      throw error;
    }
  } finally {
    closeSync(descriptor);
  }
}
