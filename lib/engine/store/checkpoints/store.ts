// The checkpoints of one workspace, shared by every engine that works in it. docs/undo.md describes the format.
import { mkdirSync, realpathSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { withTimeLimit } from '../../../base/waiting.js';
import type { Home } from '../../../config/home.js';
import { withLock } from '../../../base/lock.js';
import type { Settings } from '../../../config/settings.js';
import { JsonFile } from '../json-file.js';
import { OutOfReach, toText } from '../../process/git.js';
import { isAmong, pathWithin } from './paths.js';
import { takeSnapshot } from './scan.js';
import { sha1, Shadow, Snapshot } from './shadow.js';

const MB = 1024 * 1024;
const DAY_MS = 24 * 60 * 60 * 1000;
const PATIENCE_MS = 30_000;
// These cost no space, and let /undo tell a turn that changed nothing from one whose checkpoint is gone.
const MAX_UNCHANGED = 200;
const LIST_FILE = 'checkpoints.json';

const Checkpoint = z.object({
  id: z.string(),
  at: z.number(),
  session: z.string(),
  label: z.string(),
  before: Snapshot,
  /** Missing while the turn runs, and after a crash. */
  after: Snapshot.optional(),
  /** `after` was taken some time after the turn, so it may hold edits by hand. */
  late: z.boolean().optional(),
  /** Files that were written and are not covered. */
  missed: z.array(z.string()).default([]),
});
export type Checkpoint = z.infer<typeof Checkpoint>;

const FORMAT = {
  version: 1,
  schema: z.object({ workspace: z.string(), checkpoints: z.array(Checkpoint) }),
  empty: () => ({ workspace: '', checkpoints: [] }),
};

export const mayHaveChanges = ({ before, after }: Checkpoint) =>
  before.tree !== after?.tree || before.details !== after.details;

export class CheckpointStore {
  readonly workspace: string;
  private readonly folder: string;
  private readonly file: JsonFile<z.infer<typeof FORMAT.schema>>;

  constructor(
    private readonly home: Home,
    workspace: string,
    private readonly settings: Settings,
    warn: (message: string) => void,
  ) {
    this.workspace = realpathSync(workspace);
    this.folder = join(home.checkpoints, sha1(this.workspace).slice(0, 16));
    this.file = new JsonFile(join(this.folder, LIST_FILE), FORMAT, warn);
  }

  get maxFileBytes(): number {
    return this.settings['checkpoints.max_file_size_mb'] * MB;
  }

  /** Newest first. */
  list(): Checkpoint[] {
    return this.file.read().checkpoints.toReversed();
  }

  /** Runs work with the store to itself, for a bounded time. What it reads cannot be pruned meanwhile. */
  async use<Outcome>(signal: AbortSignal, work: (shadow: Shadow) => Promise<Outcome>): Promise<Outcome> {
    // A store of a newer version is refused before anything in it is touched.
    this.file.read();
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return withLock(`${this.folder}.lock`, async () => {
      signal.throwIfAborted();
      const tooSlow = new OutOfReach(`it takes over ${PATIENCE_MS / 1000} seconds`);
      return withTimeLimit(PATIENCE_MS, signal, (limit) => work(new Shadow(this.folder, limit)), tooSlow);
    });
  }

  /** Lasts only as long as `use`, unless it becomes part of a checkpoint. */
  snapshot(shadow: Shadow, force: string[] = []): Promise<Snapshot> {
    return takeSnapshot(shadow, {
      workspace: this.workspace,
      private: [this.home.root, this.home.own].map((path) => realpathSync(path)),
      maxFiles: this.settings['checkpoints.max_files'],
      maxFileBytes: this.maxFileBytes,
      maxTotalBytes: this.settings['checkpoints.max_total_size_mb'] * MB,
      force,
    });
  }

  begin(start: Pick<Checkpoint, 'id' | 'session' | 'label'>, signal: AbortSignal, force?: string[]): Promise<void> {
    return this.use(signal, async (shadow) => {
      const before = await this.snapshot(shadow, force);
      await this.file.update((content) => {
        content.workspace = this.workspace;
        for (const open of content.checkpoints.filter(({ session, after }) => session === start.session && !after)) {
          Object.assign(open, { after: before, late: true });
        }
        content.checkpoints.push({ ...start, at: Date.now(), before, missed: [] });
      });
    });
  }

  /** Returns those of the `written` files (absolute paths) that the checkpoint does not cover. */
  finish(id: string, signal: AbortSignal, ending: { written?: string[]; force?: string[]; late?: boolean } = {}) {
    return this.use(signal, async (shadow): Promise<string[]> => {
      const open = this.list().find((checkpoint) => checkpoint.id === id && !checkpoint.after);
      if (!open) return [];
      const after = await this.snapshot(shadow, ending.force);
      const sides = await Promise.all([shadow.details(open.before), shadow.details(after)]);
      const uncovered = new Set(sides.flatMap((details) => details.uncovered));
      const missed = (ending.written ?? []).flatMap((absolute) => {
        const path = pathWithin(this.workspace, absolute);
        if (path === undefined) return [absolute];
        return isAmong(path, uncovered) || path.split('/').includes('.git') ? [toText(path)] : [];
      });
      await this.file.update(({ checkpoints }) => {
        Object.assign(checkpoints.find((entry) => entry.id === id) ?? {}, { after, missed, late: ending.late });
      });
      return missed;
    });
  }

  /** Applies the caps on count, age and size. The newest checkpoint outlasts the cap on size. */
  async prune(signal: AbortSignal): Promise<void> {
    const stores = await this.stores();
    const oldest = this.lastSureUse(stores) - this.settings['checkpoints.retention_days'] * DAY_MS;
    await this.use(signal, async (shadow) => {
      const all = this.list();
      const fresh = all.filter(({ at }) => at >= oldest);
      const changed = fresh.filter((checkpoint) => checkpoint.after && mayHaveChanges(checkpoint));
      const unchanged = fresh.filter((checkpoint) => !mayHaveChanges(checkpoint)).slice(0, MAX_UNCHANGED);
      const open = fresh.filter(({ after }) => !after);
      const kept = changed.slice(0, this.settings['checkpoints.max_snapshots']);
      const keep = async () => {
        const needed = [...kept, ...open];
        const ids = new Set([...needed, ...unchanged].map(({ id }) => id));
        await this.file.update(
          (content) => (content.checkpoints = content.checkpoints.filter(({ id }) => ids.has(id))),
        );
        await shadow.keepOnly(needed.flatMap(({ before, after }) => (after ? [before, after] : [before])));
      };
      if (kept.length + open.length + unchanged.length < all.length) await keep();
      const maxBytes = this.settings['checkpoints.max_total_size_mb'] * MB;
      while (kept.length > 1 && (await shadow.sizeInBytes()) > maxBytes) {
        kept.pop();
        await keep();
      }
    });
    await removeAbandoned(stores, oldest);
  }

  /** Those of all workspaces. */
  private async stores(): Promise<StoreUse[]> {
    const entries = await readdir(this.home.checkpoints, { withFileTypes: true }).catch(() => []);
    const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(this.home.checkpoints, name));
    return Promise.all(folders.map(async (folder) => ({ folder, at: await lastUseOf(folder) })));
  }

  /** Ages count up to this time. A clock that has leapt ahead gets a day to be put right before it is believed. */
  private lastSureUse(stores: StoreUse[]): number {
    const yesterday = Date.now() - DAY_MS;
    return [...this.list(), ...stores].reduce((last, { at }) => (at <= yesterday ? Math.max(last, at) : last), 0);
  }
}

interface StoreUse {
  folder: string;
  at: number;
}

/** A store that has gone is never old. */
async function lastUseOf(folder: string): Promise<number> {
  return (await stat(folder).catch(() => undefined))?.mtimeMs ?? Infinity;
}

/** Nothing else would ever clear the store of a workspace that is no longer used. */
async function removeAbandoned(stores: StoreUse[], oldest: number): Promise<void> {
  for (const { folder } of stores.filter(({ at }) => at < oldest)) {
    await withLock(`${folder}.lock`, async () => {
      if ((await lastUseOf(folder)) < oldest) await rm(folder, { recursive: true });
    });
  }
}
