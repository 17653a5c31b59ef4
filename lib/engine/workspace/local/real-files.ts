import { lstatSync, opendirSync, readlinkSync, type Dirent, type Stats } from 'node:fs';
import type { FileKind, Files } from '../../policy/situation.js';

/** The file system as policy sees it. What we may not look at, a command of ours cannot open either. */
export const realFiles: Files = {
  kind(path) {
    try {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      return stats && kindOf(stats);
    } catch {
      return undefined;
    }
  },

  readLink(path) {
    try {
      return readlinkSync(path);
    } catch {
      return undefined;
    }
  },

  list(path, limit) {
    const entries = [];
    let folder;
    try {
      folder = opendirSync(path);
      for (let entry = folder.readSync(); entry; entry = folder.readSync()) {
        if (entries.length >= limit) return undefined;
        entries.push({ name: entry.name, kind: kindOf(entry) });
      }
      return entries;
    } catch {
      return entries;
    } finally {
      folder?.closeSync();
    }
  },
};

export function kindOf(entry: Stats | Dirent): FileKind {
  if (entry.isSymbolicLink()) return 'link';
  return entry.isDirectory() ? 'folder' : 'file';
}
