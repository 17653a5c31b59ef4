import { realpathSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { LockHeld } from '../../config/lock.js';
import { RequestError } from '../../protocol/errors.js';
import { codeOf } from '../../text/errors.js';
import type { Viewer } from '../agent/feed.js';
import type { Services } from '../agent/scope.js';
import { type ExtensionMaker, Session } from '../agent/session.js';
import { findSession, type SessionQuery } from '../store/find-session.js';
import { SessionLog } from '../store/session-log.js';

// An engine whose screen was just killed needs a moment to let go.
const LOCK_TRIES = 20;
const LOCK_PAUSE_MS = 100;

/** The sessions that this engine holds. One stays open for as long as it has a viewer. */
export class Host {
  private readonly sessions = new Map<string, Session>();
  private readonly closing = new Set<Promise<void>>();

  constructor(
    readonly services: Services,
    private readonly extend: ExtensionMaker,
    private readonly defaultCwd: string,
  ) {}

  async create({ cwd = this.defaultCwd, source = 'cli', title = '' }): Promise<Session> {
    await this.services.config.refresh();
    const log = SessionLog.create(this.folder, { cwd: resolveWorkspace(cwd), source, title });
    return this.adopt(log);
  }

  async resume(query: SessionQuery): Promise<Session> {
    await this.services.config.refresh();
    const isHeld = 'idOrTitle' in query && this.sessions.has(query.idOrTitle);
    const id = isHeld ? query.idOrTitle : findSession(this.folder, query);
    for (let tries = 1; ; tries++) {
      try {
        return this.sessions.get(id) ?? this.adopt(SessionLog.open(this.folder, id, this.defaultCwd));
      } catch (error) {
        if (!(error instanceof LockHeld) || tries === LOCK_TRIES) throw explainOpenFailure(error, id, this.folder);
        await sleep(LOCK_PAUSE_MS);
      }
    }
  }

  async leave(session: Session, viewer: Viewer): Promise<void> {
    session.feed.viewers.delete(viewer);
    if (session.feed.viewers.size === 0) await this.close(session);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.closing, ...[...this.sessions.values()].map((session) => this.close(session))]);
  }

  private get folder(): string {
    return this.services.config.home.sessions;
  }

  private adopt(log: SessionLog): Session {
    const session = new Session(this.services, log, this.extend);
    this.sessions.set(session.id, session);
    return session;
  }

  private async close(session: Session): Promise<void> {
    if (this.sessions.get(session.id) !== session) return;
    this.sessions.delete(session.id);
    const closing = session.close().finally(() => this.closing.delete(closing));
    this.closing.add(closing);
    await closing;
  }
}

export function resolveWorkspace(path: string): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch {
    // Reported below, like a path that is no folder.
  }
  throw new RequestError(
    'cwd_unavailable',
    `The folder ${path} is missing or cannot be entered; start in another.`,
    'cwd',
  );
}

function explainOpenFailure(error: unknown, id: string, folder: string): unknown {
  if (error instanceof LockHeld) {
    return new RequestError(
      'session_busy',
      `Session ${id} is open in another hermes-tui (process ${error.pid}); quit that first.`,
    );
  }
  const code = codeOf(error);
  return code
    ? new RequestError('storage_unavailable', `Cannot open session ${id} (${code}); check that ${folder} is writable.`)
    : error;
}
