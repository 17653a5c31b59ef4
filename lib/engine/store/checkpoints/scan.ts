// Takes a state of the workspace. Only files whose time stamps differ from those of the last state are read.
import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Stats } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { codeOf } from '../../../base/errors.js';
import { type Cover, isInRepository, type Room } from './cover.js';
import type { FolderWatch, Summary, WatchedFolder } from './folder-watch.js';
import type { Span } from './journal.js';
import type { Objects } from './objects.js';
import { childOf, onDisk } from './paths.js';
import { type Entry, isUntouched, LINK, type Listing, readListing, writeListing } from './tree.js';

const SLICE_MS = 10;
const IGNORED_SHARE = 0.1;
/** A file that has just outgrown the cap is stored once more, so that the change that did it can be taken back. */
const OUTGROWN = 10;
const OWN_TEMPORARY = /^\.hermes-[\w-]+\.tmp$/;

/** How far a time stamp may lie behind the clock. Some disks count in steps of two seconds. */
const slackOf = (stamp: number) => (isCoarse(stamp) ? 2000 : 20);
const isCoarse = (stamp: number) => stamp % 10 === 0;

/** Whether a file got this time stamp before the command began. */
export function isOlderThan({ ranFrom, stampedFrom = 0 }: Span, stamp: number): boolean {
  // The home may be on a server with a clock of its own.
  return stamp < Math.max(ranFrom - slackOf(stamp), isCoarse(stamp) || stampedFrom > ranFrom + 1 ? 0 : stampedFrom);
}

export interface Limits extends Room {
  fileBytes: number;
}

export interface State {
  tree: string;
  /** What may be somebody's work, and could not be brought back after a change. */
  unheld: string[];
}

/** A folder as it was found, before any of it is read. */
interface Draft {
  path: string;
  entries: Map<string, Entry>;
  folders: Map<string, Draft>;
  /** The hash of the last state's listing, if nothing here differs from it but maybe folders. */
  unchanged: string | undefined;
  watched: WatchedFolder | undefined;
  /** The names of files that can be written by way of another folder. */
  linked: Set<string>;
  below: Omit<Summary, 'hash'>;
}

interface Place {
  path: string;
  stats: Stats;
  watched: WatchedFolder | undefined;
}

interface Repository {
  top: string;
  leftOut: ReadonlySet<string>;
}

export class OverCap extends Error {}

/** What scans of one workspace share. */
export interface Site {
  objects: Objects;
  workspace: string;
  /** Our own folders, which are left out where they lie in the workspace. */
  hidden: string[];
  cover: Cover;
  /** Those that the last scan went through. */
  listings: Map<string, Listing>;
}

export class Scan {
  readonly unheld: string[] = [];
  readonly total = { files: 0, bytes: 0 };
  private readonly unread = { files: 0, bytes: 0 };
  private readonly listings = new Map<string, Listing>();
  private readonly ignoredRoom: Room;
  private readonly cover: ReturnType<Cover['view']>;
  private sliceEnd = performance.now() + SLICE_MS;

  constructor(
    private readonly site: Site,
    private readonly limits: Limits,
    private readonly signal: AbortSignal,
    private readonly watch?: FolderWatch,
  ) {
    this.ignoredRoom = { files: limits.files * IGNORED_SHARE, bytes: limits.bytes * IGNORED_SHARE };
    this.cover = site.cover.view(this.ignoredRoom, limits.fileBytes, signal);
  }

  async surveyAll(last: string | undefined): Promise<Draft> {
    const { workspace } = this.site;
    const repository = isInRepository(workspace) ? await this.repositoryAt(workspace) : undefined;
    const stats = lstatSync(onDisk(workspace));
    const watched = this.watch?.root;
    await this.watch?.catchUp(this.signal);
    if (watched) this.watch?.renew(watched, workspace, stats);
    return this.survey({ path: workspace, stats, watched }, readdirSync(onDisk(workspace), 'latin1'), last, repository);
  }

  async run(last: string | undefined, isAfresh: boolean): Promise<State> {
    const draft = await this.surveyAll(last);
    const { unread, ignoredRoom } = this;
    if (!isAfresh && (unread.files > ignoredRoom.files || unread.bytes > ignoredRoom.bytes)) throw new OverCap();
    const tree = await this.store(draft);
    this.site.listings = this.listings;
    return { tree, unheld: this.unheld };
  }

  private async survey(place: Place, names: string[], last: string | undefined, repository: Repository | undefined) {
    const { path, watched } = place;
    const known = this.recall(last);
    const start = { ...this.total, unheld: this.unheld.length };
    const [entries, folders, linked] = [new Map<string, Entry>(), new Map<string, Draft>(), new Set<string>()];
    let unchanged = known && last;
    for (const name of names.sort()) {
      if (performance.now() > this.sliceEnd) await this.yield();
      const child = childOf(path, name);
      const stats = OWN_TEMPORARY.test(name) ? undefined : unlessRefused(() => lstatSync(onDisk(child)));
      if (!stats) continue;
      const old = known?.get(name);
      let entry: Entry;
      if (name === '.git' || this.site.hidden.includes(child)) entry = byName('skipped', stats);
      else if (!stats.isDirectory()) entry = this.file(stats, old, repository?.leftOut.has(child));
      else {
        const inner = await this.folder({ path: child, stats, watched: watched?.child(name) }, old, repository);
        if (typeof inner !== 'string') folders.set(name, inner);
        entry = byName(typeof inner === 'string' ? inner : 'folder', stats);
      }
      if (old && entry.kind !== 'file' && isAlike(old, entry)) entry = old;
      if (entry !== old) unchanged = undefined;
      if (entry.kind === 'unheld' || (entry.kind === 'file' && stats.size > this.limits.fileBytes))
        this.unheld.push(child);
      if (entry.kind === 'file' && (stats.nlink > 1 || stats.dev !== place.stats.dev)) linked.add(name);
      entries.set(name, entry);
    }
    if (entries.size !== known?.size) unchanged = undefined;
    watched?.keepOnly((name) => entries.get(name)?.kind === 'folder');
    const { files, bytes } = this.total;
    const below = { files: files - start.files, bytes: bytes - start.bytes, unheld: this.unheld.slice(start.unheld) };
    return { path, entries, folders, unchanged, watched, linked, below };
  }

  /** Resolves with only its kind if there is nothing to store. */
  private async folder(
    place: Place,
    old: Entry | undefined,
    outer: Repository | undefined,
  ): Promise<Draft | Entry['kind']> {
    const { path, stats, watched } = place;
    const isSameFolder = old !== undefined && isAlike(old, byName('folder', stats));
    const summary = isSameFolder && !watched?.isChanged && watched?.summary;
    if (summary && summary.hash === old.hash) {
      this.count(summary);
      for (const each of summary.unheld) this.unheld.push(each);
      return 'folder';
    }
    if (watched) this.watch?.renew(watched, path, stats);
    const names = unlessRefused(() => readdirSync(onDisk(path), 'latin1'));
    if (!names) return 'unheld';
    if (await this.cover.isMade(path, names, outer?.top)) return 'skipped';
    const isRepository = names.includes('.git');
    if (outer?.leftOut.has(path) || (isRepository && isWorktree(path))) return 'unheld';
    const repository = isRepository ? await this.repositoryAt(path) : outer;
    return this.survey(place, names, old?.kind === 'folder' ? old.hash : undefined, repository);
  }

  private count({ files, bytes }: Room): void {
    const { limits, total } = this;
    if ((total.files += files) > limits.files)
      throw new OverCap(`this folder has over ${limits.files} files (checkpoints.max_files)`);
    if ((total.bytes += bytes) > limits.bytes)
      throw new OverCap('this folder holds more than checkpoints.max_total_size_mb');
  }

  /** One that has yet to be read has no hash. */
  private file(stats: Stats, old: Entry | undefined, isLeftOut = false): Entry {
    if (!stats.isFile() && !stats.isSymbolicLink()) return byName('skipped', stats);
    const { size, mtimeMs: mtime, ctimeMs: ctime } = stats;
    const { limits, unread } = this;
    const held = old?.kind === 'file' ? old : undefined;
    const isKnown = held && isUntouched(held, stats);
    const hasOutgrown =
      held && (isKnown || (held.size ?? 0) <= limits.fileBytes) && size <= limits.fileBytes * OUTGROWN;
    if ((isLeftOut && stats.isFile()) || (size > limits.fileBytes && !hasOutgrown))
      return { ...byName('unheld', stats), size, mtime };

    this.count({ files: 1, bytes: size });
    if (isKnown && !held.isRecent) return held;
    unread.files++;
    unread.bytes += size;
    const mode = stats.isSymbolicLink() ? LINK : stats.mode & 0o777;
    return { ...byName('file', stats), mode, size, mtime, ctime };
  }

  private async store({ path, entries, folders, unchanged, watched, linked, below }: Draft): Promise<string> {
    const unheldBefore = this.unheld.length;
    for (const [name, entry] of entries) {
      const inner = folders.get(name);
      if (inner) {
        const hash = await this.store(inner);
        if (hash === entry.hash) continue;
        entries.set(name, { ...entry, hash });
        unchanged = undefined;
      } else if (entry.kind === 'file' && !entry.hash) {
        const read = await this.read(childOf(path, name), entry);
        if (read) entries.set(name, read);
        else entries.delete(name);
      }
    }
    const hash = unchanged ?? (await writeListing(this.site.objects, entries));
    this.listings.set(hash, entries);
    if (watched) {
      watched.summary = { ...below, hash, unheld: [...below.unheld, ...this.unheld.slice(unheldBefore)] };
      for (const [name, entry] of entries)
        if (entry.isBinary || linked.has(name)) watched.silent.push([childOf(path, name), entry]);
    }
    return hash;
  }

  private async read(path: string, entry: Entry): Promise<Entry | undefined> {
    if (performance.now() > this.sliceEnd) await this.yield();
    const { ctime = 0, inode, born, size, mtime } = entry;
    const isRecent = Date.now() < ctime + slackOf(ctime) || undefined;
    const bytes = unlessRefused(() => (entry.mode === LINK ? readlinkSync(onDisk(path), 'buffer') : readPlain(path)));
    const isBinary = bytes?.includes(0) || undefined;
    if (bytes) return { ...entry, hash: await this.site.objects.put(bytes), isRecent, isBinary };
    if (!unlessRefused(() => lstatSync(onDisk(path)))) return undefined;
    this.unheld.push(path);
    return { kind: 'unheld', hash: '', mode: 0, inode, born, size, mtime };
  }

  private recall(hash: string | undefined): Listing | undefined {
    try {
      return hash ? (this.site.listings.get(hash) ?? readListing(this.site.objects, hash)) : undefined;
    } catch {
      // The last state only saves reading.
      return undefined;
    }
  }

  private async repositoryAt(top: string): Promise<Repository> {
    return { top, leftOut: await this.cover.leftOutIn(top) };
  }

  private async yield(): Promise<void> {
    await breathe(undefined, { signal: this.signal });
    this.sliceEnd = performance.now() + SLICE_MS;
  }
}

const byName = (kind: Entry['kind'], { ino, birthtimeMs }: Stats): Entry => ({
  kind,
  hash: '',
  mode: 0,
  inode: ino,
  born: birthtimeMs,
});

const isAlike = (a: Entry, b: Entry) =>
  a.kind === b.kind && a.inode === b.inode && a.born === b.born && a.size === b.size && a.mtime === b.mtime;

/** Another checkout is the workspace of other sessions, which have checkpoints of their own. */
function isWorktree(folder: string): boolean {
  return /^gitdir: .*\/worktrees\/[^/]+$/m.test(unlessRefused(() => readPlain(`${folder}/.git`))?.toString() ?? '');
}

/** It may have become a link or a pipe since it was listed. */
function readPlain(path: string): Buffer | undefined {
  const descriptor = openSync(onDisk(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return fstatSync(descriptor).isFile() ? readFileSync(descriptor) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

function unlessRefused<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch (error) {
    if (!codeOf(error)) throw error;
    return undefined;
  }
}
