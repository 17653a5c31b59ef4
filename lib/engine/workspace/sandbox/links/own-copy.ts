import { randomUUID } from 'node:crypto';
import { closeSync, constants, fstatSync, lchownSync, lstatSync, lutimesSync, openSync } from 'node:fs';
import { realpathSync, renameSync, rmSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';

const { COPYFILE_EXCL, COPYFILE_FICLONE, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY } = constants;

/** A command in the background could put a link in a path's place, but not in a descriptor's. */
const heldAs = (descriptor: number, path: string) =>
  process.platform === 'linux' ? `/proc/self/fd/${descriptor}` : path;

/** Puts a copy in a file's place, which shares its blocks if the disk can. Throws, with the file as it was, if it cannot. */
export async function giveOwnCopy(path: string): Promise<void> {
  const opened = [openSync(dirname(path), O_RDONLY | O_DIRECTORY)];
  const folder = heldAs(opened[0] as number, dirname(path));
  const [file, copy] = [`${folder}/${basename(path)}`, `${folder}/.hermes-${randomUUID()}.tmp`];
  try {
    if (realpathSync.native(folder) !== dirname(path)) throw new Error('Its folder has moved.');
    const source = openSync(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    opened.push(source);
    const old = fstatSync(source);
    if (!old.isFile()) throw new Error('It is no longer a file.');
    await copyFile(heldAs(source, file), copy, COPYFILE_EXCL | COPYFILE_FICLONE);
    if (process.getuid?.() === 0) lchownSync(copy, old.uid, old.gid);
    // Builds and compiled Python go by the time.
    lutimesSync(copy, old.atimeMs / 1000, old.mtimeMs / 1000);
    const now = lstatSync(file);
    if (now.ino !== old.ino || now.mtimeMs !== old.mtimeMs) throw new Error('It changed meanwhile.');
    renameSync(copy, file);
  } catch (error) {
    rmSync(copy, { force: true });
    throw error;
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}
