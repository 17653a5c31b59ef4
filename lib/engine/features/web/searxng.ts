import * as z from 'zod';
import { mayBeFromProxy } from '../../../config/proxies.js';
import { jsonIn } from '../../../base/json.js';
import type { SearchHit } from '../../models/model.js';
import { download, type DownloadOptions } from './download.js';

const SETTING = 'web.searxng_url or SEARXNG_URL';

const Answer = z.object({ results: z.array(z.unknown()), unresponsive_engines: z.array(z.unknown()).optional() });
const Result = z.object({ url: z.string(), title: z.string().catch(''), content: z.string().catch('') });

/** The user chose this address, so it may be private, and may hold a name and password. */
export async function searchSearxng(address: string, query: string, options: DownloadOptions): Promise<SearchHit[]> {
  if (!/^https?:/i.test(address) || !URL.canParse(address)) throw new Error(`${SETTING} is not an http or https URL.`);
  const url = new URL(address);
  url.pathname = url.pathname.replace(/(\/search)?\/*$/, '/search');
  url.searchParams.set('q', query);
  url.searchParams.set('format', 'json');

  const { status, body } = await download(url, options);
  if (status === 403) {
    const orProxy = mayBeFromProxy(url, options.proxies) ? ' If they do, the proxy refused; check NO_PROXY.' : '';
    throw new Error(`SearXNG refused the search. Its settings must list json under search.formats.${orProxy}`);
  }
  const answer = status === 200 ? Answer.safeParse(jsonIn(body.toString())).data : undefined;
  if (!answer) throw new Error(`${url.host} answered HTTP ${status} without search results. Check ${SETTING}.`);
  if (answer.results.length === 0 && answer.unresponsive_engines?.length) {
    throw new Error("Nothing was found, but some of SearXNG's engines did not answer. Try again later.");
  }
  return answer.results
    .flatMap((result) => Result.safeParse(result).data ?? [])
    .map(({ content, ...page }) => ({ ...page, snippet: content }));
}
