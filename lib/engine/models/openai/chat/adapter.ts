// The OpenAI-compatible chat-completions API, as OpenRouter, DeepSeek, Ollama, vLLM, llama.cpp and many more speak it.
import type { Route } from '../../../../config/providers/resolve-route.js';
import type { Adapter } from '../../adapter.js';
import { ReplyBuilder } from './reply.js';
import { requestBody } from './request.js';
import { CLOSING_GRACE_MS, exchange, readEvents } from '../../transport/exchange.js';
import { validHistory } from '../../history.js';
import { DONE, eventsIn, openAiClient } from '../client.js';

// OpenAI takes 40 characters, and a repeated id gets a suffix.
const LONGEST_OPENAI_ID = 32;
// The usage follows the finish reason, in a chunk of its own.
const USAGE_GRACE_MS = 3000;

export const chatAdapter: Adapter = (request, connection, options) => {
  const { route } = connection;
  const { apiModel: model, dialect } = route;
  const origin = `${connection.address} ${model}`;
  const history = validHistory(request.messages, {
    keepsThought: (thought) => thought.type === 'thinking' && thought.origin === origin,
    isPaused: false,
    longestId: /^(openai\/)?(gpt-|o\d)/.test(model) ? LONGEST_OPENAI_ID : undefined,
  });
  const wantsReasoningField = isKnownToWantReasoning(route) || request.workarounds.has('empty_reasoning');
  const body = { ...requestBody(request, history, { model, dialect, wantsReasoningField }), ...route.extraBody };

  return exchange(connection, options.signal, async (wire) => {
    const reply = new ReplyBuilder((event) => options.onEvent(event));
    const sent = openAiClient(connection, wire).chat.completions.create(
      { ...body, stream: true },
      { signal: wire.signal },
    );
    let isDone = false;
    await readEvents(wire, eventsIn(await sent.asResponse()), reply, (chunk) => {
      if (isDone) return;
      isDone = chunk === DONE;
      if (isDone) reply.end();
      else reply.add(chunk);
      const grace = isDone || reply.hasUsage ? CLOSING_GRACE_MS : USAGE_GRACE_MS;
      wire.closeIn(reply.isFinished ? grace : undefined);
    });
    return reply.build(route.model, origin);
  });
};

/** Other hosts of the same models refuse the field. */
function isKnownToWantReasoning({ dialect, apiModel }: Route): boolean {
  return dialect ? /^(deepseek|kimi)/.test(dialect) : /^kimi/i.test(apiModel);
}
