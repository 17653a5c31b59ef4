import { clipEnd } from '../../../base/clip.js';
import { type Model, ModelError } from '../../models/model.js';
import type { Preamble } from '../context/context-size.js';
import { toMessages } from '../conversation.js';
import type { Meter } from '../model/meter.js';
import type { Compactor } from '../context/compaction/compactor.js';
import type { SystemPrompt } from '../context/system-prompt.js';
import type { Toolbox } from '../toolbox/toolbox.js';
import type { Hook } from '../hooks.js';
import { type ReplyParts, type StoredReply, streamReply } from './reply-stream.js';

const WINDOW_FILLED_NOTE =
  '[The context window filled during your reply, and none of its calls ran. There is room now; go on from there.]';
const MOST_BAD_CALLS_IN_A_ROW = 3;
const BAD_CALL_NOTE = '[Your last tool call could not be read, so nothing ran. Make it again, as a proper tool call.]';

interface RequestParts extends ReplyParts {
  meter: Meter;
  compactor: Compactor;
  systemPrompt: SystemPrompt;
  tools: Toolbox;
  hook: Hook;
  publishState: () => void;
  /** Appends what has happened beside the conversation since the last request. */
  deliverNews: (signal: AbortSignal) => Promise<void>;
}

/** Sends the requests of one turn, each within the spending cap and, by compacting, within the model's window. */
export class TurnRequests {
  private system: string | undefined;
  private overflowsInARow = 0;
  private badCallsInARow = 0;

  constructor(
    private readonly parts: RequestParts,
    private readonly model: Model,
    private readonly signal: AbortSignal,
  ) {}

  async next(): Promise<StoredReply> {
    const { parts, model, signal } = this;
    const { compactor, log, meter } = parts;
    await meter.admit(model, signal);
    await model.learnWindow?.(signal);
    let preamble = await this.prepare();
    if (await compactor.compactIfDue(model.contextWindow, signal)) {
      this.system = undefined;
      await meter.admit(model, signal);
      preamble = await this.prepare();
    }
    await parts.hook({ name: 'pre_api_request', extra: { model: model.id } }, signal);
    signal.throwIfAborted();
    log.flush();
    try {
      const request = { ...preamble, cacheKey: log.header.id, messages: toMessages(log.branch) };
      const reply = await streamReply(parts, model, request, signal);
      if (reply.stopReason !== 'context_full') this.overflowsInARow = 0;
      meter.countReply(reply.model, reply.usage);
      parts.publishState();
      const extra = { model: model.id, finish_reason: reply.stopReason, usage: reply.usage };
      await parts.hook({ name: 'post_api_request', extra }, signal);
      if (reply.stopReason === 'bad_call')
        throw new ModelError(
          'bad_call',
          reply.explanation ?? `The model's call could not be read (${reply.providerReason}).`,
        );
      this.badCallsInARow = 0;
      return reply;
    } catch (error) {
      if (error instanceof ModelError && (await this.mend(error))) return this.next();
      throw error;
    }
  }

  /** After a reply that ran into the end of the window. */
  async makeRoomToGoOn(): Promise<boolean> {
    const hasRoom = await this.makeRoom();
    if (hasRoom) this.parts.log.append({ type: 'note', text: WINDOW_FILLED_NOTE });
    return hasRoom;
  }

  /** True if it is now worth asking again. */
  private async mend({ kind, problem, details }: ModelError): Promise<boolean> {
    if (kind === 'too_long') return this.makeRoom();
    if (kind !== 'bad_call' || ++this.badCallsInARow > MOST_BAD_CALLS_IN_A_ROW) return false;
    this.parts.notify('warning', `${problem} Asking the model again.`);
    const why = details.detail ? `\n${clipEnd(details.detail, 1000)}` : '';
    this.parts.log.append({ type: 'note', text: BAD_CALL_NOTE + why });
    return true;
  }

  private makeRoom(): Promise<boolean> {
    this.system = undefined;
    return this.parts.compactor.makeRoom(++this.overflowsInARow, this.model.contextWindow, this.signal);
  }

  /** Appends what the model must hear of, and gives what goes before the conversation. */
  private async prepare(): Promise<Preamble> {
    const { compactor, log, systemPrompt, tools } = this.parts;
    this.system ??= await systemPrompt.build(log);
    await this.parts.deliverNews(this.signal);
    const preamble = { system: this.system, ...tools.definitions(this.model.contextWindow) };
    compactor.expect(preamble);
    return preamble;
  }
}
