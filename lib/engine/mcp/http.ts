import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { OAuthError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { codeOf, messageOf } from '../../text/errors.js';
import { fetchFor } from './fetch.js';
import { savedLogin } from './oauth.js';
import { LoginNeeded, NotDelivered, type Site, TOO_LARGE } from './site.js';

// What servers answer to a session that they have forgotten.
const UNKNOWN_SESSION = [400, 404];

export interface Remote {
  transport: Transport;
  /** Puts a failure of the transport in the user's terms. */
  explain(error: unknown): Error;
  /** Lets the server free what it holds for us. */
  leave(): Promise<void>;
}

export function openRemote(site: Site, lifetime: AbortSignal, onLost: (reason: string) => void): Remote {
  const url = new URL(site.entry.url ?? '');
  const options = { fetch: fetchFor(site, lifetime, () => onLost(TOO_LARGE)), authProvider: savedLogin(site) };
  const explain = (error: unknown) => explainFailure(error, site, url);
  if (site.entry.transport !== 'sse') {
    const transport = new StreamableHTTPClientTransport(url, options);
    return { transport, explain, leave: () => transport.terminateSession() };
  }
  const transport: Transport = new SSEClientTransport(url, options);
  let hasSpoken = false;
  transport.onmessage = () => (hasSpoken = true);
  // The stream would reopen by itself, but as a new session that nobody has initialised.
  transport.onerror = (error) => hasSpoken && error instanceof SseError && onLost('Its event stream ended.');
  return { transport, explain, leave: async () => {} };
}

function explainFailure(error: unknown, { name, entry }: Site, { host }: URL): Error {
  const status = error instanceof StreamableHTTPError || error instanceof SseError ? error.code : undefined;
  if (status === 401 || error instanceof UnauthorizedError || error instanceof OAuthError) {
    const sendsKey = Object.keys(entry.headers).some((header) => /authorization|key|token/i.test(header));
    return sendsKey
      ? new Error(`${host} refused the key (HTTP 401); check headers in config.yaml.`)
      : new LoginNeeded(name);
  }
  if (status && status > 0) {
    const Kind = UNKNOWN_SESSION.includes(status) ? NotDelivered : Error;
    return new Kind(`${host} answered HTTP ${status}; check url and transport in config.yaml.`, { cause: error });
  }
  const code = codeOf(error) ?? '';
  if (/CERT|SIGNATURE/.test(code)) {
    return new Error(`TLS with ${host} failed (${code}); check ssl_verify and client_cert in config.yaml.`);
  }
  if (code === 'ECONNREFUSED') return new NotDelivered(`Nothing listens at ${host}; check that the server is running.`);
  return new Error(code ? `The connection to ${host} failed (${code}).` : messageOf(error));
}
