import * as z from 'zod';
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import type { Extension } from '../../agent/session/extension.js';
import type { SessionScope } from '../../agent/session/scope.js';
import type { OfferedTool } from '../../agent/toolbox/tool.js';
import type { SearchHit } from '../../models/model.js';
import { lenientObject, object, TEXT } from '../../tools/input.js';

const MAX_HITS = 20;

const input = lenientObject({ query: z.string().trim().min(1).max(1000), limit: z.number().int().min(1).optional() });

const webSearch: OfferedTool<z.output<typeof input>> = {
  name: 'web_search',
  toolset: 'web',
  description: 'Search the web for titles, URLs and snippets.',
  input,
  jsonSchema: object({ query: TEXT, limit: { type: 'integer' } }, 'query'),
  readOnly: true,
  summarize: ({ query }) => query,

  prepare: async ({ query, limit = 5 }, { session, signal }) => ({
    action: { kind: 'inspect', subject: query },
    async run() {
      const search = backendOf(session);
      if (!search) throw new Error('No web search is configured any more.');
      const hits = (await search(query, signal)).slice(0, Math.min(limit, MAX_HITS));
      return { text: hits.map(describe).join('\n\n') || 'Nothing was found. Try other words.' };
    },
  }),
};

/** Offers the tool only while something can serve it. */
export function webSearchFor(session: SessionScope): Extension {
  return { tools: () => (backendOf(session) ? [webSearch] : []) };
}

function backendOf(session: SessionScope): ((query: string, signal: AbortSignal) => Promise<SearchHit[]>) | undefined {
  const { settings, fileEnv, shellEnv, proxies } = session.services.config;
  const searxng = settings['web.searxng_url'] || fileEnv.SEARXNG_URL || shellEnv.SEARXNG_URL;
  if (searxng)
    return async (query, signal) => (await import('./searxng.js')).searchSearxng(searxng, query, { signal, proxies });

  const { model, meter } = session;
  const { searchWeb } = model;
  if (!searchWeb) return undefined;
  return async (query, signal) => {
    const { id } = model;
    await meter.admit({ id }, signal);
    const { hits, problem, usage } = await searchWeb(query, signal);
    meter.count('web_search', id, usage);
    if (problem) throw new Error(`The provider's search failed (${problem}).`);
    return hits;
  };
}

function describe({ title, url, snippet }: SearchHit, index: number): string {
  const lines = [`${index + 1}. ${title}`, url, snippet].map((line) => clipEnd(oneLine(line), 600));
  return lines.filter(Boolean).join('\n');
}
