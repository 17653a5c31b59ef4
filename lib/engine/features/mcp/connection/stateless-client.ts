// Revision 2026-07-28, through the SDK's successor, which is loaded only with this file.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client as SdkClient, ProtocolError, type Tool } from '@modelcontextprotocol/client';
import type { ElicitRequest } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../../../base/errors.js';
import {
  AnyResult,
  capabilitiesOf,
  type Client,
  CLIENT_INFO,
  type Host,
  NO_TIMEOUT,
  type RequestOptions,
  type Result,
} from './client.js';
import { isTurnedAway, RevisionRefused, RpcError, Unreached } from '../failures.js';
import { MAX_LISTED } from '../listing.js';
import { statelessTransport } from './stateless-transport.js';

const REVISION = '2026-07-28';
const SUBSCRIBE_PATIENCE_MS = 5000;
const RESUBSCRIBE_PAUSES_MS = { first: 1000, longest: 60_000 };

export class StatelessClient implements Client {
  private readonly client: SdkClient;
  private readonly lifetime = new AbortController();
  /** A tool's schema says which arguments are repeated in headers. */
  private schemas = new Map<string, Tool['inputSchema']>();

  constructor(private readonly host: Host) {
    const { roots, elicit, context } = host;
    this.client = new SdkClient(CLIENT_INFO, {
      capabilities: capabilitiesOf(host),
      versionNegotiation: { mode: { pin: REVISION } },
      listMaxPages: MAX_LISTED,
      logger: { warn: (message) => context.log.note(String(message)) },
    });
    if (elicit) {
      this.client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) =>
        elicit(params as ElicitRequest['params'], mcpReq.signal),
      );
    }
    if (roots) this.client.setRequestHandler('roots/list', () => ({ roots }));
    this.client.fallbackNotificationHandler = async ({ method, params }) => host.onNotification(method, params);
    this.client.onerror = (error) => host.onTrouble(error);
  }

  async connect() {
    const transport = statelessTransport(this.host.wire);
    // Until it has an answer the SDK does not hold the transport, and would not close it.
    this.lifetime.signal.addEventListener('abort', () => void transport.close());
    try {
      await this.client.connect(transport, { timeout: NO_TIMEOUT }).catch(rethrow);
    } catch (error) {
      throw error instanceof Unreached && !isTurnedAway(error) ? error : new RevisionRefused(messageOf(error));
    }
    const capabilities = this.client.getServerCapabilities() ?? {};
    // Before the first listing, so that no change falls between the two.
    await new Promise<void>((resolve) => void this.followChanges(resolve));
    return capabilities;
  }

  request(method: string, params: Result, options: RequestOptions): Promise<Result> {
    return this.send(method, params, options).catch(rethrow);
  }

  async close(): Promise<void> {
    this.lifetime.abort();
    await this.client.close();
  }

  private async send(method: string, params: Result, options: RequestOptions): Promise<Result> {
    if (method === 'tools/list') {
      // This follows the cursors, and leaves out tools whose headers could not be sent.
      const { tools } = await this.client.listTools(undefined, { ...options, cacheMode: 'bypass' });
      this.schemas = new Map(tools.map(({ name, inputSchema }) => [name, inputSchema]));
      return { tools };
    }
    if (method !== 'tools/call') return this.client.request({ method, params }, AnyResult, options);
    const name = String(params.name);
    // Given a definition, the SDK never sends a call again; without an output schema, it discards no result.
    const toolDefinition = { name, inputSchema: this.schemas.get(name) ?? { type: 'object' } };
    return this.client.callTool({ ...params, name }, { ...options, toolDefinition });
  }

  /** Changes come only on a stream that we ask for, and which a restart or a proxy may end. */
  private async followChanges(onFirstTry: () => void): Promise<void> {
    const { tools, prompts } = this.client.getServerCapabilities() ?? {};
    if (!tools?.listChanged && !prompts?.listChanged) return onFirstTry();
    const filter = { toolsListChanged: tools?.listChanged, promptsListChanged: prompts?.listChanged };
    const { signal } = this.lifetime;
    const { first, longest } = RESUBSCRIBE_PAUSES_MS;
    for (let tries = 0; !signal.aborted; tries++) {
      try {
        const subscription = await this.client.listen(filter, { timeout: SUBSCRIBE_PATIENCE_MS }).finally(onFirstTry);
        if (tries > 0) this.host.onNotification('notifications/tools/list_changed');
        await subscription.closed;
      } catch (error) {
        if (!signal.aborted) this.host.context.log.note(`Its changes cannot be followed. ${messageOf(error)}`);
        if (error instanceof ProtocolError) return;
      }
      await sleep(Math.min(first * 2 ** tries, longest), undefined, { signal, ref: false }).catch(() => {});
    }
  }
}

function rethrow(error: unknown): never {
  if (error instanceof ProtocolError) throw new RpcError(error.code, `MCP error ${error.code}: ${error.message}`);
  throw error instanceof Error && error.cause instanceof Unreached ? error.cause : error;
}
