import type { Duplex } from 'node:stream';
import { RequestError } from '../protocol/errors.js';
import type { SessionEvent } from '../protocol/events.js';
import type { Method, Params, Result } from '../protocol/methods.js';
import type { GoingOn } from '../protocol/rows.js';
import type { Item, Receipt, Snapshot } from '../protocol/shapes.js';
import { Connection, ConnectionLost } from './connection.js';
import type { EngineFolder } from './engine-finder.js';
import { VersionMismatch, type Whereabouts } from './versions.js';

const MAX_RESTARTS = 3;
const RESTART_WINDOW_MS = 30_000;
const MAX_JOIN_TRIES = 20;
const JOIN_PAUSE_MS = 150;

export interface EngineHandle {
  stream: Duplex;
  /** Missing only where the engine is sure to be of this release. */
  where?: Whereabouts;
  /** Lets the engine go, and resolves within a bounded time whether or not it has. */
  stop(): Promise<unknown>;
}

export interface EngineSource {
  /** `sessionId` is the session that an earlier engine held. */
  start(sessionId?: string): EngineHandle;
  /** Reaches the engine that turned out to hold the session. */
  join?(socket: string): EngineHandle;
  /** Where the others are found, if that is not on this machine. */
  folder?: EngineFolder;
  readOnly?: boolean;
  /** The engine is on this SSH host. */
  remoteHost?: string;
}

export type SessionTarget =
  | { method: 'session.create'; params: Params<'session.create'> }
  | { method: 'session.resume'; params: Params<'session.resume'> };

export type LinkEvent =
  /** Replaces all that the client knew: the first attachment, a new session, a restart or a resynchronisation. */
  | { type: 'snapshot'; snapshot: Snapshot }
  /** The end of a long session, while the first snapshot is on its way. */
  | { type: 'tail'; messages: Item[] }
  | { type: 'event'; event: SessionEvent }
  /** The engine died. A snapshot from a new one follows, or `failed`. */
  | { type: 'engine_lost' }
  /** There is no session to work in, and there will be none. */
  | { type: 'failed'; message: string };

/** A session that was left with work in it. */
export interface Left {
  session_id: string;
  title: string;
  goes_on: GoingOn;
}

export type SessionMethod = Exclude<
  Method,
  SessionTarget['method'] | 'connection.restrict' | 'gateway.status' | 'session.tail'
>;

/** Keeps a client attached to one session: through the engine's start, its death, and gaps in the event stream. */
export class SessionLink {
  private engine!: EngineHandle;
  private connection!: Connection;
  private attachment!: Promise<Snapshot>;
  private current: Snapshot | undefined;
  private restartTimes: number[] = [];
  private isJoining = false;
  private finished = false;
  /** The client knows its session by one id for good, so an empty one is made again under that. */
  private readonly keepsId: boolean;

  constructor(
    readonly engines: EngineSource,
    readonly target: SessionTarget,
    private readonly listener: (event: LinkEvent) => void,
    /** `first` is opened in place of `target`, whose choices still hold for later sessions. */
    { wantsTail = false, first = target, keepsId = false } = {},
  ) {
    this.keepsId = keepsId;
    this.use(engines.start());
    if (wantsTail && target.method === 'session.resume') this.askForTail(target.params);
    this.follow(this.attachWherever(first));
  }

  get isClosed(): boolean {
    return this.finished;
  }

  /** Waits until the session is attached, so it may be called at any time. Rejects with a message fit to show. */
  async request<M extends SessionMethod>(
    method: M,
    params: Omit<Params<M>, 'session_id'> & { session_id?: string },
  ): Promise<Result<M>> {
    const { session_id } = await this.attachment;
    return this.connection.request(method, { session_id, ...params } as Params<M>);
  }

  /** Resolves once the input is on disk. The id makes it safe to send again to a new engine. */
  async submit(
    text: string,
    inputId: string,
    more: Omit<Partial<Params<'prompt.submit'>>, 'session_id'> = {},
  ): Promise<Receipt> {
    for (;;) {
      try {
        return await this.request('prompt.submit', { ...more, text, input_id: inputId });
      } catch (error) {
        if (this.finished || !(error instanceof ConnectionLost)) throw error;
      }
    }
  }

  /** Moves to a fresh session in the same workspace. */
  startNewSession(title?: string): Promise<Left | undefined> {
    return this.moveTo((left) => this.freshTarget(left, title));
  }

  /** What goes along to a stored session, which keeps its own model and toolsets. */
  resumeOptions() {
    const { yolo, ignore_rules, safe_mode, checkpoints, unattended, overrides, mcp_servers } = this.viewerOptions();
    return { yolo, ignore_rules, safe_mode, checkpoints, unattended, overrides, mcp_servers };
  }

  resume(idOrTitle: string): Promise<Left | undefined> {
    const options = this.resumeOptions();
    return this.moveTo(() => ({
      method: 'session.resume',
      params: { ...options, session_id: idOrTitle },
    }));
  }

  /** Work in the present session goes on. If the move fails, that session stays attached. */
  async moveTo(targetAfter: (left: Snapshot) => SessionTarget): Promise<Left | undefined> {
    const previous = this.attachment;
    let from = { engine: this.engine, connection: this.connection, session: this.current };
    const created = previous.then((left) => {
      from = { engine: this.engine, connection: this.connection, session: this.current };
      return this.attachWherever(targetAfter(left), from.engine);
    });
    // Replaced before any wait, so that every later request goes to the new session.
    this.follow(created.catch((error) => (error instanceof ConnectionLost ? Promise.reject(error) : previous)));
    const joined = await created;
    const { engine, connection, session } = from;
    try {
      return session && session.session_id !== joined.session_id
        ? await this.release(connection, session, 'all')
        : undefined;
    } finally {
      if (engine !== this.engine) void engine.stop();
    }
  }

  /** For quitting: work in the session goes on. `close` alone stops it. */
  async leave(keep: 'work' | 'all' = 'work'): Promise<Left | undefined> {
    return this.current && this.release(this.connection, this.current, keep);
  }

  async status(): Promise<Result<'gateway.status'>> {
    await this.attachment;
    return this.connection.request('gateway.status', {});
  }

  private async release(connection: Connection, { session_id, info }: Snapshot, keep: 'work' | 'all') {
    const params = { session_id, keep: this.engines.readOnly ? undefined : keep };
    const { goes_on } = await connection.request('session.close', params).catch((error: unknown) => {
      // An engine of an earlier release, or one that does not let this client control it.
      if (error instanceof RequestError) return connection.request('session.close', { session_id });
      throw error;
    });
    return goes_on?.length ? { session_id, title: info.title, goes_on } : undefined;
  }

  async close(): Promise<void> {
    this.finished = true;
    await this.engine.stop();
  }

  private use(engine: EngineHandle): void {
    const connection = new Connection(
      engine.stream,
      {
        onEvent: (event) => this.connection === connection && this.onEvent(event),
        onClose: () => this.connection === connection && !this.isJoining && this.onEngineLost(),
      },
      engine.where,
    );
    this.engine = engine;
    this.connection = connection;
    if (this.engines.readOnly)
      connection.request('connection.restrict', { capabilities: ['session:read'] }).catch(() => {});
  }

  private askForTail({ session_id, title, latest, live, cwd }: Params<'session.resume'>): void {
    const show = ({ messages }: Result<'session.tail'>) => {
      if (messages.length > 0 && !this.current) this.listener({ type: 'tail', messages });
    };
    // Whatever is wrong, resuming will say.
    this.connection.request('session.tail', { session_id, title, latest, live, cwd }, show).catch(() => {});
  }

  /** Follows a session to the engine that holds it. That one may be on its way out, and then ours gets its turn. */
  private async attachWherever(target: SessionTarget, spared?: EngineHandle): Promise<Snapshot> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.attach(target);
      } catch (error) {
        const socket = error instanceof RequestError && tries < MAX_JOIN_TRIES && error.leads.socket;
        const holder = socket && this.engines.join?.(socket);
        if (!holder) throw error;
        const snapshot = await this.tryJoining(holder, target, spared);
        if (snapshot) return snapshot;
        await new Promise((resolve) => setTimeout(resolve, JOIN_PAUSE_MS));
      }
    }
  }

  private async tryJoining(
    holder: EngineHandle,
    target: SessionTarget,
    spared?: EngineHandle,
  ): Promise<Snapshot | undefined> {
    const own = { engine: this.engine, connection: this.connection };
    this.isJoining = true;
    this.use(holder);
    const outcome = await this.attach(target).catch((error: Error) => error);
    const snapshot = outcome instanceof Error ? undefined : outcome;
    this.isJoining = false;
    if (!snapshot) ({ engine: this.engine, connection: this.connection } = own);
    const unused = snapshot ? own.engine : holder;
    if (unused !== spared) void unused.stop();
    if (outcome instanceof VersionMismatch) throw outcome;
    return snapshot;
  }

  private follow(attachment: Promise<Snapshot>): void {
    this.attachment = attachment;
    attachment.catch((error: Error) => {
      if (!(error instanceof ConnectionLost)) this.fail(error.message);
    });
  }

  private attach({ method, params }: SessionTarget): Promise<Snapshot> {
    return this.connection.request(method, params, (snapshot) => {
      this.current = { ...snapshot, messages: [] };
      this.listener({ type: 'snapshot', snapshot });
    });
  }

  private async reattach(): Promise<Snapshot> {
    const { current } = this;
    if (!current) return this.attachWherever(this.target);
    try {
      // The session has stored its model, which may no longer be the one it started with.
      const stored = { model: undefined, provider: undefined, reasoning: undefined };
      const params = { ...this.viewerOptions(), ...stored, session_id: current.session_id };
      // Nor need its mode be.
      if (params.overrides?.approvals) params.overrides = { ...params.overrides, approvals: current.info.mode };
      return await this.attachWherever({ method: 'session.resume', params });
    } catch (error) {
      // A session is stored with its first input, so an empty one dies with its engine.
      if (error instanceof RequestError && error.reason === 'not_found') return this.attach(this.freshTarget(current));
      throw error;
    }
  }

  private freshTarget({ info, session_id }: Snapshot, title?: string): SessionTarget {
    // The demo's folder belongs to its engine.
    const cwd = info.demo ? undefined : info.cwd;
    const params = { ...this.viewerOptions(), cwd, title, session_id: this.keepsId ? session_id : undefined };
    return { method: 'session.create', params };
  }

  /** What the flags chose, which holds for every session that this client opens or starts. */
  viewerOptions() {
    const { model, provider, reasoning, max_turns, toolsets, skills, yolo, accept_hooks, ignore_rules, unattended } =
      this.target.params;
    const { overrides } = this.target.params;
    // Once the user has switched --yolo off, neither a restart nor a new session brings it back.
    return {
      model,
      provider,
      reasoning,
      max_turns,
      toolsets,
      skills,
      yolo: yolo && this.current?.info.bypass_source === 'flag',
      add_dirs: this.target.params.add_dirs,
      accept_hooks,
      ignore_rules,
      safe_mode: this.target.params.safe_mode,
      checkpoints: this.target.params.checkpoints,
      overrides: overrides && { ...overrides, spent_by_run: this.current?.info.spent_by_run },
      mcp_servers: this.target.params.mcp_servers,
      unattended,
    };
  }

  private onEvent(event: SessionEvent): void {
    if (this.finished || event.session_id !== this.current?.session_id) return;
    if (event.type === 'session.info') this.current = { ...this.current, ...event.payload };
    if (event.type === 'session.replay_gap') this.follow(this.reattach());
    else this.listener({ type: 'event', event });
  }

  private onEngineLost(): void {
    if (this.finished) return;
    const now = performance.now();
    this.restartTimes = [...this.restartTimes.filter((time) => now - time < RESTART_WINDOW_MS), now];
    if (this.restartTimes.length > MAX_RESTARTS) {
      const { remoteHost } = this.engines;
      return this.fail(
        remoteHost
          ? `The connection to ${remoteHost} is lost; attach again once it is back.`
          : 'The engine keeps stopping; tui/logs/agent.log in the Hermes home may say why.',
      );
    }
    this.listener({ type: 'engine_lost' });
    if (this.finished) return;
    this.use(this.engines.start(this.current?.session_id));
    this.follow(this.reattach());
  }

  private fail(message: string): void {
    if (this.finished) return;
    this.finished = true;
    this.listener({ type: 'failed', message });
  }
}
