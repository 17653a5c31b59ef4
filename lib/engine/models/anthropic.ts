import { isDeepStrictEqual } from 'node:util';
import { exchange, isThinkingRefusal } from './anthropic/exchange.js';
import { requestBody } from './anthropic/request.js';
import { factsOf } from './catalog.js';
import { type AdapterOptions, type Connection, connectionOf } from './connection.js';
import { type Thought, isThought, sealOf, validHistory } from './history.js';
import type { Model, ModelRequest, Reply, StreamOptions } from './model.js';

const FIRST_PARTY_URL = 'https://api.anthropic.com';
const THINKING_REFUSED = "The API refused the signature of the model's earlier thinking. Retrying without it.";

/** Never throws: a key or an address that cannot be used fails the first `stream`, as a refused one would. */
export function anthropicModel(options: AdapterOptions): Model {
  const facts = factsOf(options.id);
  if (options.dialect === 'openrouter') facts.apiId = options.apiModel ?? options.id;
  const contextWindow = options.contextWindow ?? facts.contextWindow;
  const replay = new ThoughtReplay();
  let paused: Reply | undefined;

  async function stream(request: ModelRequest, streamOptions: StreamOptions, isRepaired = false): Promise<Reply> {
    const connection = messagesConnection(options);
    const last = request.messages.at(-1);
    const history = validHistory(request.messages, {
      keepsThought: (thought) => !('origin' in thought) && replay.allows(thought),
      isPaused: last?.role === 'assistant' && isDeepStrictEqual(last.content, paused?.content),
    });
    const thoughts = history.flatMap((entry) => (entry.role === 'assistant' ? entry.content.filter(isThought) : []));
    const target = { ...facts, contextWindow, isFirstParty: connection.address === FIRST_PARTY_URL };
    try {
      const body = { ...requestBody(request, history, target), ...options.extraBody, stream: true as const };
      const reply = await exchange(body, connection, streamOptions);
      if (thoughts.length > 0) replay.accepted();
      if (reply.stopReason === 'pause') paused = reply;
      return reply;
    } catch (error) {
      if (isRepaired || thoughts.length === 0 || !isThinkingRefusal(error)) throw error;
      replay.refused(thoughts);
      streamOptions.onEvent({ type: 'retry', reason: THINKING_REFUSED });
      return stream(request, streamOptions, true);
    }
  }

  return { id: options.id, contextWindow, stream: (request, streamOptions) => stream(request, streamOptions) };
}

/** Which thoughts go back to the API. A signature covers all that precedes it, so one refusal spoils them all. */
class ThoughtReplay {
  private readonly spoiled = new Set<string>();
  private refusalsInARow = 0;

  allows(thought: Thought): boolean {
    // An endpoint that refuses even fresh thoughts would refuse every request once.
    return this.refusalsInARow < 2 && !this.spoiled.has(sealOf(thought));
  }

  accepted(): void {
    this.refusalsInARow = 0;
  }

  refused(thoughts: Thought[]): void {
    this.refusalsInARow++;
    for (const thought of thoughts) this.spoiled.add(sealOf(thought));
  }
}

export function messagesConnection(options: AdapterOptions): Connection {
  // The SDK adds /v1 itself, but other programs want it in the setting.
  return connectionOf(options, /\/v1(\/messages)?$/);
}
