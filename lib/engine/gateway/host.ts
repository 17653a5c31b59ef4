import { EventEmitter } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import { setImmediate as nextTask, setTimeout as sleep } from 'node:timers/promises';
import { ownIdentity } from '../../base/processes.js';
import { LockHeld } from '../../base/lock.js';
import type { Layer } from '../../config/overrides.js';
import { type EngineEntry, listEngines } from '../../config/sockets.js';
import { RequestError } from '../../protocol/errors.js';
import type { Result } from '../../protocol/methods.js';
import { PROTOCOL_VERSION } from '../../protocol/framing.js';
import { codeOf } from '../../base/errors.js';
import { isFolder } from '../../base/folders.js';
import type { Services } from '../agent/services.js';
import { checkProjectRules } from '../agent/approvals/gather-rules.js';
import { Session } from '../agent/session/session.js';
import { checkPlace } from '../agent/session/place.js';
import { type Backend, loadBackend } from '../workspace/backend.js';
import { findSession, readHeader, type SessionQuery, wasRenamedTo } from '../store/sessions/find.js';
import { type Entry, NO_FOLDER } from '../store/sessions/records.js';
import { sessionFile, SessionLog } from '../store/sessions/session-log.js';
import { readTail } from '../store/sessions/tail.js';
import type { Caller, SessionCommands } from '../commands/command.js';
import { RunningWork, stopAndWait } from '../agent/running-work.js';
import type { Feature } from '../features/feature.js';
import { BUILT_IN_TOOLS } from '../tools/index.js';
import { gatherCommands } from '../commands/handlers.js';
import type { Origin } from '../commands/dispatch.js';
import { Keeper, workTitle } from './keeper.js';
import type { RowList } from './rows/row-list.js';
import { withOverrides } from './session-overrides.js';

// An engine whose screen was just killed needs a moment to let go.
const LOCK_TRIES = 20;
const LOCK_PAUSE_MS = 100;
const MAX_SESSIONS = 500;

/** What a session is built on. */
interface Footing {
  config: Services['config'];
  backend: Backend;
}

interface Held {
  session: Session;
  commands: SessionCommands;
  requestId: string | undefined;
}

/** The sessions that this engine holds. Its keeper decides how long. */
export class Host extends EventEmitter<{ change: [] }> {
  readonly startedAt = Date.now();
  connections = 0;
  /** The connections that follow the rows, each with whether it keeps the engine from ending. */
  readonly watchers = new Map<object, boolean>();
  rowList: RowList | undefined;
  isDraining = false;
  readonly work = new RunningWork();
  readonly keeper: Keeper = new Keeper(this);
  /** Resolves with the path of its socket. */
  listening: Promise<string> | undefined;
  private readonly held = new Map<string, Held>();
  private readonly closing = new Map<string, Promise<void>>();

  constructor(
    readonly kind: EngineEntry['kind'],
    readonly services: Services,
    private readonly featuresOf: (session: Session) => Feature[],
    private readonly defaultCwd: string,
  ) {
    super();
    this.work.on('change', ({ sessionId = '' }) => this.keeper.reviewSoon(sessionId));
  }

  /** Most recently active first. */
  get sessions(): Session[] {
    return [...this.held.values()].map(({ session }) => session).sort((a, b) => b.log.activeAt - a.log.activeAt);
  }

  get isDeserted(): boolean {
    return !this.hasClients && this.held.size === 0;
  }

  get hasClients(): boolean {
    return this.connections > this.watchers.size || [...this.watchers.values()].includes(true);
  }

  /** It is made when somebody first asks for the rows, or one may have to outlast this engine. */
  async rows(): Promise<RowList> {
    const { RowList } = await import('./rows/row-list.js');
    if (!this.rowList) {
      this.rowList = new RowList(this.services, this.work);
      for (const session of this.sessions) this.rowList.add(session);
    }
    return this.rowList;
  }

  async status(): Promise<Result<'gateway.status'>> {
    const sessions = this.sessions.map(({ id, log, state, prompts, feed }) => ({
      session_id: id,
      title: state.info.title,
      cwd: state.info.cwd,
      running: state.running,
      waiting: prompts.open.length > 0,
      viewers: feed.viewers.size,
      active_at: log.activeAt,
    }));
    return {
      kind: this.kind,
      pid: process.pid,
      identity: ownIdentity(),
      version: PACKAGE_VERSION,
      protocol_version: PROTOCOL_VERSION,
      profile: this.services.config.home.profile,
      socket: (await this.listening?.catch(() => null)) ?? null,
      started_at: this.startedAt,
      draining: this.isDraining,
      connections: this.connections - this.watchers.size,
      sessions,
      work: this.work.list().map(({ id, kind, title, sessionId, workerSessionId, startedAt }) => ({
        id,
        kind,
        title: workTitle(title),
        session_id: sessionId,
        worker_session_id: workerSessionId,
        started_at: startedAt,
      })),
    };
  }

  /** What a command in this session runs with. */
  originOf(session: Session, capabilities: Caller['capabilities'], attends: boolean): Origin {
    const commands = this.held.get(session.id)?.commands;
    if (!commands) throw new RequestError('not_found', 'That session has closed.', 'session_id');
    return { session, commands, caller: { capabilities, attends, isDraining: this.isDraining, engine: this } };
  }

  /** Repeating a `request_id` gives the session that it made. */
  async create(
    details: {
      cwd?: string;
      source?: string;
      title?: string;
      request_id?: string;
      session_id?: string;
    },
    overrides: readonly Layer[] = [],
  ): Promise<Session> {
    const { cwd = this.defaultCwd, source = 'cli', title = '', request_id, session_id: id } = details;
    const footing = await this.footing(overrides);
    const earlier = request_id && [...this.held.values()].find(({ requestId }) => requestId === request_id);
    if (earlier) return withOverrides(earlier.session, overrides);
    if (id && (this.held.has(id) || existsSync(sessionFile(this.folder, id))))
      return this.resume({ idOrTitle: id }, overrides);
    const log = SessionLog.create(this.folder, { cwd: resolveWorkspace(cwd), source, title }, id);
    this.makeRoom();
    // Whoever chose the id will come back with it.
    if (id) log.store();
    const session = await this.checked(this.adopt(log, footing, request_id));
    // Work that was set up to run by itself would only ever plan.
    if (!['cron', 'kanban'].includes(source) && session.permissions.startsInPlan) session.choose({ mode: 'plan' });
    return session;
  }

  async resume(query: SessionQuery, overrides: readonly Layer[] = []): Promise<Session> {
    const footing = await this.footing(overrides);
    const here = ('latestIn' in query && query.latestIn) || this.defaultCwd;
    const id = await this.findOrCopy(query, here);
    if (this.closing.has(id)) await this.closing.get(id);
    for (let tries = 1; ; tries++) {
      const held = this.held.get(id);
      if (held) return withOverrides(held.session, overrides);
      try {
        const header = readHeader(this.folder, id);
        if (header?.cwd === NO_FOLDER || wasRenamedTo(header, here)) {
          await (await import('../store/sessions/move.js')).moveSession(this.folder, id, resolveWorkspace(here));
          continue;
        }
        this.makeRoom();
        return this.checked(this.adopt(SessionLog.open(this.folder, id, this.defaultCwd), footing));
      } catch (error) {
        if (!(error instanceof LockHeld)) throw explainOpenFailure(error, id, this.folder);
        const socket = listEngines(this.services.config.home).find(({ pid }) => pid === error.pid)?.socket;
        const message = `Session ${id} is open in another hermes-tui (process ${error.pid}); quit that first.`;
        if (socket || tries >= LOCK_TRIES) throw new RequestError('session_busy', message, undefined, { socket });
        await sleep(LOCK_PAUSE_MS);
      }
    }
  }

  /** One of Hermes Agent's becomes ours by being copied. */
  async findOrCopy(query: SessionQuery, here = this.defaultCwd): Promise<string> {
    try {
      return this.find(query);
    } catch (missing) {
      return (await import('./hermes-sessions.js')).copyFromHermes(this.services.config, query, here, missing);
    }
  }

  tailOf(query: SessionQuery): Entry[] {
    const id = this.find(query);
    try {
      return this.held.has(id) ? [] : readTail(sessionFile(this.folder, id));
    } catch (error) {
      throw explainOpenFailure(error, id, this.folder);
    }
  }

  async requireSocket(orElse: string): Promise<void> {
    if (await this.isReachable()) return;
    throw new RequestError('command_unavailable', `This engine has no socket to come back through, so ${orElse}.`);
  }

  async isReachable(): Promise<boolean> {
    return Boolean(await this.listening?.catch(() => undefined));
  }

  /** For a question that needs a session, asked outside of any. It is never stored, and starts no server. */
  async withScratchSession<Outcome>(
    work: (session: Session, commands: SessionCommands) => Promise<Outcome>,
    overrides: readonly Layer[] = [],
  ): Promise<Outcome> {
    const footing = await this.footing(overrides);
    const log = SessionLog.create(this.folder, { cwd: this.defaultCwd, source: 'scratch', title: '' });
    const { session, commands } = this.build(log, footing);
    return work(session, commands).finally(() => session.close());
  }

  /** Takes no new work, and resolves once all that would end unaided has ended. */
  async drain(): Promise<void> {
    this.isDraining = true;
    for (let work; (work = this.work.list().find(({ isFinite }) => isFinite));) {
      await work.ended;
      // A queued input takes the session as soon as it is free.
      await nextTask();
    }
  }

  /** Resolves once cards and cron runs, too, have been stopped and recorded. */
  async closeAll(): Promise<void> {
    this.isDraining = true;
    const runs = this.work.list().filter(({ isFinite, endsWithSession }) => isFinite && !endsWithSession);
    await Promise.all([
      stopAndWait(runs, 'Its engine was stopped.'),
      ...this.closing.values(),
      ...this.sessions.map((session) => this.close(session)),
    ]);
  }

  private get folder(): string {
    return this.services.config.home.sessions;
  }

  /** A session that has had no input yet is in no file. */
  private find(query: SessionQuery): string {
    if (!('idOrTitle' in query)) return findSession(this.folder, query);
    const title = query.idOrTitle.toLowerCase();
    const live =
      this.held.get(query.idOrTitle)?.session ??
      this.sessions.find(({ log }) => log.header.title.toLowerCase() === title);
    return live?.id ?? findSession(this.folder, query);
  }

  /** Requests run side by side, so nothing may be awaited between this and `adopt`. */
  private makeRoom(): void {
    if (this.isDraining) throw drainingError();
    if (this.held.size < MAX_SESSIONS) return;
    const idle = this.sessions.findLast((session) => this.keeper.isIdle(session));
    if (!idle) throw new RequestError('session_busy', `This engine already runs ${MAX_SESSIONS} sessions; close one.`);
    void this.close(idle);
  }

  /** As the settings are now. */
  private async footing(overrides: readonly Layer[]): Promise<Footing> {
    await this.services.config.refresh();
    const config = this.services.config.forSession();
    for (const layer of overrides) config.overrides.add(layer);
    return { config, backend: await loadBackend(config) };
  }

  private build(log: SessionLog, { config, backend }: Footing): Pick<Held, 'session' | 'commands'> {
    const session = new Session({ ...this.services, config }, log, this.work, backend);
    const features = this.featuresOf(session);
    // Built-in tools come first, so that no other can take their names.
    session.open([{ tools: () => BUILT_IN_TOOLS }, ...features]);
    return { session, commands: gatherCommands(features) };
  }

  private adopt(log: SessionLog, footing: Footing, requestId?: string): Session {
    const { session, commands } = this.build(log, footing);
    this.keeper.add(session);
    this.held.set(session.id, { session, commands, requestId });
    this.rowList?.add(session);
    return session;
  }

  /** No session starts in another place than its own, or where the project's guards cannot be read. */
  private async checked(session: Session): Promise<Session> {
    try {
      checkPlace(session.log, session.workspace, session.notify);
      await this.keeper.whileOpening(session, checkProjectRules(session.permissions.project));
    } catch (error) {
      await this.close(session);
      throw error;
    }
    return session;
  }

  async close(session: Session): Promise<void> {
    if (this.held.get(session.id)?.session !== session) return;
    this.keeper.remove(session);
    this.held.delete(session.id);
    const wasCutShort = session.feed.isKept && session.workAhead.length > 0;
    const closing = session
      .close()
      .then(() => this.rowList?.remove(session, wasCutShort))
      .finally(() => this.closing.delete(session.id));
    this.closing.set(session.id, closing);
    await closing;
  }
}

export function drainingError(): RequestError {
  return new RequestError('runtime_draining', 'The engine is shutting down, and takes no new work.');
}

export function resolveWorkspace(path: string): string {
  if (isFolder(path)) return realpathSync(path);
  throw new RequestError(
    'cwd_unavailable',
    `The folder ${path} is missing or cannot be entered; start in another.`,
    'cwd',
  );
}

function explainOpenFailure(error: unknown, id: string, folder: string): unknown {
  const code = codeOf(error);
  return code
    ? new RequestError('storage_unavailable', `Cannot open session ${id} (${code}); check that ${folder} is writable.`)
    : error;
}
