// The checkpoints of one workspace, shared by every engine that works in it. docs/undo.md describes the format.
import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, existsSync, openSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../../base/atomic-write.js';
import { makePrivateFolder } from '../../../base/folders.js';
import { LockHeld, whenFree, withLock } from '../../../base/lock.js';
import { tryLock } from '../../../base/native-files.js';
import { isWithin } from '../../../base/paths.js';
import type { Home } from '../../../config/home.js';
import type { Settings } from '../../../config/settings.js';
import { toBytes } from '../../process/git.js';
import { JsonFile } from '../json-file.js';
import { compare } from './compare.js';
import { FAR_ROOTS, type FarDisk } from './far-disk.js';
import { type Checkpoint, cutShort, Journal, readJournal, type Span, spansOf, type Step } from './journal.js';
import { Objects } from './objects.js';
import type { Limits, State } from './scan.js';
import { Scanner } from './scanner.js';
import { Hash, Tree } from './tree.js';

const MB = 1024 * 1024;
const MARK_FILE = 'checkpoints.json';
const FORMAT = {
  version: 2,
  // Only version 1 has its checkpoints here.
  schema: z.object({ workspace: z.string(), checkpoints: z.array(z.unknown()).optional() }),
  empty: () => ({ workspace: '' }),
};

/** By the folder of their store. */
const scanners = new Map<string, WeakRef<Scanner>>();

export class CheckpointStore {
  /** As bytes. */
  readonly root: string;
  readonly objects: Objects;
  /** The host or container that the session works in. */
  far: FarDisk | undefined;
  private readonly mark: JsonFile<z.infer<typeof FORMAT.schema>>;
  private journals = new Map<string, { size: number; checkpoint: Checkpoint | undefined }>();
  private readonly scanner: Scanner;

  private constructor(
    readonly home: Home,
    readonly workspace: string,
    readonly folder: string,
    readonly settings: () => Settings,
  ) {
    this.root = toBytes(workspace);
    const own = [home.root, home.own].map((path) => toBytes(orElse(() => realpathSync(path), path)));
    this.scanner = scanners.get(folder)?.deref() ?? new Scanner(new Objects(join(folder, 'objects')), this.root, own);
    scanners.set(folder, new WeakRef(this.scanner));
    this.objects = this.scanner.objects;
    // Nothing is in it that cannot be written again.
    this.mark = new JsonFile(join(folder, MARK_FILE), FORMAT, () => {});
  }

  /** `workspace` has its links resolved. Nothing is made until something is recorded. */
  static async open(home: Home, workspace: string, settings: () => Settings): Promise<CheckpointStore> {
    const folder = join(home.checkpoints, createHash('sha1').update(workspace).digest('hex').slice(0, 16));
    const store = new CheckpointStore(home, workspace, folder, settings);
    await store.migrate();
    return store;
  }

  /** Set if the workspace itself cannot be scanned from here. */
  get unmounted(): FarDisk | undefined {
    return isWithin(FAR_ROOTS, this.workspace) ? this.far : undefined;
  }

  get maxFileBytes(): number {
    return this.settings()['checkpoints.max_file_size_mb'] * MB;
  }

  get maxTotalBytes(): number {
    return this.settings()['checkpoints.max_total_size_mb'] * MB;
  }

  /** The last state that anybody took. */
  get latest(): string | undefined {
    return Hash.safeParse(orElse(() => readFileSync(join(this.folder, 'latest'), 'utf8'), '')).data;
  }

  /** Each writer adds a line with the bytes that it stored. */
  get usageFile(): string {
    return join(this.folder, 'usage');
  }

  /** What checkpoints call a path that the session's tools use. */
  pathFor(path: string): string {
    const { far, workspace } = this;
    if (!far) return path;
    const local = far.localPathOf(path);
    return local && isWithin(workspace, local) ? local : far.root + path;
  }

  journalOf(id: string): string {
    return join(this.folder, 'turns', `${id}.jsonl`);
  }

  tree(hash: string): Tree {
    return new Tree(this.objects, this.root, hash);
  }

  /** Newest first. */
  list(): Checkpoint[] {
    const folder = join(this.folder, 'turns');
    const read = (name: string) => {
      const { size } = statSync(join(folder, name));
      const known = this.journals.get(name);
      return known?.size === size ? known : { size, checkpoint: readJournal(join(folder, name)) };
    };
    const names = orElse(() => readdirSync(folder), []);
    this.journals = new Map(names.map((name) => [name, orElse(() => read(name), { size: -1, checkpoint: undefined })]));
    return [...this.journals.values()].flatMap(({ checkpoint }) => checkpoint ?? []).sort((a, b) => b.at - a.at);
  }

  /** Whether its writer lives, and has not finished. */
  isGoingOn({ id }: Checkpoint): boolean {
    const journal = Journal.takeOver(this.journalOf(id));
    journal?.close();
    return !journal;
  }

  /** The stores of all workspaces. */
  neighbours(): { folder: string; workspace: () => string | undefined }[] {
    const entries = orElse(() => readdirSync(this.home.checkpoints, { withFileTypes: true }), []);
    return entries
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(this.home.checkpoints, name))
      .map((folder) => ({
        folder,
        workspace: () =>
          orElse(() => new JsonFile(join(folder, MARK_FILE), FORMAT, () => {}).read().workspace, undefined),
      }));
  }

  async create(): Promise<void> {
    makePrivateFolder(join(this.folder, 'turns'));
    const now = new Date();
    utimesSync(this.folder, now, now);
    if (this.mark.read().workspace) return;
    const mark = { version: FORMAT.version, workspace: this.workspace };
    await writeAtomically(join(this.folder, MARK_FILE), `${JSON.stringify(mark)}\n`, 0o600);
  }

  /** For work that stores contents and then refers to them. Writers never wait for each other, only for a sweep. */
  async adding<Outcome>(signal: AbortSignal, work: () => Promise<Outcome>): Promise<Outcome> {
    const release = await whenFree(() => this.lock('shared'), { signal });
    try {
      return await work();
    } finally {
      // It only says when a sweep is due.
      orElse(() => appendFileSync(this.usageFile, `${this.objects.addedBytes}\n`), undefined);
      this.objects.addedBytes = 0;
      release();
    }
  }

  /** Returns the release, or throws `LockHeld`. */
  lock(kind: 'shared' | 'exclusive'): () => void {
    const descriptor = openSync(join(this.folder, 'guard'), 'a+');
    if (tryLock(descriptor, kind) !== 'busy') return () => closeSync(descriptor);
    closeSync(descriptor);
    throw new LockHeld(undefined, 'the store of checkpoints');
  }

  /** Call within `adding`. `stamp` is that of a file written at its end. */
  snapshot(signal: AbortSignal): Promise<State & { stamp: number }> {
    return this.scanner.inTurn(() => this.scan(signal));
  }

  /** What no checkpoint would hold. Rejects if there would be none. */
  foresee(signal: AbortSignal): Promise<string[]> {
    return this.scanner.foresee(this.limits, signal);
  }

  /** The span as it is recorded once it is over. */
  ended(span: Span, after: string, end: number): Step {
    const { moves, changes, unseen } = compare(this.tree(span.before), this.tree(after));
    const isEmpty = moves.length + changes.length + unseen.length === 0;
    return isEmpty ? { kind: 'void', n: span.n, at: span.at } : { ...span, after, end };
  }

  get limits(): Limits {
    return { files: this.settings()['checkpoints.max_files'], bytes: this.maxTotalBytes, fileBytes: this.maxFileBytes };
  }

  /** It also ends the spans of engines that died, before more can pass for theirs. */
  private async scan(signal: AbortSignal) {
    const lost = this.list().filter((each) => spansOf(each).some(({ after }) => !after) && !this.isGoingOn(each));
    const { tree, unheld } = await this.scanner.scan(this.latest, this.limits, signal);
    const path = join(this.folder, 'latest');
    // Every hash is as long as the last, so a reader never finds the file empty.
    writeFileSync(path, tree, { flag: existsSync(path) ? 'r+' : 'w' });
    for (const { id } of lost) this.endLost(id, tree, Date.now());
    return { tree, unheld, stamp: statSync(path).mtimeMs };
  }

  private endLost(id: string, after: string, end: number): void {
    const journal = Journal.takeOver(this.journalOf(id));
    try {
      const checkpoint = journal && this.list().find((each) => each.id === id);
      for (const span of checkpoint ? spansOf(checkpoint) : [])
        if (!span.after) journal?.write(this.ended(cutShort(span), after, end));
    } finally {
      journal?.close();
    }
  }

  /** Under the lock that version 0.1 takes. */
  async migrate(): Promise<void> {
    if (!this.mark.read().checkpoints) return;
    const { fromVersion1 } = await import('./version-1.js');
    const convert = async () => {
      const { checkpoints } = this.mark.read();
      if (checkpoints) await fromVersion1(this, checkpoints, () => this.mark.update((mark) => delete mark.checkpoints));
    };
    await withLock(`${this.folder}.lock`, convert);
  }
}

/** For files that another engine may be removing. */
function orElse<Value>(look: () => Value, otherwise: Value): Value {
  try {
    return look();
  } catch {
    return otherwise;
  }
}
