import type { Site } from '../site.js';

const BASELINE = ['PATH', 'HOME', 'USER', 'LANG', 'LC_ALL', 'TERM', 'SHELL', 'TMPDIR'];
// A company's proxy usually comes with a certificate authority of its own.
const TRUST = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

/** All that a local server gets. Without the proxy, one that npx or uvx must first download would never start. */
export function environmentFor({ entry, config }: Pick<Site, 'entry' | 'config'>): NodeJS.ProcessEnv {
  const { http, https, exceptions } = config.proxies;
  // We always reach loopback directly, but most programs must be told to.
  const direct = exceptions === '*' ? '*' : [exceptions, 'localhost', '127.0.0.1'].filter(Boolean).join();
  const proxies = http || https ? { HTTP_PROXY: http, HTTPS_PROXY: https, NO_PROXY: direct } : {};
  const own = new Set(Object.keys(entry.env).map((name) => name.toUpperCase()));
  return {
    ...Object.fromEntries(BASELINE.map((name) => [name, config.shellEnv[name]])),
    ...Object.fromEntries(TRUST.map((name) => [name, config.env[name]])),
    // Programs differ on which case they read, so either case in the entry stands in for both.
    ...Object.fromEntries(
      Object.entries(proxies)
        .filter(([name]) => !own.has(name))
        .flatMap(([name, value]) => [name, name.toLowerCase()].map((spelling) => [spelling, value])),
    ),
    ...entry.env,
  };
}
