// Follows one approved URL to its page, and has each step to somewhere else judged first.
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Proxies, proxyFor } from '../../../config/proxies.js';
import { codeOf, messageOf } from '../../../base/errors.js';
import { abortable } from '../../../base/waiting.js';
import type { RunControls } from '../../agent/toolbox/tool.js';
import type { Destination } from '../../policy/action.js';
import { hostAndPort } from '../../policy/hosts.js';
import { announces, destinationOf, looksInternal, parseWebUrl } from './destination.js';
import { type Download, download } from './download.js';

const MAX_REDIRECTS = 10;
// Behind a proxy, a resolver that knows no outside name may also never say so.
const PROXIED_LOOKUP_MS = 2000;

export interface Visitor extends Pick<RunControls, 'authorize'> {
  signal: AbortSignal;
  proxies: Proxies;
  resolve?: (name: string) => Promise<LookupAddress[]>;
}

export interface Page extends Download {
  url: URL;
  /** The steps that had to be judged, in words. */
  detours: string[];
}

export async function visit(start: URL, { authorize, signal, proxies, resolve = resolveName }: Visitor): Promise<Page> {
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
    // A look-up already tells a name server something, so it comes only after the name was allowed.
    const lookingUp = resolve(url.hostname.replace(/^\[|\]$/g, ''));
    const isProxied = proxyFor(url, proxies) !== undefined;
    const addresses = await abortable(isProxied ? ifKnownHere(lookingUp) : lookingUp, signal);
    if (addresses.length === 0 && looksInternal(here.host)) {
      await pass([{ ...here, isPrivate: true }], `${here.host} looks like a private name, which the proxy may reach.`);
    }
    const hidden = addresses
      .map(({ address }) => destinationOf(url, address))
      .filter(({ host, isPrivate }) => isPrivate && !announces(here.host, host));
    await pass(hidden, `${here.host} leads to the private address ${hidden.map(({ host }) => host).join(', ')}.`);

    const response = await download(url, { signal, proxies, addresses: isProxied ? undefined : addresses });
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

const ifKnownHere = (lookingUp: Promise<LookupAddress[]>) =>
  Promise.race([lookingUp.catch(() => []), sleep(PROXIED_LOOKUP_MS, [], { ref: false })]);

function resolveName(name: string): Promise<LookupAddress[]> {
  return lookup(name, { all: true }).catch((cause: unknown) => {
    throw new Error(`The name ${name} could not be resolved (${codeOf(cause)}).`, { cause });
  });
}
