import type { Model, ModelEvent, ModelRequest, Reply } from '../../models/model.js';
import { type EntryOf, newId } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Feed, Notify } from '../feed.js';

// The most that a kill in mid-reply can cost.
const SAVE_DELAY_MS = 250;

export interface StoredReply extends Reply {
  entry: EntryOf<'assistant'>;
}

export interface ReplyParts {
  log: SessionLog;
  feed: Feed;
  notify: Notify;
}

/** Streams one reply to the viewers and stores it. If it breaks off, what was said is stored all the same. */
export async function streamReply(
  parts: ReplyParts,
  model: Model,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<StoredReply> {
  const live = new LiveReply(parts);
  try {
    const reply = await model.stream(request, { signal, onEvent: (event) => live.take(event) });
    live.end();
    const entry = parts.log.append({
      type: 'assistant',
      model: reply.model,
      content: reply.content,
      usage: reply.usage,
      voids_thoughts: reply.voidsThoughts,
    });
    return { ...reply, entry };
  } catch (error) {
    live.end();
    const text = live.said;
    if (text.trim()) parts.log.append({ type: 'assistant', model: model.id, content: [{ type: 'text', text }] });
    throw error;
  }
}

class LiveReply {
  said = '';
  private savedLength = 0;
  private saveTimer: NodeJS.Timeout | undefined;
  private attempt = newId();
  private shownIds = new Set<string>();
  /** Deltas that arrive in one read leave as one event. */
  private batch: { type: 'text' | 'thinking'; id: string; text: string } | undefined;

  constructor(private readonly parts: ReplyParts) {}

  take(event: ModelEvent): void {
    if (event.type === 'revise') return this.restart();
    if (event.type === 'retry') {
      this.restart();
      return this.parts.notify('warning', event.reason);
    }
    if (!event.text) return;
    const id = `${this.attempt}.${event.block}`;
    if (this.batch?.id === id) {
      this.batch.text += event.text;
    } else {
      this.show();
      this.batch = { type: event.type, id, text: event.text };
      setImmediate(() => this.show());
    }
    if (event.type === 'text') {
      this.said += event.text;
      this.saveTimer ??= setTimeout(() => this.save(), SAVE_DELAY_MS);
    }
  }

  end(): void {
    this.show();
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
  }

  private show(): void {
    if (!this.batch) return;
    const { type, id, text } = this.batch;
    this.batch = undefined;
    this.shownIds.add(id);
    this.parts.feed.emit({ type: type === 'text' ? 'message.delta' : 'reasoning.delta', payload: { id, text } });
  }

  private save(): void {
    const text = this.said.slice(this.savedLength);
    this.parts.log.append({ type: 'partial', text, restart: this.savedLength === 0 });
    this.savedLength = this.said.length;
    this.saveTimer = undefined;
  }

  private restart(): void {
    this.end();
    if (this.shownIds.size > 0) this.parts.feed.emit({ type: 'message.discard', payload: { ids: [...this.shownIds] } });
    this.shownIds = new Set();
    this.attempt = newId();
    this.said = '';
    this.savedLength = 0;
  }
}
