// Writes one checkpoint, while its turn, task or undo goes on.
import { waitAtMost } from '../../../base/waiting.js';
import { toBytes, toText } from '../../process/git.js';
import type { Move } from './compare.js';
import type { FarDisk } from './far-disk.js';
import type { FarState } from './far-snapshots.js';
import { cutShort, type Edit, type Header, Journal, type Span, type Step } from './journal.js';
import { isOlderThan, OverCap } from './scan.js';
import type { CheckpointStore } from './store.js';
import { identityOf } from './tree.js';

const BASE_PATIENCE_MS = 250;

export interface Content {
  mode: number;
  bytes: Buffer;
}

export interface Replacement {
  path: string;
  from?: Content;
  to?: Content;
  movedFrom?: string;
  /** Its paths are the workspace's, which may be a far side's. Otherwise they are this machine's. */
  isInWorkspace?: boolean;
  /** The file is a list of entries with this between them, and is merged entry by entry. */
  separator?: string;
}

export class Recorder {
  private count = 0;
  private lastTime = 0;
  private hasBase = false;
  private commands = 0;
  private processes = 0;
  /** Commands side by side share one, which is cut whenever one of them starts or ends. */
  private span: Span | undefined;
  /** In its place on a far side. `gap` stands in the journal until the changes do. */
  private farSpan: { at: number; state: FarState; gap: Step | undefined } | undefined;
  /** Scans take turns. It never rejects. */
  private scans: Promise<unknown> = Promise.resolve();
  /** The last of them that a command needs. */
  private needed: Promise<unknown> = Promise.resolve();
  private isEnded = false;
  /** To find it out again would cost each command as much. */
  private overCap: OverCap | undefined;
  /** What its own commands made, and no checkpoint holds. There is no earlier state of it to lose. */
  private readonly made = new Set<string | undefined>();

  private constructor(
    private readonly store: CheckpointStore,
    private readonly journal: Journal,
    private readonly lifetime: AbortSignal,
    private readonly id: string,
  ) {}

  static async begin(store: CheckpointStore, header: Omit<Header, 'at'>, lifetime: AbortSignal): Promise<Recorder> {
    await store.create();
    return new Recorder(
      store,
      Journal.create(store.journalOf(header.id), { ...header, at: Date.now() }),
      lifetime,
      header.id,
    );
  }

  /** For going back to an exact state. Edits do not wait for it, and can be taken back without it. */
  takeBase(): void {
    if (!this.hasBase && !this.store.unmounted)
      this.inTurn(async () => this.hasBase || this.cut(() => {})).catch(() => {});
  }

  /** As `keep`, for paths that are text. */
  keepFiles(replacements: Replacement[]): Promise<(wasWritten: boolean) => void> {
    const asBytes = ({ path, movedFrom, isInWorkspace, ...sides }: Replacement) => {
      const name = (given: string) => toBytes(isInWorkspace ? this.store.pathFor(given) : given);
      return { ...sides, path: name(path), movedFrom: movedFrom && name(movedFrom) };
    };
    return this.keep(replacements.map(asBytes));
  }

  /** Call before the files are written, and the result after. */
  async keep(replacements: Replacement[]): Promise<(wasWritten: boolean) => void> {
    const { store, journal } = this;
    const put = async (content?: Content) =>
      content && { mode: content.mode, hash: await store.objects.put(content.bytes) };
    const edits: Edit[] = [];
    // A far snapshot does not say whether it saw an edit that was made while it was taken.
    if (store.unmounted) await this.scans;
    await store.adding(this.lifetime, async () => {
      for (const { from, to, ...paths } of replacements)
        edits.push({ kind: 'edit', ...paths, from: await put(from), to: await put(to), ...this.next() });
      journal.write(...edits);
    });
    return (wasWritten) =>
      this.note(
        ...edits.map((edit): Step =>
          wasWritten ? { ...edit, end: this.now() } : { kind: 'void', n: edit.n, at: edit.at },
        ),
      );
  }

  noteMove({ from, to, inode }: Move): void {
    this.journal.write({ kind: 'move', from, to, inode, ...this.next(), end: this.now() });
  }

  noteGap(names?: string[]): void {
    this.note({ kind: 'gap', ...this.next(), names });
  }

  /** Resolves with what no checkpoint holds. If `signal` aborts, the scan goes on, to make the next one cheap. */
  enter(signal: AbortSignal): Promise<string[]> {
    return this.inTurn(async () => {
      let hasEntered = false;
      const unheld = await this.cut(() => {
        hasEntered = !signal.aborted;
        if (hasEntered) this.commands++;
      }).catch((error: unknown) => {
        if (hasEntered) this.commands--;
        throw error;
      });
      return unheld;
    });
  }

  /** With `outlasting`, the command goes on in the background until then. */
  leave(outlasting?: Promise<unknown>): Promise<unknown> {
    const ranTo = Date.now();
    if (outlasting) {
      this.processes++;
      void outlasting.then(() => this.inTurn(() => this.finish(() => this.processes--, Date.now())).catch(() => {}));
    }
    const left = this.inTurn(() => this.finish(() => this.commands--, ranTo));
    this.needed = left.catch(() => {});
    return left;
  }

  /** Resolves once all is on record, but for processes in the background and a base that takes long. */
  async end(): Promise<void> {
    await waitAtMost(
      BASE_PATIENCE_MS,
      this.inTurn(async () => (this.isEnded = true)),
    );
    await this.needed;
  }

  private async finish(count: () => void, ranTo: number): Promise<void> {
    count();
    if (this.span) this.span.ranTo = ranTo;
    await this.cut(() => {}).catch((error: unknown) => {
      if (this.span) this.note((this.span = cutShort(this.span)));
      throw error;
    });
  }

  /** Ends the span, and starts another if anything runs after `onScanned`. */
  private cut(onScanned: () => void): Promise<string[]> {
    const { store, journal, lifetime } = this;
    return store.adding(lifetime, async () => {
      if (this.overCap) throw this.overCap;
      if (store.unmounted) return this.cutFar(store.unmounted, onScanned);
      const at = this.now();
      const { tree, unheld, stamp } = await store.snapshot(lifetime).catch((error: unknown) => {
        if (error instanceof OverCap) this.overCap = error;
        throw error;
      });
      const end = this.now();
      const guarded = this.withoutOwn(unheld, tree);
      onScanned();
      const steps: Step[] = this.span ? [store.ended(this.span, tree, end)] : [];
      if (!this.hasBase) steps.push({ kind: 'base', ...this.next(), tree });
      const isLoose = this.commands === 0 || undefined;
      const next: Span = { kind: 'span', n: this.count++, at, ranFrom: end, stampedFrom: stamp, before: tree, isLoose };
      const span = this.commands + this.processes > 0 ? next : undefined;
      journal.write(...steps, ...(span ? [span] : []));
      this.hasBase = true;
      this.span = span;
      return guarded;
    });
  }

  private async cutFar(disk: FarDisk, onScanned: () => void): Promise<string[]> {
    const { store, farSpan: span, lifetime: signal, id: name } = this;
    const { snapshotFar } = await import('./far-snapshots.js');
    const { root, limits, objects } = store;
    const at = this.now();
    this.farSpan = undefined;
    const request = { root, name, before: span?.state, limits, objects, signal };
    const { state, changes, missed } = await snapshotFar(disk, request).catch((error: unknown) => {
      if (error instanceof OverCap) this.overCap = error;
      if (span?.gap) this.note({ ...span.gap, end: this.now() });
      throw error;
    });
    const end = this.now();
    onScanned();
    const steps = changes.map(({ isArrival, ...change }): Step => {
      const observed = !span?.gap ? 'loose' : isArrival ? 'arrival' : 'command';
      return { kind: 'edit', ...change, observed, n: this.count++, at: span?.at ?? at, end };
    });
    if (span?.gap)
      steps.push(
        missed.length > 0
          ? { ...span.gap, kind: 'gap', end, names: missed.map(toText) }
          : { ...span.gap, kind: 'void' },
      );
    const gap: Step | undefined = this.commands > 0 ? { kind: 'gap', n: this.count++, at } : undefined;
    this.journal.write(...steps, ...(gap ? [gap] : []));
    if (this.commands + this.processes > 0) this.farSpan = { at, state, gap };
    return [];
  }

  private withoutOwn(unheld: string[], tree: string): string[] {
    const { span, store, made } = this;
    if (unheld.length === 0) return unheld;
    const [before, after] = [span && !span.isLoose ? store.tree(span.before) : undefined, store.tree(tree)];
    return unheld.filter((path) => {
      const entry = after.at(path);
      if (entry?.kind !== 'unheld' || !entry.born || entry.size === undefined) return true;
      const isNew = span && before && !before.at(path) && !isOlderThan(span, entry.born);
      if (isNew || (before && made.has(identityOf(before.at(path) ?? {})))) made.add(identityOf(entry));
      made.delete(undefined);
      return !made.has(identityOf(entry));
    });
  }

  private inTurn<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
    const outcome = this.scans.then(work).finally(() => {
      if (this.isEnded && this.commands + this.processes === 0) this.journal.close();
    });
    this.scans = outcome.catch(() => {});
    return outcome;
  }

  /** For what may be lost without harm. */
  private note(...steps: Step[]): void {
    try {
      this.journal.write(...steps);
    } catch {
      // The disk is full, or the turn is over.
    }
  }

  private next() {
    return { n: this.count++, at: this.now() };
  }

  /** Steps keep their order even if the clock is put back. */
  private now(): number {
    return (this.lastTime = Math.max(Date.now(), this.lastTime + 0.001));
  }
}
