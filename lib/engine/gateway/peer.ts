import type { Writable } from 'node:stream';
import { RequestError } from '../../protocol/errors.js';
import type { SessionEvent } from '../../protocol/events.js';
import { encodeFrame } from '../../protocol/framing.js';
import type { Viewer } from '../agent/feed.js';
import type { Session } from '../agent/session.js';
import type { Host } from './host.js';

const MAX_UNREAD_CHARACTERS = 16 * 1024 * 1024;

/** The engine's side of one client: the sessions it is attached to, and its share of their events. */
export class Peer {
  private readonly attachments = new Map<string, { session: Session; viewer: Viewer }>();
  private unread = 0;

  constructor(
    readonly host: Host,
    private readonly stream: Writable,
  ) {}

  /** Attaching again replaces the viewer, which is how a client recovers from a gap. */
  attach(session: Session, attends: boolean): void {
    let hasGap = false;
    const viewer: Viewer = {
      attends,
      send: (event) => {
        if (hasGap) return;
        hasGap = this.unread > MAX_UNREAD_CHARACTERS;
        this.sendEvent(hasGap ? { ...event, type: 'session.replay_gap', payload: {} } : event);
      },
    };
    const earlier = this.attachments.get(session.id);
    if (earlier) session.feed.viewers.delete(earlier.viewer);
    session.feed.viewers.add(viewer);
    this.attachments.set(session.id, { session, viewer });
    if (this.stream.destroyed) void this.leave(session.id);
  }

  session(id: string): Session {
    const attachment = this.attachments.get(id);
    if (!attachment) throw new RequestError('not_found', 'Create or resume that session first.', 'session_id');
    return attachment.session;
  }

  async leave(id: string): Promise<void> {
    const attachment = this.attachments.get(id);
    this.attachments.delete(id);
    if (attachment) await this.host.leave(attachment.session, attachment.viewer);
  }

  async leaveAll(): Promise<void> {
    await Promise.all([...this.attachments.keys()].map((id) => this.leave(id)));
  }

  private sendEvent(event: SessionEvent): void {
    if (!this.stream.writable) return;
    const frame = encodeFrame({ method: 'event', params: event });
    const { length } = frame;
    this.unread += length;
    this.stream.write(frame, () => (this.unread -= length));
  }
}
