// What the engine asks of a model and gets back, whichever provider serves it.
import type { ReasoningLevel } from '../../protocol/conventions.js';
import type { Image, ReplyBlock, Usage } from '../store/sessions/blocks.js';

export type Message =
  | { role: 'user'; text: string; images?: Image[] }
  | { role: 'assistant'; content: ReplyBlock[]; voidsThoughts?: boolean }
  | { role: 'tool'; callId: string; text: string; images?: Image[]; isError: boolean; loadedTools?: string[] };

export type StopReason =
  | 'end'
  | 'tool_use'
  | 'max_tokens'
  /** The provider paused a long turn, and continues when sent the reply back. */
  | 'pause'
  | 'refusal'
  | 'context_full'
  /** The model meant to make a call, and none could be read. */
  | 'bad_call'
  /** A reason that this version does not know, or a failure on the provider's side: see `providerReason`. */
  | 'other';

export interface Reply {
  /** Whole blocks only, in order. A call that was cut off is dropped. */
  content: ReplyBlock[];
  stopReason: StopReason;
  providerReason: string;
  /** More on why it stopped, fit to be shown. */
  explanation?: string;
  /** The endpoint refused the thoughts before this reply, so they are never sent again. */
  voidsThoughts?: boolean;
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
  /** All that a search can load. Those that it has loaded are among `tools` too. */
  lateTools?: ToolDefinition[];
  /** The same for requests that share a prefix. */
  cacheKey?: string;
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
  | { type: 'retry'; reason: string }
  /** What has streamed so far is void, and its true reading follows. */
  | { type: 'revise' };

export interface StreamOptions {
  signal: AbortSignal;
  onEvent(event: ModelEvent): void;
}

export interface Model {
  readonly id: string;
  /** The well-known provider that serves it. */
  readonly provider?: string;
  readonly contextWindow: number;
  /** Resolves once `contextWindow` is as well known as it can be. Never rejects. */
  learnWindow?(signal: AbortSignal): Promise<void>;
  /** Resolves only with a finished reply. Rejects with a `ModelError`, or at once with the signal's reason. */
  stream(request: ModelRequest, options: StreamOptions): Promise<Reply>;
}

export type ModelErrorKind =
  /** The key was refused. */
  | 'auth'
  /** The request is too long for the model. */
  | 'too_long'
  /** The account's credit or quota is spent. */
  | 'no_funds'
  /** The server could not read the call that the model made. */
  | 'bad_call'
  /** The request was refused, and would be again. */
  | 'rejected'
  /** Worth another try: an overload, a rate limit, a lost connection, a stall. */
  | 'transient';

export interface ModelErrorDetails {
  /** What the user can do about it. */
  advice?: string;
  status?: number;
  /** The server's own words. */
  detail?: string;
  /** The field of the request that the server blames. */
  param?: string;
  retryAfterMs?: number;
  /** The model's window, as the server states it. */
  contextWindow?: number;
  /** Something answered, but not this API. */
  isOtherApi?: boolean;
  cause?: unknown;
}

/** `message` is one line: the `problem`, then any advice. */
export class ModelError extends Error {
  constructor(
    readonly kind: ModelErrorKind,
    readonly problem: string,
    readonly details: ModelErrorDetails = {},
  ) {
    super(details.advice ? `${problem} ${details.advice}` : problem, { cause: details.cause });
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
