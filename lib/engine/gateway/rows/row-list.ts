import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import { throttle } from '../../../base/throttle.js';
import { WORKTREES_FOLDER } from '../../../protocol/conventions.js';
import type { EventType, SessionEvent } from '../../../protocol/events.js';
import type { Row } from '../../../protocol/rows.js';
import type { RunningWork } from '../../agent/running-work.js';
import type { Services } from '../../agent/services.js';
import type { Session } from '../../agent/session/session.js';
import { changesMoved } from '../../features/worktrees/index.js';
import { FolderWatches } from './folder-watches.js';
import { SessionRows } from './session-rows.js';
import { StoredRows } from './stored-rows.js';
import { ENGINE_LOST } from './wanted.js';
import { Watcher } from './watcher.js';

const PROGRESS_MS = 250;
const RELOAD_MS = 50;
// Git moves a branch in several steps.
const GIT_QUIET_MS = 500;
const STREAMED: EventType[] = ['message.delta', 'reasoning.delta', 'tool.update'];
const PROGRESS: EventType[] = ['tool.start', 'tool.complete', 'session.info', 'notice'];

interface Entry {
  source: SessionRows;
  rows: Row[];
  isStale: boolean;
  /** The record as last stored, in JSON. */
  saved?: string;
}

/** An engine's rows. It tells watchers of each change, and stores the rows that must outlast the engine. */
export class RowList {
  stored: Row[] = [];
  private readonly entries = new Map<string, Entry>();
  private readonly watchers = new Set<Watcher>();
  private readonly store: StoredRows;
  private readonly folders = new FolderWatches();
  private readonly gitTimers = new Map<string, NodeJS.Timeout>();
  private readonly publishing = throttle(() => this.publishSoon(), PROGRESS_MS);
  private readonly reloading = throttle(() => void this.measureStored(), RELOAD_MS);
  private isPublishDue = false;

  constructor(
    private readonly services: Services,
    private readonly work: RunningWork,
  ) {
    this.store = new StoredRows(services.config.home);
    work.on('change', ({ sessionId, workerSessionId }) => [sessionId, workerSessionId].forEach((id) => this.touch(id)));
    changesMoved.on('change', (root) => void this.measure(root));
  }

  get live(): Row[] {
    return [...this.entries.values()].flatMap(({ rows }) => rows);
  }

  add(session: Session): void {
    const source = new SessionRows(session, () => this.touch(session.id));
    const stored = this.store.find({ kind: source.kind, cwd: session.log.header.cwd, session_id: session.id });
    if (stored) source.restore(stored);
    this.entries.set(session.id, { source, rows: [], isStale: true });
    session.feed.onEvent = (event) => this.hear(source, event);
    this.publishSoon();
  }

  /** `wasCutShort` says that it still had work when it was closed. */
  remove(session: Session, wasCutShort: boolean): void {
    const entry = this.entries.get(session.id);
    if (entry?.source.session !== session) return;
    this.entries.delete(session.id);
    const [row] = entry.source.rows();
    // Whoever next shows the row asks git in its place.
    entry.source.isUnmeasured ||= entry.source.isMeasuring;
    if (row) this.save(entry, wasCutShort ? { ...row, wants: ENGINE_LOST } : row, false);
    this.reload();
    this.publish();
  }

  touch(sessionId: string | undefined, isUrgent = true): void {
    const entry = this.entries.get(sessionId ?? '');
    if (!entry) return;
    entry.isStale = true;
    if (isUrgent) this.publishSoon();
    else this.publishing.request();
  }

  /** Returns what ends the watch. The rows as they are at this moment are the caller's to send. */
  watch(stream: Writable, wantsStored: boolean): () => void {
    this.publish();
    if (wantsStored) this.readStored();
    const watcher = new Watcher(stream, this, wantsStored);
    this.watchers.add(watcher);
    this.watchFolders();
    if (wantsStored) this.reloading.request();
    return () => {
      this.watchers.delete(watcher);
      this.watchFolders();
    };
  }

  /** Compares the worktrees of one project, or of all, with their base again. */
  async measure(project?: string, stored = true): Promise<void> {
    const isMeant = (one: { project: string }) => !project || one.project === project;
    const sources = [...this.entries.values()].map(({ source }) => source).filter(isMeant);
    await Promise.all([
      ...sources.filter(({ isWorking }) => !isWorking).map((source) => source.measure()),
      stored && this.measureStored((row) => isMeant(row) && !this.entries.has(row.id)),
    ]);
    this.publish();
  }

  /** Takes note of a failure or a last question. False if there is no such row. */
  dismiss(id: string): boolean {
    const entry = this.entries.get(id);
    entry?.source.dismiss();
    this.touch(id);
    const isKnown = entry !== undefined || this.store.dismiss(id);
    this.reload();
    this.publish();
    return isKnown;
  }

  /** Reads the stored rows again, if anybody follows them. */
  reload(): void {
    if (!this.isStoredWanted) return;
    this.readStored();
    this.publishSoon();
  }

  private get isStoredWanted(): boolean {
    return [...this.watchers].some(({ wantsStored }) => wantsStored);
  }

  private hear(source: SessionRows, event: SessionEvent): void {
    if (STREAMED.includes(event.type)) return;
    source.hear(event);
    this.touch(event.session_id, !PROGRESS.includes(event.type));
  }

  /** Later, so that a row never shows a session in the middle of a step. */
  private publishSoon(): void {
    if (!this.isPublishDue) setImmediate(() => this.publish());
    this.isPublishDue = true;
  }

  private publish(): void {
    this.isPublishDue = false;
    for (const [id, entry] of this.entries) {
      if (!entry.isStale) continue;
      const { source } = entry;
      entry.isStale = false;
      source.workId ??= this.work.list().find(({ workerSessionId }) => workerSessionId === id)?.id;
      entry.rows = source.rows().map((row) => entry.rows.find((old) => isDeepStrictEqual(old, row)) ?? row);
      if (entry.rows[0]) this.save(entry, entry.rows[0], source.isWorking);
    }
    for (const watcher of this.watchers) watcher.update();
    this.watchFolders();
  }

  private save(entry: Entry, row: Row, isAtWork: boolean): void {
    const { isSeen, isUnmeasured, isWorthStoring } = entry.source;
    if (!isWorthStoring) return;
    this.attempt(() => {
      const record = StoredRows.recordOf(row, { isSeen, isUnmeasured, isAtWork });
      // While it works, the record is only there in case the engine dies.
      const saved = JSON.stringify(record?.holder ?? record ?? null);
      if (saved !== entry.saved) this.store.save(row, record);
      entry.saved = saved;
    });
  }

  private readStored(): void {
    this.attempt(() => {
      const rows = this.store.rows();
      if (!isDeepStrictEqual(rows, this.stored)) this.stored = rows;
    });
  }

  private async measureStored(others?: (row: Row) => boolean): Promise<void> {
    this.reload();
    await this.store.measure(others).catch((error: unknown) => this.services.debugLog('Cannot store a row', error));
    this.reload();
  }

  /** A commit or a merge in the user's checkout, or the removal of a worktree, changes what is left to review. */
  private watchFolders(): void {
    const wanted = new Map<string, () => void>();
    if (this.isStoredWanted) wanted.set(this.services.config.home.rows, () => this.reloading.request());
    const shown = [...(this.watchers.size > 0 ? this.live : []), ...(this.isStoredWanted ? this.stored : [])];
    for (const { project } of shown.filter(({ changes }) => changes)) {
      const onChange = () => {
        clearTimeout(this.gitTimers.get(project));
        this.gitTimers.set(project, setTimeout(() => void this.measure(project), GIT_QUIET_MS).unref());
      };
      wanted.set(join(project, '.git', 'logs'), onChange).set(join(project, WORKTREES_FOLDER), onChange);
    }
    this.folders.keepOnly(wanted);
  }

  /** The session itself reports a disk that takes no more. */
  private attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.services.debugLog('Cannot keep the list of sessions', error);
    }
  }
}
