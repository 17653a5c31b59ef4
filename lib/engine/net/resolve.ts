import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Proxies, proxyFor } from '../../config/proxies.js';
import { codeOf } from '../../base/errors.js';
import { abortable } from '../../base/waiting.js';
import type { Destination } from '../policy/action.js';
import { announces, destinationOf, looksInternal } from './destination.js';

// Behind a proxy, a resolver that knows no outside name may also never say so.
const PROXIED_LOOKUP_MS = 2000;

export interface Resolving {
  signal: AbortSignal;
  proxies: Proxies;
  resolve?: ((name: string) => Promise<LookupAddress[]>) | undefined;
}

/**
 * The addresses to connect to, or undefined if the user's proxy connects. `pass` rejects unless the private ones are
 * granted. A look-up already tells a name server something, so call this only after the name was allowed.
 */
export async function resolveOnce(
  url: URL,
  { signal, proxies, resolve = resolveName }: Resolving,
  pass: (destinations: Destination[], detour: string) => Promise<void>,
): Promise<LookupAddress[] | undefined> {
  const here = destinationOf(url);
  const lookingUp = resolve(url.hostname.replace(/^\[|\]$/g, ''));
  const isProxied = proxyFor(url, proxies) !== undefined;
  const addresses = await abortable(isProxied ? ifKnownHere(lookingUp) : lookingUp, signal);
  if (addresses.length === 0 && looksInternal(here.host)) {
    await pass([{ ...here, isPrivate: true }], `${here.host} looks like a private name, which the proxy may reach.`);
  }
  const hidden = addresses
    .map(({ address }) => destinationOf(url, address))
    .filter(({ host, isPrivate }) => isPrivate && !announces(here.host, host));
  if (hidden.length > 0)
    await pass(hidden, `${here.host} leads to the private address ${hidden.map(({ host }) => host).join(', ')}.`);
  return isProxied ? undefined : addresses;
}

const ifKnownHere = (lookingUp: Promise<LookupAddress[]>) =>
  Promise.race([lookingUp.catch(() => []), sleep(PROXIED_LOOKUP_MS, [], { ref: false })]);

function resolveName(name: string): Promise<LookupAddress[]> {
  return lookup(name, { all: true }).catch((cause: unknown) => {
    throw new Error(`The name ${name} could not be resolved (${codeOf(cause)}).`, { cause });
  });
}
