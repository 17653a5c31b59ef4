// Revisions up to 2025-11-25.
import { Client as SdkClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ElicitRequestSchema,
  ListRootsRequestSchema,
  McpError,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../../../base/errors.js';
import { AnyResult, capabilitiesOf, type Client, CLIENT_INFO, type Host, NO_TIMEOUT } from './client.js';
import { isTurnedAway, RevisionRefused, RpcError } from '../failures.js';

export function handshakeClient(host: Host): Client {
  const { roots, elicit, wire } = host;
  const client = new SdkClient(CLIENT_INFO, { capabilities: capabilitiesOf(host) });
  if (elicit) client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) => elicit(params, signal));
  if (roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
  client.fallbackNotificationHandler = async ({ method, params }) => host.onNotification(method, params);
  client.onerror = (error) => host.onTrouble(error);

  let version: unknown;
  let streamFailure: unknown;
  const transport = 'url' in wire ? remoteTransport(wire.url, wire.fetch) : wire.transport();
  transport.onmessage = (message) => (version ??= 'result' in message ? message.result.protocolVersion : undefined);

  function remoteTransport(url: URL, fetch: FetchLike): Transport {
    if (host.context.entry.transport !== 'sse') {
      // From 2026-07-28 on, a gateway routes by this header, and the first request does not know what it will meet.
      const routable: FetchLike = (address, init) => {
        const headers = new Headers(init?.headers);
        if (!version) headers.set('mcp-method', 'initialize');
        return fetch(address, { ...init, headers });
      };
      return new StreamableHTTPClientTransport(url, { fetch: routable });
    }
    // The stream's reader keeps nothing of an error but its words.
    const noting: FetchLike = (...request) =>
      fetch(...request).catch((error: unknown) => Promise.reject((streamFailure = error)));
    const sse: Transport = new SSEClientTransport(url, { fetch: noting });
    // The stream would reopen by itself, but as a new session that nobody has initialised.
    sse.onerror = (error) => version && error instanceof SseError && host.onLost('Its event stream ended.');
    return sse;
  }

  function rethrow(error: unknown): never {
    if (error instanceof McpError) throw new RpcError(error.code, error.message);
    throw error instanceof SseError ? (streamFailure ?? error) : error;
  }

  return {
    async connect() {
      try {
        await client.connect(transport, { timeout: NO_TIMEOUT }).catch(rethrow);
      } catch (error) {
        const isUnknownVersion = typeof version === 'string' && !SUPPORTED_PROTOCOL_VERSIONS.includes(version);
        const isRefusal = error instanceof RpcError || isTurnedAway(error) || isUnknownVersion;
        throw isRefusal ? new RevisionRefused(messageOf(error)) : error;
      }
      return client.getServerCapabilities() ?? {};
    },
    request: (method, params, options) => client.request({ method, params }, AnyResult, options).catch(rethrow),
    ...('url' in wire && { ping: () => client.ping().catch(rethrow) }),
    ...(transport instanceof StreamableHTTPClientTransport && { leave: () => transport.terminateSession() }),
    close: () => client.close(),
  };
}
