import { RequestError } from '../protocol/errors.js';
import type { SessionEvent } from '../protocol/events.js';
import type { Method, Params, Result } from '../protocol/methods.js';
import type { Row, RowState } from '../protocol/rows.js';
import { EngineFinder, folderOfEngines } from './engine-finder.js';
import { RowFeed } from './row-feed.js';
import type { EngineHandle, EngineSource, LinkEvent, SessionLink } from './session-link.js';
import { connectTo } from './sockets.js';

// An engine that is stopped or hangs must not hold up the others' rows.
const ANSWER_PATIENCE_MS = 3000;
const MAX_RESTARTS = 3;
const ORDER: RowState[] = ['needs_you', 'working', 'to_review', 'done'];

/** The chosen session's end: a `snapshot` and its `event`s while an engine holds it, and otherwise a `tail`. */
export type TailEvent = Exclude<LinkEvent, { type: 'engine_lost' }>;

export interface ListListener {
  /** All rows in order, whenever one has changed. */
  onRows(rows: Row[]): void;
  onTail?(sessionId: string, event: TailEvent): void;
}

type SessionParams<M extends Method> = Omit<Params<M>, 'session_id'>;

/** By state. Among those that need the user the longest wait comes first, and otherwise the latest. */
export const byUrgency = (a: Row, b: Row) =>
  ORDER.indexOf(a.state) - ORDER.indexOf(b.state) ||
  (a.state === 'needs_you' ? a.since - b.since : b.since - a.since) ||
  (a.id < b.id ? -1 : 1);

/** The rows of all the profile's engines, and those that outlast them. Every request goes to the engine that has the row. */
export class SessionList {
  rows: Row[] = [];
  /** Resolves once the engines that were running have answered. */
  readonly ready: Promise<void>;
  private readonly feeds = new Set<RowFeed>();
  private primary: RowFeed | undefined;
  private finder: EngineFinder | undefined;
  private chosen: { sessionId: string; feed?: RowFeed; hasSnapshot?: boolean } | undefined;
  private restarts = 0;
  private isReady = false;
  private isClosed = false;

  /** Tasks start in the `first` engine, so it should be this program's own. `engines` replaces it if it dies. */
  constructor(
    private readonly engines: EngineSource,
    private readonly listener: ListListener,
    first = engines.start(),
  ) {
    this.primary = this.open(first, true);
    this.ready = this.findOthers(this.primary);
    this.ready.catch(() => {});
  }

  /** Shares a screen's engine. Undefined over SSH and for one who only watches. */
  static async beside(link: SessionLink, engines: EngineSource, listener: ListListener) {
    if (engines.remoteHost || engines.readOnly) return undefined;
    const { socket } = await link.status();
    return new SessionList(engines, listener, socket ? connectTo(socket) : undefined);
  }

  /** Follows this session's end, until another is chosen. Its requests can be answered, and do not expire meanwhile. */
  choose(sessionId: string | undefined): void {
    const left = this.chosen;
    if (left?.sessionId === sessionId) return;
    left?.feed?.connection.request('session.close', { session_id: left.sessionId }).catch(() => {});
    this.chosen = sessionId === undefined ? undefined : { sessionId };
    this.follow();
  }

  /** Tells the chosen session's end anew. */
  retell(): void {
    this.follow();
  }

  /** Any request about a session. One that needs it attached, such as `approval.text`, works for the chosen one. */
  async request<M extends Method>(sessionId: string, method: M, params: SessionParams<M>): Promise<Result<M>> {
    const whole = { ...params, session_id: sessionId } as Params<M>;
    try {
      return await (this.holderOf(sessionId) ?? this.own()).connection.request(method, whole);
    } catch (error) {
      const socket = error instanceof RequestError && error.leads.socket;
      if (!socket) throw error;
      const holder = this.join(socket);
      return await holder.connection.request(method, whole).finally(() => holder.close());
    }
  }

  approve(sessionId: string, answer: SessionParams<'approval.respond'>) {
    return this.request(sessionId, 'approval.respond', answer);
  }

  answer(sessionId: string, answer: SessionParams<'clarify.respond'>) {
    return this.request(sessionId, 'clarify.respond', answer);
  }

  /** The session goes on with it, opened again if need be. A repeated `inputId` never runs twice. */
  reply(sessionId: string, text: string, inputId: string) {
    return this.request(sessionId, 'rows.reply', { text, input_id: inputId });
  }

  rename(sessionId: string, title: string) {
    return this.request(sessionId, 'session.rename', { title });
  }

  /** Takes a row's `id`. With nothing running, it takes note of a failure or a last question. */
  async stop(id: string) {
    return (this.holderOf(id) ?? this.own()).connection.request('rows.stop', { id });
  }

  async start(task: Params<'rows.start'>) {
    return this.own().connection.request('rows.start', task);
  }

  async projectOf(cwd: string): Promise<string> {
    return (await this.own().connection.request('rows.project', { cwd })).project;
  }

  /** Compares every worktree with its base again. Edits made there by hand show only after this. */
  async refresh(): Promise<void> {
    await this.ready;
    const asked = [...this.feeds].filter(({ pid }) => pid !== undefined);
    await Promise.allSettled(
      asked.map((feed) => {
        const refreshing = feed.connection.request('rows.refresh', { stored: feed === this.primary });
        return feed === this.primary ? refreshing : soon(refreshing);
      }),
    );
  }

  close(): void {
    this.isClosed = true;
    this.finder?.close();
    for (const feed of this.feeds) feed.close();
  }

  private async findOthers(first: RowFeed): Promise<void> {
    const folder = await first.opened;
    if (this.isClosed) return;
    this.finder = new EngineFinder(this.engines.folder ?? folderOfEngines(folder), async ({ pid, socket }) => {
      if (pid !== this.primary?.pid) await this.join(socket).opened;
    });
    await soon(this.finder.look());
    this.isReady = true;
    this.update();
  }

  private join(socket: string): RowFeed {
    return this.open((this.engines.join ?? connectTo)(socket), false);
  }

  private own(): RowFeed {
    return (this.primary ??= this.open(this.engines.start(), true));
  }

  private open(engine: EngineHandle, isPrimary: boolean): RowFeed {
    const feed: RowFeed = new RowFeed(engine, isPrimary, {
      onRows: () => this.update(),
      onEvent: (event) => this.hear(feed, event),
      onClose: () => this.lose(feed),
    });
    // One of another release, which this connection would keep from ending.
    feed.opened.catch(() => feed.close());
    this.feeds.add(feed);
    return feed;
  }

  private lose(feed: RowFeed): void {
    this.feeds.delete(feed);
    if (this.isClosed) return;
    if (feed === this.primary) {
      this.primary = undefined;
      if (this.isReady && this.restarts++ < MAX_RESTARTS) this.own().stored = feed.stored;
    } else if (feed.live.size > 0) {
      // If it died, its stored rows say that it is still at work.
      this.primary?.connection.request('rows.refresh', { stored: true }).catch(() => {});
    }
    this.update();
  }

  private holderOf(id: string): RowFeed | undefined {
    return [...this.feeds].find(({ live }) => live.has(id));
  }

  private update(): void {
    if (!this.isReady || this.isClosed) return;
    const all = [...(this.primary?.stored ?? []), ...[...this.feeds].flatMap(({ live }) => [...live.values()])];
    const rows = [...new Map(all.map((row) => [row.id, row])).values()].sort(byUrgency);
    this.rows = rows;
    this.listener.onRows(rows);
    if (this.chosen && this.chosen.feed !== this.holderOf(this.chosen.sessionId)) this.follow();
  }

  private follow(): void {
    if (!this.chosen) return;
    const { sessionId } = this.chosen;
    const feed = this.holderOf(sessionId);
    const chosen = (this.chosen = { sessionId, feed, hasSnapshot: false as boolean });
    const tell = (event: TailEvent) => {
      if (this.chosen !== chosen || this.isClosed) return;
      chosen.hasSnapshot = event.type === 'snapshot';
      this.listener.onTail?.(sessionId, event);
    };
    const params = { session_id: sessionId };
    const showStored = () =>
      this.own().connection.request('rows.tail', params, ({ messages }) => tell({ type: 'tail', messages }));
    const asking = feed?.connection.request('rows.glance', params, (snapshot) => tell({ type: 'snapshot', snapshot }));
    (asking ?? showStored()).catch((error: Error) => {
      // A session that has just been closed is followed anew when its row goes.
      if (!feed) tell({ type: 'failed', message: error.message });
    });
  }

  private hear(feed: RowFeed, event: SessionEvent): void {
    const { chosen } = this;
    if (chosen?.feed !== feed || chosen.sessionId !== event.session_id || !chosen.hasSnapshot) return;
    if (event.type === 'session.replay_gap') this.follow();
    else this.listener.onTail?.(chosen.sessionId, { type: 'event', event });
  }
}

function soon(work: Promise<unknown>): Promise<unknown> {
  let timer: NodeJS.Timeout;
  const patience = new Promise((resolve) => (timer = setTimeout(resolve, ANSWER_PATIENCE_MS)));
  return Promise.race([work, patience]).finally(() => clearTimeout(timer));
}
