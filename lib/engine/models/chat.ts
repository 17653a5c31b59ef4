// The OpenAI-compatible chat-completions API, as OpenAI, OpenRouter, DeepSeek, Ollama, vLLM and llama.cpp speak it.
import { factsOf } from './catalog.js';
import { exchange } from './chat/exchange.js';
import { requestBody } from './chat/request.js';
import { type AdapterOptions, connectionOf } from './connection.js';
import { validHistory } from './history.js';
import type { Model } from './model.js';

// OpenAI takes 40 characters, and a repeated id gets a suffix.
const LONGEST_OPENAI_ID = 32;

/** Never throws: a key or an address that cannot be used fails the first `stream`, as a refused one would. */
export function chatModel(options: AdapterOptions): Model {
  const { id, apiModel = id, dialect } = options;
  return {
    id,
    contextWindow: options.contextWindow ?? factsOf(id).contextWindow,
    async stream(request, streamOptions) {
      const connection = connectionOf(options, /\/chat\/completions$/);
      // Servers put the API under /v1, which people leave out.
      if (new URL(connection.address).pathname === '/') connection.address += '/v1';
      const origin = `${connection.address} ${apiModel}`;
      const history = validHistory(request.messages, {
        keepsThought: (thought) => thought.type === 'thinking' && thought.origin === origin,
        isPaused: false,
        longestId: /^(openai\/)?(gpt-|o\d)/.test(apiModel) ? LONGEST_OPENAI_ID : undefined,
      });
      const body = {
        ...requestBody(request, history, { model: apiModel, dialect }),
        ...options.extraBody,
        stream: true,
      };
      return exchange(body, connection, origin, streamOptions);
    },
  };
}
