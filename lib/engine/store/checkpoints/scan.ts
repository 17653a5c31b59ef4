// Takes a state of the workspace. Every file's time stamps are looked at, and only those that differ are read.
import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Stats } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { codeOf } from '../../../base/errors.js';
import { Cover, isInRepository, type Room } from './cover.js';
import type { Span } from './journal.js';
import type { Objects } from './objects.js';
import { childOf, onDisk } from './paths.js';
import { type Entry, LINK, type Listing, readListing, writeListing } from './tree.js';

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
}

interface Repository {
  top: string;
  leftOut: ReadonlySet<string>;
}

export class OverCap extends Error {}

/** Remembers what makes the next scan of one workspace cheap. */
export class Scanner {
  readonly cover = new Cover();
  listings = new Map<string, Listing>();

  constructor(
    readonly objects: Objects,
    readonly workspace: string,
    /** Our own folders, which are left out where they lie in the workspace. */
    readonly hidden: string[],
  ) {}

  async scan(last: string | undefined, limits: Limits, signal: AbortSignal): Promise<State> {
    const attempt = (isAfresh: boolean) => new Scan(this, limits, signal).run(last, isAfresh);
    return attempt(!last).catch((error: unknown) => {
      if (!(error instanceof OverCap) || !last) throw error;
      // What has come may be ignored, and can then be left out.
      this.cover.forget();
      return attempt(true);
    });
  }

  /** What a scan would leave unheld. Nothing is stored. */
  async foresee(limits: Limits, signal: AbortSignal): Promise<string[]> {
    const scan = new Scan(this, limits, signal);
    await scan.surveyAll(undefined);
    return scan.unheld;
  }
}

class Scan {
  readonly unheld: string[] = [];
  private readonly total = { files: 0, bytes: 0 };
  private readonly unread = { files: 0, bytes: 0 };
  private readonly listings = new Map<string, Listing>();
  private readonly ignoredRoom: Room;
  private readonly cover: ReturnType<Cover['view']>;
  private sliceEnd = performance.now() + SLICE_MS;

  constructor(
    private readonly scanner: Scanner,
    private readonly limits: Limits,
    private readonly signal: AbortSignal,
  ) {
    this.ignoredRoom = { files: limits.files * IGNORED_SHARE, bytes: limits.bytes * IGNORED_SHARE };
    this.cover = scanner.cover.view(this.ignoredRoom, limits.fileBytes, signal);
  }

  async surveyAll(last: string | undefined): Promise<Draft> {
    const { workspace } = this.scanner;
    const repository = isInRepository(workspace) ? await this.repositoryAt(workspace) : undefined;
    return this.survey(workspace, readdirSync(onDisk(workspace), 'latin1'), last, repository);
  }

  async run(last: string | undefined, isAfresh: boolean): Promise<State> {
    const draft = await this.surveyAll(last);
    const { unread, ignoredRoom } = this;
    if (!isAfresh && (unread.files > ignoredRoom.files || unread.bytes > ignoredRoom.bytes)) throw new OverCap();
    const tree = await this.store(draft);
    this.scanner.listings = this.listings;
    return { tree, unheld: this.unheld };
  }

  private async survey(path: string, names: string[], last: string | undefined, repository: Repository | undefined) {
    const known = this.recall(last);
    const draft: Draft = { path, entries: new Map(), folders: new Map(), unchanged: known && last };
    for (const name of names.sort()) {
      if (performance.now() > this.sliceEnd) await this.yield();
      const child = childOf(path, name);
      const stats = OWN_TEMPORARY.test(name) ? undefined : unlessRefused(() => lstatSync(onDisk(child)));
      if (!stats) continue;
      const old = known?.get(name);
      let entry: Entry;
      if (name === '.git' || this.scanner.hidden.includes(child)) entry = byName('skipped', stats);
      else if (!stats.isDirectory()) entry = this.file(stats, old, repository?.leftOut.has(child));
      else {
        const inner = await this.folder(child, old, repository);
        if (typeof inner !== 'string') draft.folders.set(name, inner);
        entry = byName(typeof inner === 'string' ? inner : 'folder', stats);
      }
      if (old && entry.kind !== 'file' && isAlike(old, entry)) entry = old;
      if (entry !== old) draft.unchanged = undefined;
      if (entry.kind === 'unheld' || (entry.kind === 'file' && stats.size > this.limits.fileBytes))
        this.unheld.push(child);
      draft.entries.set(name, entry);
    }
    if (draft.entries.size !== known?.size) draft.unchanged = undefined;
    return draft;
  }

  private async folder(path: string, old: Entry | undefined, outer: Repository | undefined) {
    const names = unlessRefused(() => readdirSync(onDisk(path), 'latin1'));
    if (!names) return 'unheld';
    if (await this.cover.isMade(path, names, outer?.top)) return 'skipped';
    const isRepository = names.includes('.git');
    if (outer?.leftOut.has(path) || (isRepository && isWorktree(path))) return 'unheld';
    const repository = isRepository ? await this.repositoryAt(path) : outer;
    return this.survey(path, names, old?.kind === 'folder' ? old.hash : undefined, repository);
  }

  /** One that has yet to be read has no hash. */
  private file(stats: Stats, old: Entry | undefined, isLeftOut = false): Entry {
    if (!stats.isFile() && !stats.isSymbolicLink()) return byName('skipped', stats);
    const { size, mtimeMs: mtime, ctimeMs: ctime, ino: inode } = stats;
    const { limits, total, unread } = this;
    const held = old?.kind === 'file' ? old : undefined;
    const isUntouched = held?.ctime === ctime && held.mtime === mtime && held.size === size && held.inode === inode;
    const hasOutgrown =
      held && (isUntouched || (held.size ?? 0) <= limits.fileBytes) && size <= limits.fileBytes * OUTGROWN;
    if ((isLeftOut && stats.isFile()) || (size > limits.fileBytes && !hasOutgrown))
      return { ...byName('unheld', stats), size, mtime };

    if (++total.files > limits.files)
      throw new OverCap(`this folder has over ${limits.files} files (checkpoints.max_files)`);
    if ((total.bytes += size) > limits.bytes)
      throw new OverCap('this folder holds more than checkpoints.max_total_size_mb');
    if (isUntouched && !held.isRecent) return held;
    unread.files++;
    unread.bytes += size;
    const mode = stats.isSymbolicLink() ? LINK : stats.mode & 0o777;
    return { ...byName('file', stats), mode, size, mtime, ctime };
  }

  private async store({ path, entries, folders, unchanged }: Draft): Promise<string> {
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
    const hash = unchanged ?? (await writeListing(this.scanner.objects, entries));
    this.listings.set(hash, entries);
    return hash;
  }

  private async read(path: string, entry: Entry): Promise<Entry | undefined> {
    if (performance.now() > this.sliceEnd) await this.yield();
    const { ctime = 0, inode, born, size, mtime } = entry;
    const isRecent = Date.now() < ctime + slackOf(ctime) || undefined;
    const bytes = unlessRefused(() => (entry.mode === LINK ? readlinkSync(onDisk(path), 'buffer') : readPlain(path)));
    if (bytes) return { ...entry, hash: await this.scanner.objects.put(bytes), isRecent };
    if (!unlessRefused(() => lstatSync(onDisk(path)))) return undefined;
    this.unheld.push(path);
    return { kind: 'unheld', hash: '', mode: 0, inode, born, size, mtime };
  }

  private recall(hash: string | undefined): Listing | undefined {
    try {
      return hash ? (this.scanner.listings.get(hash) ?? readListing(this.scanner.objects, hash)) : undefined;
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
