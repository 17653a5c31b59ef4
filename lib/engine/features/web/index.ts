import type { Config } from '../../../config/config.js';
import type { Session } from '../../agent/session/session.js';
import type { ModelAccess } from '../../agent/model/access.js';
import type { Meter } from '../../agent/model/meter.js';
import type { Feature } from '../feature.js';
import { type Search, webExtract, webSearch } from './tools.js';

/** web_search is offered only while something can serve it. */
export function web({ services: { config }, model, meter }: Session): Feature {
  const backend = () => searxngOf(config) ?? providerSearchOf(model, meter);
  const [extract, search] = [webExtract(config), webSearch(backend)];
  return { tools: () => (backend() ? [extract, search] : [extract]) };
}

function searxngOf({ settings, fileEnv, shellEnv, proxies }: Config): Search | undefined {
  const address = settings['web.searxng_url'] || fileEnv.SEARXNG_URL || shellEnv.SEARXNG_URL;
  if (!address) return undefined;
  return async (query, signal) => (await import('./searxng.js')).searchSearxng(address, query, { signal, proxies });
}

function providerSearchOf(model: ModelAccess, meter: Meter): Search | undefined {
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
