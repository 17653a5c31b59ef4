// Spares a scan the folders in which the kernel has seen no change. Whatever it cannot vouch for counts as changed.
import { type FSWatcher, lstatSync, readFileSync, type Stats, statfsSync, watch } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { onDisk } from './paths.js';
import { type Entry, isUntouched } from './tree.js';

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. On a shared disk, what other machines write is not reported. */
const LOCAL_DISKS = new Set([0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630]);
/** Editors and build tools need the user's watches too. */
const SHARE_OF_WATCHES = 1 / 8;
const AT_A_TIME = 500;

/** All that is in and below a folder. */
export interface Summary {
  hash: string;
  files: number;
  bytes: number;
  unheld: string[];
}

export class WatchedFolder {
  summary: Summary | undefined;
  isChanged = true;
  /** Files that can change unreported: by another name, or through a memory map. */
  silent: [path: string, entry: Entry][] = [];
  children = new Map<string, WatchedFolder>();
  watcher: FSWatcher | undefined;

  constructor(private readonly parent?: WatchedFolder) {}

  markChanged(): void {
    this.isChanged = true;
    this.parent?.markChanged();
  }

  child(name: string): WatchedFolder {
    const child = this.children.get(name) ?? new WatchedFolder(this);
    this.children.set(name, child);
    return child;
  }

  keepOnly(isKept: (name: string) => boolean): void {
    for (const [name, child] of this.children) {
      if (isKept(name)) continue;
      for (const folder of child.walk()) folder.watcher?.close();
      this.children.delete(name);
    }
  }

  *walk(): Generator<WatchedFolder> {
    yield this;
    for (const child of this.children.values()) yield* child.walk();
  }
}

/** Linux only: there a change is queued before the call that made it returns. */
export class FolderWatch {
  readonly root = new WatchedFolder();
  private readonly isLocal = new Map<number, boolean>();
  private events = 0;
  private watches = 0;

  private constructor(
    private readonly mostWatches: number,
    private readonly mostEvents: number,
  ) {}

  static open(): FolderWatch | undefined {
    const limit = (name: string) => Number(readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8'));
    try {
      return new FolderWatch(limit('max_user_watches') * SHARE_OF_WATCHES, limit('max_queued_events') / 2);
    } catch {
      return undefined;
    }
  }

  /** Afterwards, every folder that has changed by now is marked. */
  async catchUp(signal: AbortSignal): Promise<void> {
    // The queue is read between these two.
    await breathe(undefined, { signal });
    await breathe(undefined, { signal });
    // A full queue drops events, and Node does not say so.
    const mayHaveOverflowed = this.events >= this.mostEvents;
    this.events = this.watches = 0;
    let looks = 0;
    for (const folder of this.root.walk()) {
      if (folder.watcher) this.watches++;
      if (mayHaveOverflowed || !folder.watcher) folder.markChanged();
      for (const [path, entry] of folder.isChanged ? [] : folder.silent) {
        if (++looks % AT_A_TIME === 0) await breathe(undefined, { signal });
        if (!isStill(path, entry)) folder.markChanged();
      }
    }
  }

  /** Call before the folder is listed. It is watched anew, since another may have taken its name. */
  renew(folder: WatchedFolder, path: string, { dev }: Stats): void {
    const old = folder.watcher;
    Object.assign(folder, { watcher: undefined, summary: undefined, isChanged: false, silent: [] });
    const onChange = () => {
      this.events++;
      folder.markChanged();
    };
    try {
      if (!this.isLocal.has(dev)) this.isLocal.set(dev, LOCAL_DISKS.has(statfsSync(onDisk(path)).type));
      if (this.isLocal.get(dev) && (old || this.watches++ < this.mostWatches))
        folder.watcher = watch(onDisk(path), { persistent: false }, onChange).on('error', onChange);
    } catch {
      // It is scanned each time.
    }
    old?.close();
  }

  close(): void {
    for (const folder of this.root.walk()) folder.watcher?.close();
  }
}

function isStill(path: string, entry: Entry): boolean {
  try {
    return !entry.isRecent && isUntouched(entry, lstatSync(onDisk(path)));
  } catch {
    return false;
  }
}
