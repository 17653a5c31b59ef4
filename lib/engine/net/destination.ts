import ipaddr from 'ipaddr.js';
import type { Destination } from '../policy/action.js';
import { canonicalHost } from '../policy/hosts.js';

const PRIVATE_DOMAIN = /\.(internal|intranet|local|localdomain|lan|corp|home|private|svc|consul|arpa)$/;

/** `base` is the page that redirects here. Without one, a missing scheme is https. */
export function parseWebUrl(text: string, base?: URL): URL {
  const whole = base || /^[a-z][a-z\d+.-]*:(?!\d+(\/|$))/i.test(text) ? text : `https://${text}`;
  if (!URL.canParse(whole, base?.href)) throw new Error(`"${text}" is not a URL.`);
  const url = new URL(whole, base);
  if (!/^https?:$/.test(url.protocol)) throw new Error(`Only http and https can be fetched, not ${url.protocol}`);
  if (url.username || url.password) throw new Error('A URL with a user name or password is not fetched.');
  url.hash = '';
  return url;
}

/** Where the URL says that it goes or, given the `address` that its name led to, where it really does. */
export function destinationOf(url: URL, address?: string): Destination {
  const host = canonicalHost(address ? new URL(`http://${address.includes(':') ? `[${address}]` : address}`) : url);
  return {
    url: url.href,
    host,
    ...(url.port && { port: Number(url.port) }),
    isPrivate: isLocalName(host) || rangeOf(host) !== 'unicast',
  };
}

/** Whether a host, as written, already told the user that it leads to this private address. */
export function announces(host: string, addressHost: string): boolean {
  return host === addressHost || (isLocalName(host) && rangeOf(addressHost) === 'loopback');
}

/** For a name that only the proxy can resolve: whether its form alone says that it lies on a private network. */
export function looksInternal(name: string): boolean {
  // Public name servers exist that answer with whatever address a name spells.
  const spelt = [...name.matchAll(/(?<!\d)(?=((?:\d{1,3}[.-]){3}\d{1,3})(?!\d))/g)];
  return (
    !name.includes('.') ||
    PRIVATE_DOMAIN.test(name) ||
    spelt.some(([, address = '']) => rangeOf(address.replaceAll('-', '.')) !== 'unicast')
  );
}

export function isLoopback(url: URL): boolean {
  const host = canonicalHost(url);
  return isLocalName(host) || ['loopback', 'unspecified'].includes(rangeOf(host));
}

const isLocalName = (host: string) => host === 'localhost' || host.endsWith('.localhost');

/** A name counts as public until it is resolved. */
function rangeOf(host: string): string {
  const bare = host.replace(/^\[|\]$/g, '');
  if (!ipaddr.isValid(bare)) return 'unicast';
  const address = ipaddr.process(bare);
  // A network without IPv4 reaches it through addresses that end in the IPv4 one.
  if (address.range() === 'rfc6052') return ipaddr.fromByteArray(address.toByteArray().slice(12)).range();
  return address.range();
}
