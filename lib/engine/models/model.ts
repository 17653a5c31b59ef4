// The provider-neutral conversation. Sessions store these blocks, so a change here is a change of stored format.
import * as z from 'zod';
import type { ReasoningLevel } from '../../protocol/tuning.js';

export const ToolCall = z.object({
  type: z.literal('tool_call'),
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
  /** Why the arguments could not be parsed. Such a call never runs; it is answered with this reason. */
  malformed: z.string().optional(),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const ReplyBlock = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('thinking'),
    text: z.string(),
    signature: z.string(),
    /** The chat-completions endpoint and model that it came from. Anthropic's thoughts have none. */
    origin: z.string().optional(),
  }),
  z.object({ type: z.literal('redacted_thinking'), data: z.string() }),
  ToolCall,
]);
export type ReplyBlock = z.infer<typeof ReplyBlock>;

export const Image = z.object({
  mime: z.string(),
  /** Base 64. */
  data: z.string(),
});
export type Image = z.infer<typeof Image>;

export type Message =
  | { role: 'user'; text: string; images?: Image[] }
  | { role: 'assistant'; content: ReplyBlock[] }
  | { role: 'tool'; callId: string; text: string; images?: Image[]; isError: boolean };

export const Usage = z.object({
  /** Input tokens that were neither read from the cache nor written to it. */
  input: z.number(),
  output: z.number(),
  cache_read: z.number(),
  cache_write: z.number(),
  /** Dollars, where the provider says. */
  cost: z.number().optional(),
});
export type Usage = z.infer<typeof Usage>;

export type StopReason =
  | 'end'
  | 'tool_use'
  | 'max_tokens'
  /** The provider paused a long turn, and continues when sent the reply back. */
  | 'pause'
  | 'refusal'
  | 'context_full'
  /** A reason that this version does not know, or a failure on the provider's side: see `providerReason`. */
  | 'other';

export interface Reply {
  /** Whole blocks only, in order. A call that was cut off is dropped. */
  content: ReplyBlock[];
  stopReason: StopReason;
  providerReason: string;
  usage: Usage;
  /** What really answered, which after a fallback is not the model that was asked. */
  model: string;
}

export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  tools: ToolDefinition[];
  /** As stored, gaps and all. The adapter makes of it a history that its API accepts. */
  messages: Message[];
  /** Undefined leaves it to the model. */
  reasoning?: ReasoningLevel;
  /** Pay for the provider's fast tier. */
  isFast?: boolean;
}

export type ModelEvent =
  /** `block` numbers the reply's blocks, so that text on both sides of a thought stays apart. */
  | { type: 'text' | 'thinking'; block: number; text: string }
  /** What has streamed so far is void, and the request goes out again. `reason` is one line for the user. */
  | { type: 'retry'; reason: string };

export interface StreamOptions {
  signal: AbortSignal;
  onEvent(event: ModelEvent): void;
}

export interface Model {
  readonly id: string;
  readonly contextWindow: number;
  /** Resolves only with a finished reply. Rejects with a `ModelError`, or at once with the signal's reason. */
  stream(request: ModelRequest, options: StreamOptions): Promise<Reply>;
}

export type ModelErrorKind =
  /** The key was refused. */
  | 'auth'
  /** The request is too long for the model. */
  | 'too_long'
  /** The request was refused, and would be again. */
  | 'rejected'
  /** Worth another try: an overload, a rate limit, a lost connection, a stall. */
  | 'transient';

/** `message` is one line that names the cause and the fix. */
export class ModelError extends Error {
  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    readonly details: { retryAfterMs?: number; status?: number; detail?: string; cause?: unknown } = {},
  ) {
    super(message, { cause: details.cause });
  }
}

export interface SearchHit {
  title: string;
  url: string;
  snippet: string;
}

/** What a provider's own web search gave. A failed search has used tokens too. */
export interface SearchReply {
  hits: SearchHit[];
  problem?: string;
  usage: Usage;
}
