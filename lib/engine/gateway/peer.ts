import type { Writable } from 'node:stream';
import { CAPABILITIES, type Capability } from '../../protocol/capabilities.js';
import { RequestError } from '../../protocol/errors.js';
import type { SessionEvent } from '../../protocol/events.js';
import { encodeFrame } from '../../protocol/framing.js';
import type { Viewer } from '../agent/feed.js';
import type { Session } from '../agent/session/session.js';
import type { Origin } from '../commands/dispatch.js';
import type { Host } from './host.js';
import type { RowList } from './rows/row-list.js';

// The client that started the engine may be printing every event, and is the only one of its kind.
const MAX_UNREAD_BYTES = { owner: 16 * 1024 * 1024, guest: 1024 * 1024 };

interface Attachment {
  session: Session;
  viewer: Viewer;
  /** It said that it will answer no prompt, so what it submits waits for nobody. */
  unattended: boolean;
}

// Hundreds of viewers get the same event one after another.
let lastEncoded: { event: SessionEvent; frame: Buffer } | undefined;

/** The engine's side of one client: what it may do, the sessions it is attached to, and its share of their events. */
export class Peer {
  capabilities: ReadonlySet<Capability> = new Set(CAPABILITIES);
  hasGone = false;
  private readonly attachments = new Map<string, Attachment>();
  private unread = 0;
  private search: AbortController | undefined;
  private stopWatching: (() => void) | undefined;

  constructor(
    readonly host: Host,
    private readonly stream: Writable,
    private readonly isOwner: boolean,
  ) {}

  /** Capabilities can only ever be given up. */
  restrict(kept: Capability[]): void {
    this.capabilities = new Set(kept.filter((capability) => this.capabilities.has(capability)));
    if (!this.capabilities.has('session:read')) this.stopWatching?.();
    for (const { session, viewer, unattended } of this.attachments.values()) {
      if (this.capabilities.has('session:read')) this.attach(session, unattended, viewer.isGlance);
      else void this.leave(session.id);
    }
  }

  /** Attaching again replaces the viewer, which is how a client recovers from a gap. */
  attach(session: Session, unattended: boolean, isGlance = false): void {
    const earlier = this.attachments.get(session.id)?.viewer;
    const attends =
      !unattended &&
      !isGlance &&
      (this.capabilities.has('session:approve') || this.capabilities.has('session:respond'));
    let hasGap = !this.capabilities.has('session:read');
    const viewer: Viewer = {
      attends,
      drives: attends || (this.isOwner && !isGlance) || (earlier?.drives ?? false),
      isClient: true,
      isGlance,
      isAway: isGlance || (earlier?.isAway && !earlier.isGlance),
      send: (event) => {
        if (hasGap) return;
        hasGap = this.unread > MAX_UNREAD_BYTES[this.isOwner ? 'owner' : 'guest'];
        this.sendEvent(hasGap ? { ...event, type: 'session.replay_gap', payload: {} } : event);
      },
    };
    session.feed.join(viewer);
    this.host.keeper.reviewSoon(session.id);
    if (earlier) session.feed.leave(earlier);
    this.attachments.set(session.id, { session, viewer, unattended });
    if (this.hasGone) void this.leave(session.id);
  }

  watchRows(list: RowList, isPrimary: boolean): void {
    this.stopWatching?.();
    if (this.hasGone) return;
    const stop = list.watch(this.stream, isPrimary);
    this.host.watchers.set(this, isPrimary);
    this.stopWatching = () => {
      stop();
      this.host.watchers.delete(this);
    };
    this.host.keeper.reviewAll();
  }

  /** A client has one search at a time: the next cuts the last short. */
  nextSearch(): AbortSignal {
    this.search?.abort();
    return (this.search = new AbortController()).signal;
  }

  isAttachedTo(id: string): boolean {
    return this.attachments.has(id);
  }

  attachment(id: string): Attachment {
    const attachment = this.attachments.get(id);
    if (!attachment) throw new RequestError('not_found', 'Create or resume that session first.', 'session_id');
    return attachment;
  }

  session(id: string): Session {
    return this.attachment(id).session;
  }

  /** Commands need no attachment: a live session will do. */
  caller(id: string): Origin {
    const attachment = this.attachments.get(id);
    const session = attachment?.session ?? this.host.sessions.find((live) => live.id === id) ?? this.session(id);
    return this.host.originOf(session, this.capabilities, attachment?.viewer.attends ?? false);
  }

  async leave(id: string): Promise<void> {
    const attachment = this.attachments.get(id);
    this.attachments.delete(id);
    if (attachment) await this.host.keeper.leave(attachment.session, attachment.viewer);
  }

  async leaveAll(): Promise<void> {
    this.hasGone = true;
    this.stopWatching?.();
    await Promise.all([...this.attachments.keys()].map((id) => this.leave(id)));
  }

  private sendEvent(event: SessionEvent): void {
    if (!this.stream.writable) return;
    if (lastEncoded?.event !== event)
      lastEncoded = { event, frame: Buffer.from(encodeFrame({ method: 'event', params: event })) };
    const { length } = lastEncoded.frame;
    this.unread += length;
    // Each write wakes the client, which is slow, so the events of one step leave together.
    if (!this.stream.writableCorked) {
      this.stream.cork();
      setImmediate(() => this.stream.uncork());
    }
    this.stream.write(lastEncoded.frame, () => (this.unread -= length));
  }
}
