// Puts one file of a snapshot back in its place, through any link that is there.
import { constants, statSync } from 'node:fs';
import { chmod, copyFile, readFile, rename, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { makePrivateFolder } from '../../base/folders.js';
import { acquireLock } from '../../base/lock.js';
import { rewriteFile } from '../../base/locked-file.js';
import { realPathOf } from '../../base/real-path.js';
import { isStore, type ProfileFile } from './profile-files.js';
import { withStaging } from './staging.js';

const LARGEST_IN_MEMORY = 16 * 1024 ** 2;

/** Throws `LockHeld` for a file in use, such as an open session's. */
export async function putBack({ path, source, stats }: ProfileFile, root: string): Promise<void> {
  const target = realPathOf(join(root, path));
  makePrivateFolder(dirname(target));
  // Beside any other file, that name may be the user's: Gemfile has its Gemfile.lock.
  const release = isStore(path) ? acquireLock(`${join(root, path)}.lock`) : undefined;
  try {
    const present = statSync(target, { throwIfNoEntry: false });
    const mode = present ? (present.mode & 0o777) | (stats.mode & 0o100) : stats.mode & 0o700;
    if (Math.max(stats.size, present?.size ?? 0) > LARGEST_IN_MEMORY) {
      const temporary = join(dirname(target), `.hermes-${process.pid}-restore.tmp`);
      await withStaging([temporary], async () => {
        await copyFile(source, temporary, constants.COPYFILE_FICLONE);
        await chmod(temporary, mode);
        await rename(temporary, target);
      });
    } else {
      const bytes = await readFile(source);
      const hasMode = present && (present.mode & 0o777) === mode;
      await rewriteFile(target, (old) => (hasMode && old?.equals(bytes) ? undefined : { bytes, mode }));
    }
    // Sessions are ordered by it.
    if (isStore(path)) await utimes(target, stats.atime, stats.mtime);
  } finally {
    release?.();
  }
}
