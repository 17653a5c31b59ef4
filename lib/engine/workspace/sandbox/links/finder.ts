// Finds the workspace's files that also have a name where a command may not write. Each folder is looked through once
// for each change to it, and a `node_modules` once for each install.
import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import * as z from 'zod';
import { digest } from '../../../../base/digest.js';
import { isWithin } from '../../../../base/paths.js';
import { stampOf } from '../../../../base/stamp.js';
import type { Home } from '../../../../config/home.js';
import { JsonFile } from '../../../store/json-file.js';
import { childOf } from '../folders.js';
import type { Listing } from '../survey.js';

const SLICE_MS = 10;
const MOST_KEPT = { installs: 1000, files: 100 };
/** What package managers write at each install. Other names with a dot are the caches of tools. */
const OF_AN_INSTALL = /^(@|\.(pnpm|bun|deno|store|modules\.yaml|package-lock\.json|yarn-(state\.yml|integrity))$)/;
const MARKS_AN_ENVIRONMENT = /^(pyvenv\.cfg|conda-meta)$/;

const Linked = z.object({ path: z.string(), inode: z.string(), names: z.number() });
type Linked = z.infer<typeof Linked>;

const Kept = z.object({ installs: z.record(z.string(), z.object({ state: z.string(), linked: z.array(Linked) })) });

interface Finding {
  linked: Linked[];
  /** The search that found it. */
  search: number;
}

interface Folder extends Finding {
  modules: string | undefined;
  isEnvironment: boolean;
  /** A file with one name. If it gains another, the whole tree may have, as by `cp -al`, which changes no folder. */
  witness: string | undefined;
}

interface Install extends Finding {
  state: string;
  markers: string[];
  stamps: string;
}

export class LinkFinder {
  /** The folders of packages, as of the last search. */
  installed: string[] = [];
  private readonly folders = new WeakMap<Listing, Folder>();
  private readonly installs = new Map<string, Install>();
  private readonly store: JsonFile<z.infer<typeof Kept>>;
  private kept: z.infer<typeof Kept>['installs'] | undefined;
  private unsaved: z.infer<typeof Kept>['installs'] = {};
  private confirmed = new Set<string>();
  private witnesses: string[] = [];
  private search = 0;
  private validFrom = 0;
  private sliceEnd = 0;

  constructor(home: Home) {
    this.store = new JsonFile(home.installs, { version: 1, schema: Kept, empty: () => ({ installs: {} }) }, () => {});
  }

  /** `listings` begin with the workspace's own. A name within `closed` counts as lying outside. */
  async find(listings: Listing[], closed: string[], signal: AbortSignal): Promise<Linked[]> {
    const isOpen = (path: string) => !closed.some((each) => isWithin(each, path));
    this.search++;
    if (this.witnesses.some((path) => linkedAt(path).length > 0)) this.forget();
    let shared = await this.sharedIn(listings, isOpen, signal);
    // Its other name may lie in a folder that has not changed.
    if (shared.some(({ inode }) => !this.confirmed.has(inode))) {
      this.validFrom = this.search;
      shared = await this.sharedIn(listings, isOpen, signal);
    }
    this.confirmed = new Set(shared.map(({ inode }) => inode));
    await this.save();
    return shared.filter(({ path }) => isOpen(path));
  }

  forget(): void {
    this.validFrom = ++this.search;
  }

  private async sharedIn(
    listings: Listing[],
    isOpen: (path: string) => boolean,
    signal: AbortSignal,
  ): Promise<Linked[]> {
    const found: Linked[][] = [];
    const [installed, witnesses]: [string[], string[]] = [[], []];
    this.sliceEnd = performance.now() + SLICE_MS;
    for (const listing of listings) {
      let folder = this.folders.get(listing);
      if (!folder || folder.search < this.validFrom) {
        if (!isOpen(listing.folder)) continue;
        await this.pause(signal);
        this.folders.set(listing, (folder = this.lookAt(listing.folder)));
      }
      const { linked, modules, isEnvironment, witness } = folder;
      if (linked.length > 0) found.push(linked);
      if (witness && (isEnvironment || listing === listings[0])) witnesses.push(witness);
      if (isEnvironment && listing !== listings[0]) installed.push(listing.folder);
      if (!modules || !isOpen(modules)) continue;
      installed.push(modules);
      found.push(await this.linkedIn(modules, signal));
    }
    Object.assign(this, { installed, witnesses });
    const all = found.flat();
    const counts = new Map<string, number>();
    for (const { path, inode } of all) if (isOpen(path)) counts.set(inode, (counts.get(inode) ?? 0) + 1);
    const lacksNames = ({ inode, names }: Linked) => names > (counts.get(inode) ?? 0);
    const shared = [];
    for (const file of all.filter(lacksNames)) {
      await this.pause(signal);
      // The other name may have gone since.
      shared.push(...linkedAt(file.path).filter(lacksNames));
    }
    return shared;
  }

  private lookAt(folder: string): Folder {
    const entries = list(folder);
    const files = entries.flatMap((entry) => (entry.isFile() ? childOf(folder, entry.name) : []));
    const linked = files.flatMap(linkedAt);
    const hasModules = entries.some((entry) => entry.name === 'node_modules' && entry.isDirectory());
    const linkedPaths = new Set(linked.map(({ path }) => path));
    return {
      linked,
      search: this.search,
      modules: hasModules ? childOf(folder, 'node_modules') : undefined,
      isEnvironment: entries.some(({ name }) => MARKS_AN_ENVIRONMENT.test(name)),
      witness: files.find((path) => !linkedPaths.has(path)),
    };
  }

  private async linkedIn(modules: string, signal: AbortSignal): Promise<Linked[]> {
    const known = this.installs.get(modules);
    const isValid = known !== undefined && known.search >= this.validFrom;
    if (isValid && stampsOf(known.markers) === known.stamps) return known.linked;

    const names = list(modules).map(({ name }) => name);
    const pathsOf = (test: (name: string) => boolean) => names.filter(test).map((name) => childOf(modules, name));
    const markers = [modules, ...pathsOf((name) => OF_AN_INSTALL.test(name))];
    const stamps = stampsOf(markers);
    const state = digest(stampsOf(pathsOf((name) => !name.startsWith('.') || OF_AN_INSTALL.test(name))), 16);
    const last = isValid ? known : this.validFrom === 0 && this.recall(modules);
    const finding = last && last.state === state ? { search: 0, ...last } : await this.sweep(modules, signal);
    this.installs.set(modules, { ...finding, state, markers, stamps });
    const { linked, search } = finding;
    if (search === this.search && linked.length <= MOST_KEPT.files) this.unsaved[modules] = { state, linked };
    return linked;
  }

  private async sweep(top: string, signal: AbortSignal): Promise<Finding> {
    const linked: Linked[] = [];
    const queue = [top];
    for (const folder of queue) {
      await this.pause(signal);
      for (const entry of list(folder)) {
        if (entry.isDirectory()) queue.push(childOf(folder, entry.name));
        else if (entry.isFile()) linked.push(...linkedAt(childOf(folder, entry.name)));
      }
    }
    return { linked, search: this.search };
  }

  /** The store only spares the next engine a search, so it may fail. */
  private recall(modules: string) {
    try {
      return (this.kept ??= this.store.read().installs)[modules];
    } catch {
      return undefined;
    }
  }

  private async save(): Promise<void> {
    const fresh = Object.entries(this.unsaved);
    if (fresh.length === 0) return;
    this.unsaved = {};
    const add = (content: z.infer<typeof Kept>) => {
      content.installs = Object.fromEntries([...Object.entries(content.installs), ...fresh].slice(-MOST_KEPT.installs));
    };
    await this.store.update(add).catch(() => {});
  }

  private async pause(signal: AbortSignal): Promise<void> {
    if (performance.now() < this.sliceEnd) return;
    await breathe(undefined, { signal });
    this.sliceEnd = performance.now() + SLICE_MS;
  }
}

/** Unlike any other while one of them cannot be relied on. */
const stampsOf = (paths: string[]) => paths.map((path) => stampOf(path) ?? Math.random()).join();

function linkedAt(path: string): Linked[] {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.nlink > 1 ? [{ path, inode: `${stats.dev}:${stats.ino}`, names: stats.nlink }] : [];
  } catch {
    return [];
  }
}

function list(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
