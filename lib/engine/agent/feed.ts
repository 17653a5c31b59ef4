import type { SessionLog } from '../store/sessions/session-log.js';
import type { EventBody, SessionEvent } from '../../protocol/events.js';
import type { Item, ToolItem } from '../../protocol/shapes.js';
import type { NoticeItem } from '../../protocol/values.js';
import { withMarkers } from '../../protocol/describe.js';
import type { CommandOutput } from '../workspace/output.js';
import { newId } from '../store/sessions/records.js';

const MAX_REPLAYED_EVENTS = 1000;

/** Shows and stores a line for the user. */
export type Notify = (level: NoticeItem['level'], text: string) => void;

/** For what may be found again and again, as in a file that is read at every turn. */
export const warningOnce = (log: Pick<SessionLog, 'hasNotice'>, notify: Notify) => (text: string) => {
  if (!log.hasNotice(text)) notify('warning', text);
};

export interface Viewer {
  /** It will answer prompts. */
  readonly attends: boolean;
  /** The turn was theirs to stop, so it stops when they go. One who only watches or runs commands does not drive. */
  drives: boolean;
  /** A screen or another program, as opposed to a part of the engine. */
  readonly isClient?: boolean;
  /** It follows from the list of sessions, and its being there changes nothing. */
  readonly isGlance?: boolean;
  /** It does not have the session in view. */
  isAway?: boolean;
  send(event: SessionEvent): void;
}

/** A session's ordered stream of events, and the transcript that they add up to, so a snapshot never has a gap. */
export class Feed {
  readonly epoch = newId();
  /** The session goes on without viewers, and its prompts wait for the next one. */
  isKept = false;
  /** Whoever submitted this turn said that nobody would come to answer. */
  isTurnUnattended = false;
  onAudienceChange = () => {};
  /** Hears all that viewers do, without keeping the session open. */
  onEvent: ((event: SessionEvent) => void) | undefined;
  hasHadAttendant = false;
  lastSequence = 0;
  /** Stamped on each event during a turn. */
  turn: { execution_generation: number; admission_id: string } | undefined;
  private readonly audience = new Set<Viewer>();
  private recent: SessionEvent[] = [];
  private readonly items = new Map<string, Item>();

  /** `outputs` are those of the commands that run, by item. A subagent shares its parent's. */
  constructor(
    private readonly sessionId: string,
    readonly outputs = new Map<string, CommandOutput>(),
  ) {}

  /** Takes what a reopened session has shown before. */
  load(transcript: Item[]): void {
    for (const item of transcript) this.items.set(item.id, item);
  }

  get transcript(): Item[] {
    return [...this.items.values()];
  }

  get viewers(): ReadonlySet<Viewer> {
    return this.audience;
  }

  get hasAttendant(): boolean {
    return [...this.audience].some((viewer) => viewer.attends);
  }

  /** Somebody who can answer a prompt has the session in view. */
  get isInView(): boolean {
    return [...this.audience].some(({ attends, isAway }) => attends && !isAway);
  }

  get isSeen(): boolean {
    return [...this.audience].some(({ isClient, isAway }) => isClient && !isAway);
  }

  /** Somebody can answer a prompt, now or on coming back. */
  get isAttended(): boolean {
    return this.hasAttendant || (this.isKept && !this.isTurnUnattended);
  }

  call(id: string): ToolItem | undefined {
    const item = this.items.get(id);
    return item?.role === 'tool' ? item : undefined;
  }

  join(viewer: Viewer): void {
    this.hasHadAttendant ||= viewer.attends;
    this.audience.add(viewer);
    this.onAudienceChange();
  }

  leave(viewer: Viewer): void {
    this.audience.delete(viewer);
    this.onAudienceChange();
  }

  /** Undefined if some of them are no longer kept. */
  eventsSince(sequence: number): SessionEvent[] | undefined {
    const missed = this.lastSequence - sequence;
    return missed >= 0 && missed <= this.recent.length ? this.recent.slice(this.recent.length - missed) : undefined;
  }

  emit(body: EventBody): void {
    this.apply(body);
    const event = {
      ...body,
      session_id: this.sessionId,
      seq: ++this.lastSequence,
      replay_epoch: this.epoch,
      ...this.turn,
    };
    if (this.recent.push(event) >= 2 * MAX_REPLAYED_EVENTS) this.recent = this.recent.slice(MAX_REPLAYED_EVENTS);
    for (const viewer of this.audience) viewer.send(event);
    this.onEvent?.(event);
  }

  private apply({ type, payload }: EventBody): void {
    switch (type) {
      case 'message.start':
        this.items.set(payload.id, {
          role: 'user',
          id: payload.id,
          text: withMarkers(payload.display ?? payload.text, payload.attachments),
        });
        break;
      case 'message.delta':
      case 'reasoning.delta': {
        const earlier = this.items.get(payload.id);
        const text = (earlier && 'text' in earlier ? earlier.text : '') + payload.text;
        this.items.set(payload.id, {
          role: type === 'message.delta' ? 'assistant' : 'reasoning',
          id: payload.id,
          text,
        });
        break;
      }
      case 'message.discard':
        for (const id of payload.ids) this.items.delete(id);
        break;
      case 'tool.start':
      case 'tool.update':
      case 'tool.complete':
      case 'notice':
        this.items.set(payload.id, payload);
        break;
      default:
    }
  }
}
