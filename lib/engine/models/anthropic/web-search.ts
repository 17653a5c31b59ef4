// The API's own search tool, in a request of its own, so that its encrypted blocks never enter a conversation.
import type { MessageCreateParamsNonStreaming } from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import type { Route } from '../../../config/providers/resolve-route.js';
import { factsOf } from '../catalog/catalog.js';
import { Connection } from '../transport/connection.js';
import { exchange } from '../transport/exchange.js';
import type { SearchHit, SearchReply } from '../model.js';
import { messagesClient } from './client.js';

const SYSTEM =
  'Search the web once for the text given. Then say in a cited sentence what each of the best pages holds.';
/** Anthropic's list price. A search that fails is not billed. */
const USD_A_SEARCH = 0.01;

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

export function searchWeb(
  query: string,
  route: Route,
  apiKey: string | undefined,
  signal: AbortSignal,
): Promise<SearchReply> {
  const connection = new Connection(route, apiKey);
  const body: MessageCreateParamsNonStreaming = {
    model: factsOf(route.apiModel).apiId,
    max_tokens: 2048,
    system: SYSTEM,
    messages: [{ role: 'user', content: query }],
    tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 1 }],
    // Limits on who may serve a request hold for a search too.
    ...(route.extraBody.provider !== undefined && { provider: route.extraBody.provider }),
  };
  return exchange(connection, signal, async (wire) =>
    replyOf(await (await messagesClient(connection, wire)).create(body, { signal: wire.signal })),
  );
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
    usage: {
      input: usage?.input_tokens ?? 0,
      output: usage?.output_tokens ?? 0,
      cache_read: 0,
      cache_write: 0,
      fees: outcomes.filter(Array.isArray).length * USD_A_SEARCH,
    },
  };
}
