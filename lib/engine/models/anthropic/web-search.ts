// The API's own search tool, in a request of its own, so that its encrypted blocks never enter a conversation.
import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import type { MessageCreateParamsNonStreaming } from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import { messagesConnection } from '../anthropic.js';
import { type AdapterOptions, type Connection, LONGEST_TIMER_MS, watchOver } from '../connection.js';
import { httpFetch } from '../http-fetch.js';
import type { SearchHit, SearchReply } from '../model.js';
import { explain } from './exchange.js';

const SYSTEM =
  'Search the web once for the text given. Then say in a cited sentence what each of the best pages holds.';

const Tokens = z.number().nullish();
const Answer = z.object({
  content: z.array(z.unknown()),
  usage: z.object({ input_tokens: Tokens, output_tokens: Tokens }).nullish(),
});
const Outcome = z.object({
  type: z.literal('web_search_tool_result'),
  content: z.union([z.array(z.object({ title: z.string(), url: z.string() })), z.object({ error_code: z.string() })]),
});
const Cited = z.object({ citations: z.array(z.object({ url: z.string(), cited_text: z.string() })) });

export async function searchWeb(query: string, options: AdapterOptions, signal: AbortSignal): Promise<SearchReply> {
  const connection = messagesConnection(options);
  const body: MessageCreateParamsNonStreaming = {
    model: connection.modelId,
    max_tokens: 2048,
    system: SYSTEM,
    messages: [{ role: 'user', content: query }],
    tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 1 }],
  };
  signal.throwIfAborted();
  const watch = watchOver(connection, signal);
  try {
    return replyOf(await clientFor(connection, watch.onData).post('/v1/messages', { body, signal: watch.signal }));
  } catch (error) {
    throw watch.signal.aborted ? watch.signal.reason : explain(error, connection);
  } finally {
    watch.stop();
  }
}

/** The base client leaves the SDK's other APIs, two thirds of its code, out of the bundle. */
function clientFor({ apiKey, address, headers }: Connection, onData: (bytes: number) => void): BaseAnthropic {
  // The SDK adds the headers in this variable, which may be another program's credentials, unless they are unset.
  const foreign = (process.env.ANTHROPIC_CUSTOM_HEADERS ?? '').split('\n').map((line) => line.replace(/:.*/s, ''));
  const unset = Object.fromEntries(foreign.map((name) => [name.trim(), undefined]));
  return new BaseAnthropic({
    // Given none, the SDK would look for Anthropic's key, whoever the provider is.
    apiKey: apiKey ?? 'none',
    authToken: null,
    baseURL: address,
    // The SDK sends the key as a bearer token, which older gateways do not read.
    defaultHeaders: { ...unset, 'x-api-key': apiKey ?? 'none', ...headers },
    fetch: httpFetch(onData),
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    streamIdleTimeout: null,
    logLevel: 'off',
    openTelemetry: false,
  });
}

function replyOf(answer: unknown): SearchReply {
  const { content, usage } = Answer.parse(answer);
  const outcomes = content.flatMap((block) => Outcome.safeParse(block).data ?? []).map((block) => block.content);
  const citations = content.flatMap((block) => Cited.safeParse(block).data?.citations ?? []);
  const hits = outcomes
    .flatMap((outcome) => (Array.isArray(outcome) ? outcome : []))
    .map((page): SearchHit => {
      const quotes = citations.filter(({ url }) => url === page.url).map(({ cited_text }) => cited_text);
      return { ...page, snippet: [...new Set(quotes)].join(' ') };
    });
  const [first = { error_code: 'the model did not search' }] = outcomes;
  return {
    hits,
    problem: hits.length === 0 && 'error_code' in first ? first.error_code : undefined,
    usage: { input: usage?.input_tokens ?? 0, output: usage?.output_tokens ?? 0, cache_read: 0, cache_write: 0 },
  };
}
