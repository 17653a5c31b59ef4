// The hosts that a fetch(…) rule speaks about.
import type { Destination } from './action.js';

export interface HostPattern {
  /** Empty for `*`. */
  name: string;
  /** It began with a star, and means the hosts below `name`. */
  isWildcard: boolean;
  port: number | 'any' | undefined;
}

/** In a rule, all the package registries. No host has such a name. */
export const REGISTRIES = '@registries';

const PATTERN = /^(?:\*|(\*\.)?(\[[\da-f:.]+\]|[^\s*/:@?#\\[\]]+))(?::(\*|\d{1,5}))?$/i;

/** One spelling for each host: `URL` settles case, numbers and foreign letters, and this settles the rest. */
export function canonicalHost({ hostname }: URL): string {
  const [, high, low] = /^\[::ffff:([\da-f]+):([\da-f]+)\]$/.exec(hostname) ?? [];
  if (!high || !low) return hostname.replace(/(?<!\.)\.+$/, '');
  return [parseInt(high, 16), parseInt(low, 16)].flatMap((pair) => [pair >> 8, pair & 0xff]).join('.');
}

export function parseHostPattern(text: string): HostPattern | undefined {
  if (text === REGISTRIES) return { name: text, isWildcard: false, port: 'any' };
  const [isValid, star, name, port] = PATTERN.exec(text) ?? [];
  if (!isValid || (name && !URL.canParse(`http://${name}`))) return undefined;
  return {
    name: name ? canonicalHost(new URL(`http://${name}`)) : '',
    isWildcard: !name || star !== undefined,
    port: port === '*' ? 'any' : port ? Number(port) : undefined,
  };
}

export function hostAndPort({ host, port }: Destination): string {
  return port === undefined ? host : `${host}:${port}`;
}

/** Read narrowly: no port means the usual one, and no wildcard reaches a private host. */
export function allowsHost({ name, isWildcard, port }: HostPattern, destination: Destination): boolean {
  if (name === REGISTRIES) return destination.isRegistry === true;
  const { host, isPrivate } = destination;
  const isNamed = isWildcard ? !isPrivate && isBelow(host, name) : host === name;
  return isNamed && (port === destination.port || hasPort(destination, port));
}

/** Read widely: a name also means the hosts below it, and no port means any. */
export function restrictsHost({ name, isWildcard, port }: HostPattern, destination: Destination): boolean {
  if (name === REGISTRIES) return destination.isRegistry === true;
  const isNamed = isBelow(destination.host, name) || (!isWildcard && destination.host === name);
  return isNamed && hasPort(destination, port ?? 'any');
}

function isBelow(host: string, name: string): boolean {
  return name === '' || host.endsWith(`.${name}`);
}

function hasPort({ url, port }: Destination, wanted: HostPattern['port']): boolean {
  return wanted === 'any' || wanted === (port ?? (url.startsWith('https:') ? 443 : 80));
}
