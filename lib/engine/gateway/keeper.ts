import type { EngineEntry } from '../../config/sockets.js';
import { RequestError } from '../../protocol/errors.js';
import type { GoingOn } from '../../protocol/rows.js';
import { worktreeHolding } from '../../protocol/conventions.js';
import { clipEnd } from '../../base/clip.js';
import { oneLine } from '../../base/sanitize.js';
import type { Viewer } from '../agent/feed.js';
import type { Services } from '../agent/services.js';
import type { Session } from '../agent/session/session.js';
import type { Listing } from '../agent/running-work.js';
import type { RowList } from './rows/row-list.js';
import { expireOverrides } from './session-overrides.js';

const MAX_WORK_TITLE = 200;
// Long enough to come back to a session's grants, which are not stored.
const IDLE_MS = 60 * 60 * 1000;

interface Stay {
  session: Session;
  detached?: Listing;
  /** It was left with work to do. Unlike one that was detached, it does not stay for its background processes alone. */
  isParked?: boolean;
  idleTimer?: NodeJS.Timeout;
  isOpening?: boolean;
}

interface Holder {
  readonly kind: EngineEntry['kind'];
  readonly services: Services;
  readonly hasClients: boolean;
  readonly rowList: RowList | undefined;
  rows(): Promise<RowList>;
  isReachable(): Promise<boolean>;
  requireSocket(orElse: string): Promise<void>;
  close(session: Session): Promise<void>;
  emit(event: 'change'): void;
}

export const workTitle = (title: string) => clipEnd(oneLine(title), MAX_WORK_TITLE);

/** Decides which sessions stay open. One does for as long as it has a viewer or, once detached, work to do. */
export class Keeper {
  private readonly stays = new Map<string, Stay>();

  constructor(private readonly host: Holder) {}

  add(session: Session): void {
    session.feed.isKept = this.host.kind === 'gateway';
    session.onStateChange = () => this.reviewSoon(session.id);
    this.stays.set(session.id, { session });
  }

  /** Whoever opens a session can join it only afterwards, so until then it is not deserted. */
  async whileOpening(session: Session, opening: Promise<void>): Promise<void> {
    const stay = this.stays.get(session.id) ?? { session };
    stay.isOpening = true;
    await opening.finally(() => (stay.isOpening = false));
  }

  remove({ id }: Session): void {
    const stay = this.stays.get(id);
    if (!stay) return;
    clearTimeout(stay.idleTimer);
    this.listAsDetached(stay, false);
    this.stays.delete(id);
  }

  /** It only waits for its time to run out. */
  isIdle({ id }: Session): boolean {
    return this.stays.get(id)?.idleTimer !== undefined;
  }

  /** Unless the session is kept, its turn stops when the last viewer who could have stopped it has gone. */
  async leave(session: Session, viewer: Viewer): Promise<void> {
    const { feed } = session;
    const isLastDriver = viewer.drives && ![...feed.viewers].some((other) => other !== viewer && other.drives);
    if (isLastDriver && !feed.isKept) session.interrupt();
    feed.leave(viewer);
    await this.review(session);
  }

  /** True if the session will go on without viewers. */
  async detach(session: Session, hangUp: 'ssh' | 'local' | undefined): Promise<boolean> {
    if (this.host.kind === 'gateway') return true;
    const setting = session.services.config.settings['gateway.on_hangup'];
    const isWanted = !hangUp || setting === 'detach' || (setting === 'auto' && hangUp === 'ssh');
    if (this.host.services.demoModel) {
      if (hangUp) return false;
      throw new RequestError('command_unavailable', 'The demo ends with its screen, so it cannot be detached.');
    }
    if (!hangUp) await this.host.requireSocket('it cannot be detached');
    const stay = this.stays.get(session.id);
    if (isWanted && stay && (await this.host.isReachable())) {
      stay.isParked = false;
      session.feed.isKept = true;
    } else if (setting === 'stop') session.feed.isKept = false;
    session.publishState();
    return session.feed.isKept;
  }

  /** For a session that is about to be left. Returns what will go on there. */
  async keepWork(session: Session, keep: 'work' | 'all'): Promise<GoingOn> {
    const processes = session.work.list('process');
    const isKept = session.feed.isKept && !this.stays.get(session.id)?.isParked;
    const isReachable = await this.host.isReachable();
    const isOver = session.activity.isStopping && session.turns.inbox.queued.length === 0;
    const ahead = session.workAhead.filter(({ kind }) => kind !== 'turn' || !isOver);
    const going = new Set([...ahead, ...(ahead.length > 0 || keep === 'all' || isKept ? processes : [])]);
    // The demo's sessions end with its screen.
    if (going.size === 0 || !isReachable || (keep === 'work' && this.host.services.demoModel)) return [];
    // Work can begin without a message, as with /bg, and its result must have a file to go to.
    session.log.keepAs([...going][0]?.title ?? '');
    this.park(session);
    return [...going].map(({ kind, title }) => ({ kind, title: workTitle(title) }));
  }

  /** Lets the session's work go on without viewers, and its requests wait. */
  park(session: Session): void {
    const stay = this.stays.get(session.id);
    if (!stay || session.feed.isKept) return;
    stay.isParked = session.feed.isKept = true;
    session.publishState();
  }

  /** Later, so that a session is never closed in the middle of its own step. */
  reviewSoon(id: string): void {
    setImmediate(() => {
      const stay = this.stays.get(id);
      if (stay) void this.review(stay.session);
    });
  }

  /** For when a client has come or gone. */
  reviewAll(): void {
    for (const [id, { isParked, session }] of this.stays)
      if (isParked || session.services.config.overrides.layers.length > 0) this.reviewSoon(id);
    this.host.emit('change');
  }

  async closeIfUnwatched(session: Session): Promise<void> {
    if (session.feed.viewers.size === 0 && !session.work.isPending) await this.host.close(session);
  }

  private async review(session: Session): Promise<void> {
    const stay = this.stays.get(session.id);
    if (stay?.session !== session || stay.isOpening) return;
    clearTimeout(stay.idleTimer);
    stay.idleTimer = undefined;
    const isWatched = session.feed.viewers.size > 0;
    // While its user is about, one that was left keeps its grants and its servers.
    const isMissed = stay.isParked && this.host.hasClients;
    const hasWork = stay.isParked && !this.host.hasClients ? session.workAhead.length > 0 : session.work.isPending;
    const isDetached = !isWatched && session.feed.isKept && hasWork;
    this.listAsDetached(stay, isDetached);
    const isWanted = isWatched || isDetached;
    if (this.host.rowList) this.host.rowList.touch(session.id);
    else if (mayLeaveRow(session)) void this.host.rows();
    // The servers and the workspace that a run chose end with it.
    const isOver = expireOverrides(session) && session.log.entries.length > 0;
    if (!isWanted && !isOver && (isMissed || this.host.kind === 'gateway'))
      stay.idleTimer = setTimeout(() => void this.closeIfUnwatched(session), IDLE_MS);
    else if (!isWanted) await this.host.close(session);
    this.host.emit('change');
  }

  private listAsDetached(stay: Stay, isDetached: boolean): void {
    const { session } = stay;
    if (isDetached) {
      stay.detached ??= session.work.add({ kind: 'detached', id: session.id, title: session.log.header.title }, () =>
        session.stop(),
      );
    } else {
      stay.detached?.end();
      stay.detached = undefined;
    }
  }
}

function mayLeaveRow({ feed, log }: Session): boolean {
  if (log.entries.length === 0) return false;
  return feed.isKept || log.header.source === 'cron' || worktreeHolding(log.header.cwd) !== undefined;
}
