// Follows one approved URL to its page, and has each step to somewhere else judged first.
import { messageOf } from '../../../base/errors.js';
import type { RunControls } from '../../agent/toolbox/tool.js';
import type { Destination } from '../../policy/action.js';
import { hostAndPort } from '../../policy/hosts.js';
import { destinationOf, parseWebUrl } from '../../net/destination.js';
import { resolveOnce, type Resolving } from '../../net/resolve.js';
import { type Download, download } from './download.js';

const MAX_REDIRECTS = 10;

export interface Visitor extends Pick<RunControls, 'authorize'>, Resolving {}

export interface Page extends Download {
  url: URL;
  /** The steps that had to be judged, in words. */
  detours: string[];
}

export async function visit(start: URL, { authorize, signal, proxies, resolve }: Visitor): Promise<Page> {
  const detours: string[] = [];
  const granted = new Set([placeOf(destinationOf(start))]);

  async function pass(destinations: Destination[], detour: string): Promise<void> {
    const fresh = destinations.filter((destination) => !granted.has(placeOf(destination)));
    if (fresh.length === 0) return;
    await authorize({ kind: 'fetch', destinations: fresh, detour }).catch((cause: unknown) => {
      throw new Error(`${detour} ${messageOf(cause)}`, { cause });
    });
    for (const destination of fresh) granted.add(placeOf(destination));
    detours.push(detour);
  }

  for (let url = start, hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const here = destinationOf(url);
    const addresses = await resolveOnce(url, { signal, proxies, resolve }, pass);
    const response = await download(url, { signal, proxies, addresses });
    if (!response.redirect) return { ...response, url, detours };
    url = parseWebUrl(response.redirect, url);
    const next = destinationOf(url);
    const isUpgrade = url.protocol === 'https:' && next.host === here.host && !next.port && !here.port;
    if (isUpgrade) granted.add(placeOf(next));
    await pass([next], `${hostAndPort(here)} redirects to ${url.origin}.`);
  }
  throw new Error(`It redirects more than ${MAX_REDIRECTS} times.`);
}

const placeOf = (destination: Destination) =>
  `${new URL(destination.url).protocol}${hostAndPort(destination)} ${destination.isPrivate}`;
