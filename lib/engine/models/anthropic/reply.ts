// Builds a reply from raw stream events. The SDK's own accumulator completes a tool call that was cut off.
import * as z from 'zod';
import { busy } from '../../../base/busy-schema.js';
import { known } from '../adapter.js';
import type { ModelEvent, Reply, StopReason } from '../model.js';
import type { ReplyBlock, Usage } from '../../store/sessions/blocks.js';
import { parseToolInput } from '../tool-calls/input.js';

const Tokens = z.number().nullish();
const WireUsage = z.object({
  input_tokens: Tokens,
  output_tokens: Tokens,
  cache_read_input_tokens: Tokens,
  cache_creation_input_tokens: Tokens,
});

const Text = z.string().default('');
const Block = known(
  z.object({ type: z.literal('text'), text: Text }),
  z.object({ type: z.literal('thinking'), thinking: Text, signature: z.string().nullish() }),
  z.object({ type: z.literal('redacted_thinking'), data: Text }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.unknown().optional() }),
);
const Delta = known(
  z.object({ type: z.literal('text_delta'), text: Text }),
  z.object({ type: z.literal('thinking_delta'), thinking: Text }),
  z.object({ type: z.literal('signature_delta'), signature: Text }),
  z.object({ type: z.literal('input_json_delta'), partial_json: Text }),
);
const StopDetails = z
  .object({ category: z.string().nullish(), explanation: z.string().nullish() })
  .nullish()
  .catch(undefined);
const Opening = z.object({
  id: z.string().nullish(),
  content: z.array(Block).nullish(),
  stop_reason: z.string().nullish(),
  stop_details: StopDetails,
  usage: WireUsage.nullish(),
});
const StreamEvent = known(
  z.object({ type: z.literal('message_start'), message: Opening }),
  z.object({ type: z.literal('content_block_start'), index: z.number(), content_block: Block }),
  z.object({ type: z.literal('content_block_delta'), index: z.number(), delta: Delta }),
  z.object({ type: z.literal('content_block_stop'), index: z.number() }),
  z.object({
    type: z.literal('message_delta'),
    delta: z.object({ stop_reason: z.string().nullish(), stop_details: StopDetails }),
    usage: WireUsage.nullish(),
  }),
  z.object({ type: z.literal('message_stop') }),
);

// Nearly every event is one of these.
const textEvent = busy(
  z.object({
    type: z.literal('content_block_delta'),
    index: z.number(),
    delta: z.object({ type: z.literal('text_delta'), text: z.string() }),
  }),
);

const STOP_REASONS = new Map<string, StopReason>([
  ['end_turn', 'end'],
  ['stop_sequence', 'end'],
  ['tool_use', 'tool_use'],
  ['max_tokens', 'max_tokens'],
  ['pause_turn', 'pause'],
  ['refusal', 'refusal'],
  ['model_context_window_exceeded', 'context_full'],
]);

type Draft = NonNullable<z.infer<typeof Block>> & { json: string; isClosed: boolean };

export class ReplyBuilder {
  isFinished = false;
  private readonly drafts = new Map<number, Draft>();
  private readonly usage: Usage = { input: 0, output: 0, cache_read: 0, cache_write: 0 };
  private messageId: string | null | undefined;
  private providerReason = '';
  private explanation: string | undefined;

  constructor(private readonly onEvent: (event: ModelEvent) => void) {}

  /** Throws a ZodError for a damaged event: to skip one could silently change a command. */
  add(raw: unknown): void {
    const event = textEvent().validate(raw) ? raw : StreamEvent.parse(raw);
    switch (event?.type) {
      case 'message_start':
        return this.start(event.message);
      case 'content_block_start':
        return this.open(event.index, event.content_block);
      case 'content_block_delta':
        return this.extend(event.index, event.delta);
      case 'content_block_stop':
        return this.close(event.index);
      case 'message_delta':
        this.providerReason = event.delta.stop_reason ?? this.providerReason;
        this.explain(event.delta.stop_details);
        return this.count(event.usage);
      case 'message_stop':
        this.isFinished = true;
        return;
      case undefined:
        return;
    }
  }

  build(model: string): Reply {
    const { providerReason, explanation, usage } = this;
    const stated = STOP_REASONS.get(providerReason) ?? 'other';
    const endedByChoice = stated === 'end' || stated === 'tool_use';
    const drafts = [...this.drafts.values()];
    const content = drafts.flatMap((draft) => blockOf(draft, !endedByChoice && draft === drafts.at(-1)) ?? []);
    // Some gateways say end_turn after a call, or tool_use without one.
    const implied = content.some(({ type }) => type === 'tool_call') ? 'tool_use' : 'end';
    return { content, stopReason: endedByChoice ? implied : stated, providerReason, explanation, usage, model };
  }

  /** A reply that took no sampling, such as a call from the provider's code tool, is whole in its first event. */
  private start({ id, content, stop_reason, stop_details, usage }: z.infer<typeof Opening>): void {
    // A gateway that tries again in mid-stream goes on with another message, which knows nothing of the first.
    if (id !== this.messageId && this.drafts.size > 0) {
      this.drafts.clear();
      this.onEvent({ type: 'revise' });
    }
    this.messageId = id;
    this.count(usage);
    if (!stop_reason) return;
    this.providerReason = stop_reason;
    this.explain(stop_details);
    for (const [index, block] of (content ?? []).entries()) {
      this.open(index, block);
      this.close(index);
    }
  }

  private explain(details: z.infer<typeof StopDetails>): void {
    this.explanation = [details?.category, details?.explanation].filter(Boolean).join(': ') || this.explanation;
  }

  private open(index: number, block: z.infer<typeof Block>): void {
    if (!block) return;
    this.drafts.set(index, { ...block, json: '', isClosed: false });
    if (block.type === 'text') this.emit('text', index, block.text);
    if (block.type === 'thinking') this.emit('thinking', index, block.thinking);
  }

  private extend(index: number, delta: z.infer<typeof Delta>): void {
    const draft = this.drafts.get(index);
    if (draft?.type === 'text' && delta?.type === 'text_delta') {
      draft.text += delta.text;
      this.emit('text', index, delta.text);
    } else if (draft?.type === 'thinking' && delta?.type === 'thinking_delta') {
      draft.thinking += delta.thinking;
      this.emit('thinking', index, delta.thinking);
    } else if (draft?.type === 'thinking' && delta?.type === 'signature_delta') {
      draft.signature = delta.signature;
    } else if (draft?.type === 'tool_use' && delta?.type === 'input_json_delta') {
      draft.json += delta.partial_json;
    }
  }

  private close(index: number): void {
    const draft = this.drafts.get(index);
    if (draft) draft.isClosed = true;
  }

  private emit(type: 'text' | 'thinking', block: number, text: string): void {
    if (text) this.onEvent({ type, block, text });
  }

  /** The figures are running totals, and a later event may leave some out. */
  private count(wire: z.infer<typeof WireUsage> | null | undefined): void {
    const { usage } = this;
    usage.input = wire?.input_tokens ?? usage.input;
    usage.output = wire?.output_tokens ?? usage.output;
    usage.cache_read = wire?.cache_read_input_tokens ?? usage.cache_read;
    usage.cache_write = wire?.cache_creation_input_tokens ?? usage.cache_write;
  }
}

function blockOf(draft: Draft, mayBeCutOff: boolean): ReplyBlock | undefined {
  switch (draft.type) {
    case 'text':
      return draft.text ? { type: 'text', text: draft.text } : undefined;
    case 'thinking':
      return { type: 'thinking', text: draft.thinking, signature: draft.signature ?? '' };
    case 'redacted_thinking':
      return { type: 'redacted_thinking', data: draft.data };
    case 'tool_use': {
      // A call without arguments streams none, and some gateways put them all in the opening event.
      const parsed = draft.isClosed
        ? parseToolInput(draft.json || JSON.stringify(draft.input ?? {}))
        : { input: {}, malformed: 'The arguments were never finished.' };
      // The API closes the block that it cuts off, so only whole JSON shows that the call is whole.
      if (mayBeCutOff && (parsed.malformed || !draft.json)) return undefined;
      return { type: 'tool_call', id: draft.id, name: draft.name, ...parsed };
    }
  }
}
