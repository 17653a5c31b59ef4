import { constants, type Stats } from 'node:fs';
import { access, mkdir, open, readdir, rmdir, stat } from 'node:fs/promises';
import { codeOf } from '../../../base/errors.js';
import { isFolder } from '../../../base/folders.js';
import { withLockedFiles } from '../../../base/locked-file.js';
import { realPathOf } from '../../../base/real-path.js';
import { assertRegular, type Kind, type WorkspaceFiles } from '../files.js';
import { kindOf, realFiles } from './real-files.js';

export const localFiles: WorkspaceFiles = {
  resolve: async (path) => realPathOf(path),
  kindAt: (path) => statIfPresent(path).then((stats) => stats && kindIn(stats)),
  entryAt: async (path) => realFiles.kind(path),
  isFolder: async (path) => isFolder(path),
  isWritable: (path) =>
    access(path, constants.W_OK).then(
      () => true,
      () => false,
    ),
  list: async (folder) =>
    (await readdir(folder, { withFileTypes: true })).map((entry) => ({ name: entry.name, kind: kindOf(entry) })),

  async open(path) {
    const stats = await statIfPresent(path);
    if (!stats) return undefined;
    assertRegular(path, kindIn(stats));
    const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    return {
      size: stats.size,
      mode: stats.mode & 0o7777,
      async read(position, length) {
        const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
        return buffer.subarray(0, bytesRead);
      },
      readAll: () => file.readFile(),
      close: () => file.close(),
    };
  },

  hold: (paths, work, signal) => withLockedFiles(paths, work, { signal }),
  makeFolders: (path) => mkdir(path, { recursive: true }),
  removeFolder: (path) =>
    rmdir(path).then(
      () => true,
      (error: unknown) => {
        if (codeOf(error) === 'ENOTEMPTY') return false;
        throw error;
      },
    ),
};

function statIfPresent(path: string): Promise<Stats | undefined> {
  return stat(path).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  });
}

function kindIn(stats: Stats): Kind {
  if (stats.isFile()) return 'file';
  if (stats.isDirectory()) return 'folder';
  if (stats.isFIFO()) return 'named pipe';
  return stats.isSocket() ? 'socket' : 'device';
}
