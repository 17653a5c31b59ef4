// Builds a reply from raw chunks. Servers differ in what they leave out, so little is taken for granted.
import * as z from 'zod';
import { busy } from '../../../../base/busy-schema.js';
import type { ModelEvent, Reply, StopReason } from '../../model.js';
import type { ReplyBlock, Usage } from '../../../store/sessions/blocks.js';
import { Cost, tokenCounts } from '../token-counts.js';
import { parseToolInput, toolCallOf } from '../../tool-calls/input.js';
import { ThinkTags } from './think-tags.js';
import { Detail, type Replay } from './thought.js';

const Text = z.string().nullish();
const Count = z.number().nullish();
const CallDelta = z.object({
  index: Count,
  id: Text,
  function: z.object({ name: Text, arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});
const TextPart = z.object({ text: Text });
const Part = TextPart.extend({ type: Text, thinking: z.union([Text, z.array(TextPart)]) });
const Delta = z.object({
  content: z.union([Text, z.array(Part)]),
  refusal: Text,
  reasoning: Text,
  reasoning_content: Text,
  reasoning_details: z.array(Detail).nullish(),
  tool_calls: z.array(CallDelta).nullish(),
});
const WireUsage = z.object({
  prompt_tokens: Count,
  completion_tokens: Count,
  total_tokens: Count,
  prompt_tokens_details: z.object({ cached_tokens: Count, cache_write_tokens: Count }).nullish(),
  prompt_cache_hit_tokens: Count,
  cached_tokens: Count,
  cost: Cost,
});
const Chunk = z.object({
  choices: z.array(z.object({ delta: Delta.nullish(), finish_reason: Text, usage: WireUsage.nullish() })).nullish(),
  usage: WireUsage.nullish(),
  x_groq: z.object({ usage: WireUsage.nullish() }).nullish(),
});
const chunkSchema = busy(Chunk);

const STOP_REASONS = new Map<string, StopReason>([
  ['stop', 'end'],
  ['eos', 'end'],
  ['eos_token', 'end'],
  ['end_turn', 'end'],
  ['stop_sequence', 'end'],
  ['tool_calls', 'tool_use'],
  ['tool_use', 'tool_use'],
  ['function_call', 'tool_use'],
  ['length', 'max_tokens'],
  ['max_tokens', 'max_tokens'],
  ['model_length', 'context_full'],
  ['malformed_function_call', 'bad_call'],
  ['function_call_filter: malformed_function_call', 'bad_call'],
  ['content_filter', 'refusal'],
  ['model_context_window_exceeded', 'context_full'],
]);

interface CallDraft {
  index: number | undefined;
  id: string;
  name: string;
  json: string;
  extra: unknown;
}

export class ReplyBuilder {
  hasUsage = false;
  private text = '';
  private thought = '';
  private field: Replay['field'];
  private readonly details: Detail[] = [];
  private readonly calls: CallDraft[] = [];
  private usage: Usage = { input: 0, output: 0, cache_read: 0, cache_write: 0 };
  private providerReason = '';
  private readonly tags = new ThinkTags((type, text) => this.write(type, text));

  constructor(private readonly onEvent: (event: ModelEvent) => void) {}

  get isFinished(): boolean {
    return this.providerReason !== '';
  }

  /** Throws a ZodError for a damaged chunk: to skip one could silently change a command. */
  add(raw: unknown): void {
    const { choices, usage, x_groq } = chunkSchema().parse(raw);
    const [choice] = choices ?? [];
    if (choice?.delta) this.extend(choice.delta);
    this.providerReason = choice?.finish_reason || this.providerReason;
    const counted = usage ?? choice?.usage ?? x_groq?.usage;
    if (counted) this.count(counted);
  }

  /** The server said `[DONE]`, which some send in place of a finish reason. Half a call shows that it was cut. */
  end(): void {
    const isEmpty = !this.text && !this.thought && this.calls.length === 0 && !this.tags.isPending;
    if (!isEmpty && this.calls.every(isComplete)) this.providerReason ||= 'stop';
  }

  /** `origin` names the endpoint and model, which alone get the thought back. */
  build(model: string, origin: string): Reply {
    const { providerReason, usage, field, details } = this;
    const stated = STOP_REASONS.get(providerReason.toLowerCase()) ?? 'other';
    const endedByChoice = stated === 'end' || stated === 'tool_use';
    const last = this.calls.at(-1);
    const calls = last && !endedByChoice && !isWhole(last) ? this.calls.slice(0, -1) : this.calls;

    const mistaken = this.tags.finish(endedByChoice && calls.length === 0);
    if (mistaken) {
      this.onEvent({ type: 'revise' });
      this.thought = '';
      this.write('text', mistaken);
    }

    const { text } = this;
    const content: ReplyBlock[] = [];
    const replay: Replay = {
      field,
      details: details.length > 0 ? details : undefined,
      calls: calls.some(({ extra }) => extra) ? calls.map(({ extra }) => extra) : undefined,
    };
    if (this.thought || replay.details || replay.calls)
      content.push({ type: 'thinking', text: this.thought, signature: JSON.stringify(replay), origin });
    if (text) content.push({ type: 'text', text });
    content.push(...calls.map(({ id, name, json }) => toolCallOf(id, name, json)));
    // Some servers say "stop" after a call, or "tool_calls" without one.
    const implied = calls.length > 0 ? 'tool_use' : 'end';
    return { content, stopReason: endedByChoice ? implied : stated, providerReason, usage, model };
  }

  private extend(delta: z.infer<typeof Delta>): void {
    // A server that has both fields puts the same text in each.
    const field = delta.reasoning_content ? 'reasoning_content' : 'reasoning';
    if (delta[field]) this.field ??= field;
    const inDetails = delta.reasoning_details?.map(({ text, summary }) => text ?? summary);
    this.write('thinking', delta[field] || (this.field ? '' : inDetails?.filter(isText).join('')));
    if (!Array.isArray(delta.content)) this.tags.take(delta.content || delta.refusal || '');
    else for (const part of delta.content) this.addPart(part);
    for (const detail of delta.reasoning_details ?? []) this.addDetail(detail);
    const pieces = delta.tool_calls ?? [];
    // Where a piece for each call comes at once, only their order may tell whose is which.
    const inOrder = pieces.length === this.calls.length ? [...this.calls] : [];
    for (const [position, piece] of pieces.entries()) this.extendCall(piece, inOrder[position]);
  }

  private addPart({ type, text, thinking }: z.infer<typeof Part>): void {
    if (type === 'thinking' || type === 'reasoning')
      this.write('thinking', Array.isArray(thinking) ? thinking.map((part) => part.text).join('') : (thinking ?? text));
    else this.tags.take(text ?? '');
  }

  private write(type: 'text' | 'thinking', text: string | null | undefined): void {
    if (!text) return;
    if (type === 'text') this.text += text;
    else this.thought += text;
    this.onEvent({ type, block: type === 'text' ? 1 : 0, text });
  }

  /** A signature covers the whole text of its block, which arrives in pieces. */
  private addDetail(detail: Detail): void {
    const last = this.details.at(-1);
    const part = detail.type === 'reasoning.summary' ? 'summary' : 'text';
    const goesOn = last?.type === detail.type && last.index === detail.index && !last.signature && !('data' in detail);
    if (!goesOn) return void this.details.push(detail);
    const joined = [last[part], detail[part]].filter(isText).join('');
    Object.assign(last, Object.fromEntries(Object.entries(detail).filter(([, value]) => value)), { [part]: joined });
  }

  private extendCall(delta: z.infer<typeof CallDelta>, atItsPlace: CallDraft | undefined): void {
    const index = delta.index ?? undefined;
    const id = delta.id ?? '';
    const name = delta.function?.name ?? '';
    const given = delta.function?.arguments ?? '';
    const json = typeof given === 'string' ? given : JSON.stringify(given);

    const candidates = this.calls.filter((call) => index === undefined || call.index === index);
    let draft = candidates.findLast((call) => id && call.id === id) ?? candidates.at(-1);
    if (index === undefined && !id && !name) draft = atItsPlace ?? draft;
    // Some servers give every call the same index or none, and some repeat the name in every piece of one call.
    const isAnother = (call: CallDraft) =>
      name !== call.name ||
      (id && call.id && id !== call.id) ||
      (isWhole(call) && (json || (!id && index === undefined)));
    if (!draft || (name && draft.name && isAnother(draft))) {
      draft = { index, id, name, json: '', extra: undefined };
      this.calls.push(draft);
      this.providerReason = '';
    }
    draft.id ||= id;
    draft.name ||= name;
    draft.extra ??= delta.extra_content;
    draft.json += json;
    // More of a call after a finish reason shows that the reply had not ended.
    if (json) this.providerReason = '';
  }

  private count(wire: z.infer<typeof WireUsage>): void {
    this.usage = tokenCounts({
      prompt: wire.prompt_tokens,
      output: wire.completion_tokens,
      total: wire.total_tokens,
      cacheRead: wire.prompt_tokens_details?.cached_tokens ?? wire.prompt_cache_hit_tokens ?? wire.cached_tokens,
      cacheWrite: wire.prompt_tokens_details?.cache_write_tokens,
      cost: wire.cost,
    });
    this.hasUsage = this.isFinished;
  }
}

const isText = (value: unknown) => typeof value === 'string';

function isWhole({ json }: CallDraft): boolean {
  return json.trimEnd().endsWith('}') && !parseToolInput(json).malformed;
}

/** A call without arguments may stream none. */
function isComplete(call: CallDraft): boolean {
  return isWhole(call) || (call.name !== '' && call.json === '');
}
