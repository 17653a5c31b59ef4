import type { EventBody, SessionEvent } from '../../protocol/events.js';
import type { Item } from '../../protocol/shapes.js';
import { newId } from '../store/records.js';

export interface Viewer {
  /** It will answer prompts. */
  readonly attends: boolean;
  send(event: SessionEvent): void;
}

/** A session's ordered stream of events, and the transcript that they add up to, so a snapshot never has a gap. */
export class Feed {
  readonly epoch = newId();
  readonly viewers = new Set<Viewer>();
  lastSequence = 0;
  /** Stamped on each event during a turn. */
  turn: { execution_generation: number; admission_id: string } | undefined;
  private readonly items: Map<string, Item>;

  constructor(
    private readonly sessionId: string,
    transcript: Item[],
  ) {
    this.items = new Map(transcript.map((item) => [item.id, item]));
  }

  get transcript(): Item[] {
    return [...this.items.values()];
  }

  get isAttended(): boolean {
    return [...this.viewers].some((viewer) => viewer.attends);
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
    for (const viewer of this.viewers) viewer.send(event);
  }

  private apply({ type, payload }: EventBody): void {
    switch (type) {
      case 'message.start':
        this.items.set(payload.id, { role: 'user', id: payload.id, text: payload.text });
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
