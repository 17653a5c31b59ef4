import * as z from 'zod';
import { clipEnd } from '../../../base/clip.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { OfferedTool } from './tool.js';

const DEFAULT_LIMIT = 5;
const MAX_LIMIT = 20;
const MAX_INDEX_LENGTH = 4000;

const input = z.object({
  query: z.string().describe('Exact tool names, or a few keywords'),
  limit: z.coerce.number().int().positive().optional(),
});

/** The way to the tools whose definitions are left out of requests until they are wanted. */
export function toolSearch(deferred: OfferedTool[], log: SessionLog): OfferedTool<z.output<typeof input>> {
  return {
    name: 'tool_search',
    toolset: 'tool_search',
    description: `Load more tools; those found can then be called. Available:\n${indexOf(deferred)}`,
    input,
    readOnly: true,
    summarize: ({ query }) => query,
    prepare: async ({ query, limit = DEFAULT_LIMIT }) => ({
      action: { kind: 'inspect' },
      async run() {
        const found = search(deferred, query).slice(0, Math.min(limit, MAX_LIMIT));
        if (found.length === 0) return { text: 'No tool matches. Try other keywords, or the name of a toolset.' };
        const names = found.map(({ name }) => name);
        log.append({ type: 'tools_loaded', names });
        const lines = found.map(({ name, description }) => `${name}: ${clipEnd(description, 200)}`);
        return { text: `Loaded:\n${lines.join('\n')}`, display: names.join('\n'), loadedTools: names };
      },
    }),
  };
}

/** Each toolset gets an equal share, so that a server with hundreds of tools hides no other. */
function indexOf(tools: OfferedTool[]): string {
  const toolsets = [...new Set(tools.map(({ toolset }) => toolset))];
  const lines = toolsets.map((toolset) => {
    const names = tools.filter((tool) => tool.toolset === toolset).map(({ name }) => name.replace(/^mcp__.+?__/, ''));
    return clipEnd(
      `${toolset} (${names.length}): ${names.join(', ')}`,
      Math.max(60, MAX_INDEX_LENGTH / toolsets.length),
    );
  });
  return clipEnd(lines.join('\n'), 2 * MAX_INDEX_LENGTH);
}

function search(tools: OfferedTool[], query: string): OfferedTool[] {
  const given = query.toLowerCase().split(/[\s,]+/);
  const isNamed = ({ name }: OfferedTool) => given.includes(name.toLowerCase());
  if (tools.some(isNamed)) return tools.filter(isNamed);

  const indexed = tools.map((tool) => ({
    tool,
    name: wordsOf(`${tool.toolset} ${tool.name}`),
    about: wordsOf(tool.description),
    score: 0,
  }));
  for (const word of new Set(wordsOf(query))) {
    const hits = indexed.filter(({ name, about }) => name.includes(word) || about.includes(word));
    // A word that few tools have says the most.
    for (const hit of hits) hit.score += (hit.name.includes(word) ? 3 : 1) * Math.log(1 + tools.length / hits.length);
  }
  return indexed
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}

/** Splits camelCase and snake_case, and drops a plural's s. */
function wordsOf(text: string): string[] {
  const words =
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/\p{L}+|\d+/gu) ?? [];
  return words.map((word) => word.replace(/(?<=...)s$/, ''));
}
