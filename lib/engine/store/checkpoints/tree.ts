// A state of the workspace: a listing for each folder, stored by its hash, so that two states share what is unchanged.
import type { Stats } from 'node:fs';
import * as z from 'zod';
import type { Objects } from './objects.js';
import { childOf } from './paths.js';

/** The mode that stands for a symbolic link; any other is a file's permissions. */
export const LINK = 0o120000;

export const Hash = z.string().regex(/^[0-9a-f]{40}$/);
/** A file's content, or a link's target. */
export const Version = z.object({ mode: z.number(), hash: Hash });
export type Version = z.infer<typeof Version>;

export const isSame = (a: Version | undefined, b: Version | undefined) => a?.mode === b?.mode && a?.hash === b?.hash;

/** What stays the same when a file or folder is renamed. Version 1 kept neither. */
export interface Identity {
  inode?: number;
  born?: number;
}

export interface Entry extends Identity {
  /** Of the last two only the name is kept. `skipped` is nobody's work, or git's; `unheld` may be. */
  kind: 'file' | 'folder' | 'skipped' | 'unheld';
  /** Empty if only the name is kept. */
  hash: string;
  mode: number;
  size?: number;
  mtime?: number;
  ctime?: number;
  /** Read so soon after a change that a further one might leave the same time stamps. */
  isRecent?: boolean;
  isBinary?: boolean;
}

export type Listing = ReadonlyMap<string, Entry>;

export const isHeld = ({ kind }: Entry) => kind === 'file' || kind === 'folder';
export const isUntouched = ({ ctime, mtime, size, inode }: Entry, now: Stats) =>
  ctime === now.ctimeMs && mtime === now.mtimeMs && size === now.size && inode === now.ino;
export const identityOf = ({ inode, born }: Identity) => (inode ? `${inode}@${born}` : undefined);

export function readListing(objects: Objects, hash: string): Listing {
  return new Map(JSON.parse(objects.get(hash).toString()) as [string, Entry][]);
}

export function writeListing(objects: Objects, listing: Listing): Promise<string> {
  return objects.put(Buffer.from(JSON.stringify([...listing])));
}

/** One state, for looking things up. */
export class Tree {
  private readonly listings = new Map<string, Listing>();

  constructor(
    private readonly objects: Objects,
    readonly workspace: string,
    private readonly hash: string,
  ) {}

  get root(): Entry {
    return { kind: 'folder', hash: this.hash, mode: 0 };
  }

  list(folder: Entry | undefined): Listing {
    if (folder?.kind !== 'folder') return new Map();
    const listing = this.listings.get(folder.hash) ?? readListing(this.objects, folder.hash);
    this.listings.set(folder.hash, listing);
    return listing;
  }

  /** For a path in the workspace. Below a folder of which only the name is kept, it is that folder. */
  at(path: string): Entry | undefined {
    let entry: Entry | undefined = this.root;
    for (const name of path.slice(this.workspace.length).split('/').filter(Boolean)) {
      if (entry && isHeld(entry)) entry = this.list(entry).get(name);
    }
    return entry;
  }

  /** The entry and all below it, parents first. */
  *walk(path = this.workspace, entry = this.root): Generator<[string, Entry]> {
    yield [path, entry];
    for (const [name, child] of this.list(entry)) yield* this.walk(childOf(path, name), child);
  }
}
