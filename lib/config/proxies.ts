// The proxy variables, read as curl reads them. `proxy-from-env` sees only process.env, not the home's .env, and takes
// neither `corp.example` for its subdomains nor `proxy:3128` for plain HTTP.
import { BlockList, isIP } from 'node:net';

export interface Proxies {
  http?: string;
  https?: string;
  /** The hosts that are reached directly. */
  exceptions?: string;
}

const ALWAYS_DIRECT = ['localhost', '127.0.0.0/8', '::1', '0.0.0.0'];

export function proxiesIn(env: NodeJS.ProcessEnv): Proxies {
  const read = (name: string) => (env[name] || env[name.toUpperCase()])?.trim() || undefined;
  return { http: read('http_proxy'), https: read('https_proxy'), exceptions: read('no_proxy') };
}

/** The proxy's address, which may hold a password. Undefined for a direct connection. */
export function proxyFor(url: URL, proxies: Proxies): string | undefined {
  const proxy = url.protocol === 'https:' ? proxies.https : proxies.http;
  if (!proxy) return undefined;
  const exceptions = [...ALWAYS_DIRECT, ...(proxies.exceptions?.toLowerCase().split(/[\s,;]+/) ?? [])];
  if (exceptions.some((exception) => covers(exception, url))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** Over plain HTTP there is no tunnel, so an error status may be the proxy's own. */
export function mayBeFromProxy(url: URL, proxies: Proxies): boolean {
  return url.protocol === 'http:' && proxyFor(url, proxies) !== undefined;
}

function covers(exception: string, url: URL): boolean {
  if (exception === '*') return true;
  const [, named = exception, port] = /^(\[.+\]|[^:]+):(\d+)$/.exec(exception) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const [host, pattern] = [bare(url.hostname), bare(named).replace(/^\*?\./, '')];
  return isIP(host) ? isInRange(host, pattern) : pattern !== '' && `.${host}`.endsWith(`.${pattern}`);
}

const bare = (host: string) => host.replace(/^\[|\]$|\.$/g, '');
const familyOf = (address: string) => (isIP(address) === 4 ? 'ipv4' : 'ipv6');

function isInRange(address: string, range: string): boolean {
  const [network = '', bits] = range.split('/');
  const width = isIP(network) === 4 ? 32 : 128;
  const prefix = Number(bits ?? width);
  if (!isIP(network) || !Number.isInteger(prefix) || prefix < 0 || prefix > width) return false;
  const list = new BlockList();
  list.addSubnet(network, prefix, familyOf(network));
  return list.check(address, familyOf(address));
}
