import * as z from 'zod';
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import type { Config } from '../../../config/config.js';
import type { SearchHit } from '../../models/model.js';
import { lenientObject, list, object, TEXT } from '../../tools/input.js';
import type { OfferedTool } from '../../agent/toolbox/tool.js';

const MAX_HITS = 20;

export type Search = (query: string, signal: AbortSignal) => Promise<SearchHit[]>;

const searchInput = lenientObject({
  query: z.string().trim().min(1).max(1000),
  limit: z.number().int().min(1).optional(),
});

export const webSearch = (backend: () => Search | undefined): OfferedTool<z.output<typeof searchInput>> => ({
  name: 'web_search',
  toolset: 'web',
  description: 'Search the web for titles, URLs and snippets.',
  input: searchInput,
  jsonSchema: object({ query: TEXT, limit: { type: 'integer' } }, 'query'),
  readOnly: true,
  summarize: ({ query }) => query,

  prepare: async ({ query, limit = 5 }, { signal }) => ({
    action: { kind: 'inspect', subject: query },
    async run() {
      const search = backend();
      if (!search) throw new Error('No web search is configured any more.');
      const hits = (await search(query, signal)).slice(0, Math.min(limit, MAX_HITS));
      return { text: hits.map(describe).join('\n\n') || 'Nothing was found. Try other words.' };
    },
  }),
});

function describe({ title, url, snippet }: SearchHit, index: number): string {
  const lines = [`${index + 1}. ${title}`, url, snippet].map((line) => clipEnd(oneLine(line), 600));
  return lines.filter(Boolean).join('\n');
}

const extractInput = lenientObject({
  urls: z.array(z.string().trim().min(1).max(8000)).min(1).max(5),
  offset: z.number().int().nonnegative().optional(),
});

export const webExtract = (config: Config): OfferedTool<z.output<typeof extractInput>> => ({
  name: 'web_extract',
  description: 'Read up to 5 web pages as Markdown, 15000 characters of each from offset.',
  toolset: 'web',
  input: extractInput,
  jsonSchema: object({ urls: list(TEXT), offset: { type: 'integer' } }, 'urls'),
  readOnly: true,
  summarize: ({ urls }) => urls.join(' '),

  async prepare({ urls, offset = 0 }, { signal }) {
    const { prepareExtract } = await import('./extract.js');
    return prepareExtract(urls, offset, { signal, proxies: config.proxies });
  },
});
