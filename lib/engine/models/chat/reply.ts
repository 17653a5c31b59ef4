// Builds a reply from raw chunks. Servers differ in what they leave out, so little is taken for granted.
import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { busy } from '../../../protocol/busy-schema.js';
import type { ModelEvent, Reply, ReplyBlock, StopReason, ToolCall, Usage } from '../model.js';
import { parseToolInput } from '../tool-input.js';
import { Detail, type Replay } from './thought.js';

const Text = z.string().nullish();
const Count = z.number().nullish();
const CallDelta = z.object({
  index: Count,
  id: Text,
  function: z.object({ name: Text, arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});
const Delta = z.object({
  content: Text,
  refusal: Text,
  reasoning: Text,
  reasoning_content: Text,
  reasoning_details: z.array(Detail).nullish(),
  tool_calls: z.array(CallDelta).nullish(),
});
const WireUsage = z.object({
  prompt_tokens: Count,
  completion_tokens: Count,
  prompt_tokens_details: z.object({ cached_tokens: Count, cache_write_tokens: Count }).nullish(),
  prompt_cache_hit_tokens: Count,
  cost: Count.catch(undefined),
});
const Chunk = z.object({
  choices: z.array(z.object({ delta: Delta.nullish(), finish_reason: Text })).nullish(),
  usage: WireUsage.nullish(),
});
const chunkSchema = busy(Chunk);

const STOP_REASONS = new Map<string, StopReason>([
  ['stop', 'end'],
  ['eos', 'end'],
  ['eos_token', 'end'],
  ['end_turn', 'end'],
  ['tool_calls', 'tool_use'],
  ['length', 'max_tokens'],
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
  hasStarted = false;
  hasUsage = false;
  private text = '';
  private thought = '';
  private field: Replay['field'];
  private readonly details: Detail[] = [];
  private readonly calls: CallDraft[] = [];
  private usage: Usage = { input: 0, output: 0, cache_read: 0, cache_write: 0 };
  private providerReason = '';

  constructor(private readonly onEvent: (event: ModelEvent) => void) {}

  get isFinished(): boolean {
    return this.providerReason !== '';
  }

  /** Throws a ZodError for a damaged chunk: to skip one could silently change a command. */
  add(raw: unknown): void {
    const { choices, usage } = chunkSchema().parse(raw);
    this.hasStarted = true;
    const [choice] = choices ?? [];
    if (choice?.delta) this.extend(choice.delta);
    this.providerReason = choice?.finish_reason || this.providerReason;
    if (usage) this.count(usage);
  }

  /** `origin` names the endpoint and model, which alone get the thought back. */
  build(model: string, origin: string): Reply {
    const { providerReason, usage, text, field, details } = this;
    const stated = STOP_REASONS.get(providerReason.toLowerCase()) ?? 'other';
    const endedByChoice = stated === 'end' || stated === 'tool_use';
    const last = this.calls.at(-1);
    const calls = last && !endedByChoice && !isWhole(last) ? this.calls.slice(0, -1) : this.calls;

    const content: ReplyBlock[] = [];
    const replay: Replay = {
      field,
      details: details.length > 0 ? details : undefined,
      calls: calls.some(({ extra }) => extra) ? calls.map(({ extra }) => extra) : undefined,
    };
    if (field || replay.details || replay.calls)
      content.push({ type: 'thinking', text: this.thought, signature: JSON.stringify(replay), origin });
    if (text) content.push({ type: 'text', text });
    content.push(...calls.map(toolCallOf));
    // Some servers say "stop" after a call, or "tool_calls" without one.
    const implied = calls.length > 0 ? 'tool_use' : 'end';
    return { content, stopReason: endedByChoice ? implied : stated, providerReason, usage, model };
  }

  private extend(delta: z.infer<typeof Delta>): void {
    // A server that has both fields puts the same text in each.
    const field = delta.reasoning_content ? 'reasoning_content' : 'reasoning';
    const thought = delta[field];
    if (thought) {
      this.field ??= field;
      this.thought += thought;
      this.onEvent({ type: 'thinking', block: 0, text: thought });
    }
    const text = delta.content || delta.refusal;
    if (text) {
      this.text += text;
      this.onEvent({ type: 'text', block: 1, text });
    }
    for (const detail of delta.reasoning_details ?? []) this.addDetail(detail);
    for (const call of delta.tool_calls ?? []) this.extendCall(call);
  }

  /** A signature covers the whole text of its block, which arrives in pieces. */
  private addDetail(detail: Detail): void {
    const last = this.details.at(-1);
    const part = detail.type === 'reasoning.summary' ? 'summary' : 'text';
    const goesOn = last?.type === detail.type && last.index === detail.index && !last.signature && !('data' in detail);
    if (!goesOn) return void this.details.push(detail);
    const joined = [last[part], detail[part]].filter((piece) => typeof piece === 'string').join('');
    Object.assign(last, Object.fromEntries(Object.entries(detail).filter(([, value]) => value)), { [part]: joined });
  }

  private extendCall(delta: z.infer<typeof CallDelta>): void {
    const index = delta.index ?? undefined;
    const id = delta.id ?? '';
    const name = delta.function?.name ?? '';
    const given = delta.function?.arguments ?? '';
    const json = typeof given === 'string' ? given : JSON.stringify(given);

    const candidates = this.calls.filter((call) => index === undefined || call.index === index);
    let draft = candidates.findLast((call) => id && call.id === id) ?? candidates.at(-1);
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

  /** The prompt's count includes what was cached. */
  private count(wire: z.infer<typeof WireUsage>): void {
    const cache_read = wire.prompt_tokens_details?.cached_tokens ?? wire.prompt_cache_hit_tokens ?? 0;
    const cache_write = wire.prompt_tokens_details?.cache_write_tokens ?? 0;
    const input = Math.max(0, (wire.prompt_tokens ?? 0) - cache_read - cache_write);
    this.usage = { input, output: wire.completion_tokens ?? 0, cache_read, cache_write };
    if (typeof wire.cost === 'number') this.usage.cost = wire.cost;
    this.hasUsage = this.isFinished;
  }
}

function isWhole({ json }: CallDraft): boolean {
  return json.trimEnd().endsWith('}') && !parseToolInput(json).malformed;
}

function toolCallOf({ id, name, json }: CallDraft): ToolCall {
  const parsed = name ? parseToolInput(json.trim() || '{}') : { input: {}, malformed: 'The call names no tool.' };
  return { type: 'tool_call', id: id || `call_${randomBytes(12).toString('hex')}`, name, ...parsed };
}
