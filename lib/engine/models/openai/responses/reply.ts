// Builds a reply from raw stream events. Deltas are for showing: what is stored comes from the finished items.
import * as z from 'zod';
import { busy } from '../../../../base/busy-schema.js';
import { ErrorEvent } from '../../transport/exchange.js';
import { known } from '../../adapter.js';
import type { ModelEvent, Reply, StopReason } from '../../model.js';
import type { ReplyBlock } from '../../../store/sessions/blocks.js';
import { Cost, tokenCounts } from '../token-counts.js';
import { toolCallOf } from '../../tool-calls/input.js';
import { Item } from './item.js';

const Count = z.number().nullish();
const Ending = z.object({
  status: z.string().nullish(),
  output: z.array(Item).nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  error: z.unknown().optional(),
  usage: z
    .object({
      input_tokens: Count,
      output_tokens: Count,
      total_tokens: Count,
      input_tokens_details: z.object({ cached_tokens: Count, cache_write_tokens: Count }).nullish(),
      cost: Cost,
    })
    .nullish(),
});

// Copilot changes an item's id in mid-stream, and llama.cpp sends no index.
const place = { output_index: Count, item_id: z.string().nullish() };
const event = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });
const piece = { ...place, delta: z.string() };
const TextDelta = event('response.output_text.delta', piece);
const StreamEvent = known(
  event('response.output_item.added', { ...place, item: Item }),
  event('response.output_item.done', { ...place, item: Item }),
  TextDelta,
  event('response.refusal.delta', piece),
  event('response.reasoning_text.delta', piece),
  event('response.reasoning.delta', piece),
  event('response.reasoning_summary_text.delta', { ...piece, summary_index: Count }),
  event('response.function_call_arguments.delta', piece),
  event('response.function_call_arguments.done', { ...place, arguments: z.string().nullish() }),
  event('response.completed', { response: Ending }),
  event('response.incomplete', { response: Ending }),
  event('response.failed', { response: Ending }),
);
// Nearly every event is one of these.
const textEvent = busy(TextDelta);

const INCOMPLETE_REASONS = new Map<string, StopReason>([
  ['max_output_tokens', 'max_tokens'],
  ['max_tokens', 'max_tokens'],
  ['content_filter', 'refusal'],
]);

interface Draft {
  block: number;
  item: Item;
  /** What its deltas add up to. */
  streamed: string;
  summaryIndex: number;
  isDone: boolean;
}

type Place = z.infer<z.ZodObject<typeof place>>;

export class ReplyBuilder {
  private readonly drafts = new Map<number | string | null | undefined, Draft>();
  private ending: z.infer<typeof Ending> | undefined;
  private hasRefused = false;
  private blocks = 0;

  constructor(private readonly onEvent: (event: ModelEvent) => void) {}

  get isFinished(): boolean {
    return this.ending !== undefined;
  }

  /** Throws a ZodError for a damaged event: to skip one could silently change a command. */
  add(raw: unknown): void {
    const event = textEvent().validate(raw) ? raw : StreamEvent.parse(raw);
    switch (event?.type) {
      case 'response.output_item.added':
      case 'response.output_item.done':
        return this.put(event, event.item, event.type === 'response.output_item.done');
      case 'response.refusal.delta':
        this.hasRefused = true;
        return this.extend(this.draftAt(event, { type: 'message' }), event.delta);
      case 'response.output_text.delta':
        return this.extend(this.draftAt(event, { type: 'message' }), event.delta);
      case 'response.reasoning_summary_text.delta': {
        const draft = this.draftAt(event, { type: 'reasoning' });
        const isNewPart = (event.summary_index ?? 0) !== draft.summaryIndex;
        draft.summaryIndex = event.summary_index ?? 0;
        return this.extend(draft, isNewPart ? `\n\n${event.delta}` : event.delta);
      }
      case 'response.reasoning_text.delta':
      case 'response.reasoning.delta':
        return this.extend(this.draftAt(event, { type: 'reasoning' }), event.delta);
      case 'response.function_call_arguments.delta': {
        // Without a draft, it belongs to one of the provider's own tools.
        const draft = this.drafts.get(event.output_index ?? event.item_id);
        return draft && this.extend(draft, event.delta);
      }
      case 'response.function_call_arguments.done': {
        const draft = this.drafts.get(event.output_index ?? event.item_id);
        if (draft && event.arguments) draft.streamed = event.arguments;
        return;
      }
      case 'response.completed':
        return this.end(event.response);
      case 'response.incomplete':
        return this.end({ ...event.response, status: 'incomplete' });
      case 'response.failed':
        return this.end({ ...event.response, status: 'failed' });
      case undefined:
        return;
    }
  }

  /** `origin` names the endpoint and model, which alone get the reasoning back. */
  build(model: string, origin: string): Reply {
    const { status, incomplete_details, usage } = this.ending ?? {};
    const isCutOff = status === 'incomplete';
    const content = [...this.drafts.values()].flatMap((draft) => blockOf(draft, origin, isCutOff) ?? []);
    const providerReason = isCutOff ? (incomplete_details?.reason ?? status) : 'completed';
    const implied = content.some(({ type }) => type === 'tool_call') ? 'tool_use' : 'end';
    const refusal = this.hasRefused ? content.findLast((block) => block.type === 'text')?.text : undefined;
    return {
      content,
      stopReason: this.hasRefused
        ? 'refusal'
        : isCutOff
          ? (INCOMPLETE_REASONS.get(providerReason) ?? 'other')
          : implied,
      providerReason,
      explanation: refusal,
      usage: tokenCounts({
        prompt: usage?.input_tokens,
        output: usage?.output_tokens,
        total: usage?.total_tokens,
        cacheRead: usage?.input_tokens_details?.cached_tokens,
        cacheWrite: usage?.input_tokens_details?.cache_write_tokens,
        cost: usage?.cost,
      }),
      model,
    };
  }

  private draftAt({ output_index, item_id }: Place, item: Item): Draft {
    const key = output_index ?? item_id ?? item.id ?? (item.type === 'function_call' ? item.call_id : undefined);
    const draft = this.drafts.get(key) ?? {
      block: this.blocks++,
      item,
      streamed: '',
      summaryIndex: 0,
      isDone: false,
    };
    this.drafts.set(key, draft);
    return draft;
  }

  private put(at: Place, item: Item | undefined, isDone: boolean): void {
    // Perplexity opens its own search as a call, and finishes it as something else.
    if (!item && isDone && this.drafts.get(at.output_index)?.isDone === false) this.drafts.delete(at.output_index);
    if (!item) return;
    const draft = this.draftAt(at, item);
    // The encrypted content may have come only with the item's start.
    const given = Object.entries(item).filter(([, value]) => value !== null && value !== '');
    draft.item = draft.item.type === item.type ? { ...draft.item, ...Object.fromEntries(given) } : item;
    draft.isDone = isDone;
    if (!isDone) return;
    this.hasRefused ||= item.type === 'message' && (item.content ?? []).some(({ refusal }) => refusal);
    if (!draft.streamed && item.type !== 'function_call') this.extend(draft, textOf(item));
  }

  private extend(draft: Draft, text: string): void {
    draft.streamed += text;
    if (!text || draft.item.type === 'function_call') return;
    this.onEvent({ type: draft.item.type === 'message' ? 'text' : 'thinking', block: draft.block, text });
  }

  private end(ending: z.infer<typeof Ending>): void {
    if (ending.status === 'failed') throw new ErrorEvent(ending.error ?? 'The response failed.');
    // Some servers give their items only here.
    const isEmpty = this.drafts.size === 0;
    for (const [output_index, item] of (ending.output ?? []).entries()) {
      if (isEmpty || this.drafts.get(output_index)?.isDone === false) this.put({ output_index }, item, true);
    }
    this.ending = ending;
  }
}

function textOf(item: Exclude<Item, { type: 'function_call' }>): string {
  const content = (item.content ?? []).map(({ text, refusal }) => text ?? refusal).join('');
  return content || (item.type === 'reasoning' ? (item.summary ?? []).map(({ text }) => text).join('\n\n') : '');
}

function blockOf({ item, streamed, isDone }: Draft, origin: string, isCutOff: boolean): ReplyBlock | undefined {
  const item_id = item.id ?? undefined;
  if (item.type === 'function_call') {
    const json = (isDone && item.arguments) || streamed || (item.arguments ?? '');
    const call = { ...toolCallOf(item.call_id, item.name ?? '', json), item_id };
    // Only whole JSON shows that a call at the output limit is whole.
    return isCutOff && (call.malformed || !json || item.status === 'incomplete') ? undefined : call;
  }
  const text = (isDone && textOf(item)) || streamed;
  if (item.type === 'message')
    return text ? { type: 'text', text, item_id, phase: item.phase ?? undefined } : undefined;
  const { type, summary, content, encrypted_content } = item;
  // With the encrypted form, the plain one is refused.
  const kept = encrypted_content ? { encrypted_content } : { content: content ?? undefined };
  const signature = JSON.stringify({ type, id: item_id, summary: summary ?? [], ...(isDone && kept) });
  return { type: 'thinking', text, signature, origin };
}
