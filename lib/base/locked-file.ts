// Reading, checking and writing a file as one step. The lock is the kernel's, on the file itself, so it holds between
// homes and containers, by whatever path they reach the file, and leaves nothing beside it.
import { closeSync, constants, fstatSync, lstatSync, openSync, readSync, rmSync, type Stats } from 'node:fs';
import { type OpenFile, replaceFile } from './atomic-write.js';
import { codeOf } from './errors.js';
import { isStillAt, LockHeld, type Patience, whenFree } from './lock.js';
import { tryLock } from './native-files.js';
import { realPathOf } from './real-path.js';

const MOST_TRIES = 20;
const SAFELY = constants.O_NONBLOCK | constants.O_NOFOLLOW;

/** Also covers files that are not there yet, and disks without locks. */
const heldHere = new Set<string>();

/** Somebody who takes no lock, such as the user's editor, wrote the file first. Nothing of it was replaced. */
export class FileChanged extends Error {
  constructor(path: string) {
    super(`${path} keeps changing, so it was not written.`);
  }
}

export class LockedFile {
  /** Of the file as it was locked or last written. Undefined: there is none. */
  stats: Stats | undefined;
  /** The last is the file's, or was until its removal. All stay locked, so that a write can be taken back. */
  private readonly descriptors: number[] = [];
  private bytes: Buffer | undefined;

  /** `others` are held by the same caller, and one may be the same file under another name. */
  constructor(
    readonly path: string,
    others: LockedFile[],
  ) {
    const busy = () => new LockHeld(undefined, `a lock on ${path}`);
    if (heldHere.has(path)) throw busy();
    const opened = openToLock(path);
    if (opened) {
      const { descriptor, kind } = opened;
      const stats = fstatSync(descriptor);
      const isHeld = others.some((other) => other.stats?.ino === stats.ino && other.stats.dev === stats.dev);
      if ((!isHeld && tryLock(descriptor, kind) === 'busy') || !isStillAt(path, descriptor)) {
        closeSync(descriptor);
        throw busy();
      }
      this.descriptors.push(descriptor);
      this.stats = fstatSync(descriptor);
    }
    heldHere.add(path);
  }

  read(): Buffer | undefined {
    return (this.bytes ??= this.stats && this.open && readWhole(this.open.descriptor));
  }

  /** With `like`, it takes that file's owner and attributes, as one that was moved here. */
  async write(bytes: Buffer, how: { mode?: number; like?: LockedFile; keepsLinks?: boolean } = {}): Promise<void> {
    let next: number | undefined;
    const atLastMoment = (temporary?: string) => {
      if (next !== undefined) closeSync(next);
      next = undefined;
      this.assertUnchanged();
      if (!temporary) return;
      const opened = openToLock(temporary);
      if (opened) tryLock((next = opened.descriptor), opened.kind);
    };
    try {
      await replaceFile(this.path, bytes, { ...how, like: (how.like ?? this).open, isNew: !this.stats, atLastMoment });
    } catch (error) {
      if (next !== undefined) closeSync(next);
      throw codeOf(error) === 'EEXIST' ? new FileChanged(this.path) : error;
    }
    if (next !== undefined) this.descriptors.push(next);
    this.stats = this.open && fstatSync(this.open.descriptor);
    this.bytes = bytes;
  }

  remove(): void {
    this.assertUnchanged();
    rmSync(this.path, { force: true });
    this.stats = this.bytes = undefined;
  }

  release(): void {
    heldHere.delete(this.path);
    for (const descriptor of this.descriptors.splice(0)) closeSync(descriptor);
  }

  private get open(): OpenFile | undefined {
    const descriptor = this.descriptors.at(-1);
    return descriptor === undefined ? undefined : { path: this.path, descriptor };
  }

  private assertUnchanged(): void {
    const { path, stats, bytes, open } = this;
    const isSameContent = () => !bytes || (open && readWhole(open.descriptor).equals(bytes));
    if (!isSameContent() || marksOf(lstatSync(path, { throwIfNoEntry: false })) !== marksOf(stats))
      throw new FileChanged(path);
  }
}

/**
 * Locks all of the files or waits. Their paths have their links resolved. A file that is not there has no lock for
 * other processes to find, so the first to make it wins. If `work` throws `FileChanged`, it is run again.
 */
export async function withLockedFiles<Outcome>(
  paths: string[],
  work: (files: LockedFile[]) => Promise<Outcome>,
  patience?: Patience,
): Promise<Outcome> {
  for (let tries = 1; ; tries++) {
    const files = await whenFree(() => lockAll(paths), patience);
    try {
      return await work(files);
    } catch (error) {
      if (!(error instanceof FileChanged) || tries === MOST_TRIES) throw error;
    } finally {
      for (const file of files) file.release();
    }
  }
}

/** `change` gets the bytes, if there is a file, and may be run again. If it returns nothing, nothing is written. */
export async function rewriteFile(
  path: string,
  change: (bytes: Buffer | undefined) => { bytes: Buffer; mode?: number } | undefined,
): Promise<void> {
  await withLockedFiles([realPathOf(path)], async ([file]) => {
    const changed = file && change(file.read());
    // Whoever gave their settings a second name means both, and there is no result in which to say otherwise.
    if (changed) await file.write(changed.bytes, { mode: changed.mode, keepsLinks: true });
  });
}

function lockAll(paths: string[]): LockedFile[] {
  const files: LockedFile[] = [];
  try {
    for (const path of paths) files.push(new LockedFile(path, files));
    return files;
  } catch (error) {
    for (const file of files) file.release();
    throw error;
  }
}

/** Only a writer can take an exclusive lock. A shared one on a read-only file still keeps writers out. */
function openToLock(path: string): { descriptor: number; kind: 'exclusive' | 'shared' } | undefined {
  const entry = lstatSync(path, { throwIfNoEntry: false });
  if (!entry) return undefined;
  if (!entry.isFile()) throw new Error(`${path} is not a regular file.`);
  try {
    return { descriptor: openSync(path, constants.O_RDWR | SAFELY), kind: 'exclusive' };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    return { descriptor: openSync(path, constants.O_RDONLY | SAFELY), kind: 'shared' };
  }
}

function readWhole(descriptor: number): Buffer {
  const bytes = Buffer.allocUnsafe(fstatSync(descriptor).size);
  let length = 0;
  for (let count = 1; count > 0 && length < bytes.length; length += count)
    count = readSync(descriptor, bytes, length, bytes.length - length, length);
  return bytes.subarray(0, length);
}

const marksOf = (stats: Stats | undefined) => stats && [stats.ino, stats.size, stats.mtimeMs, stats.mode].join();
