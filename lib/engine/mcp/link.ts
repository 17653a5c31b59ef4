import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  ElicitRequestSchema,
  type ElicitRequest,
  type ElicitResult,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { messageOf } from '../../text/errors.js';
import { type Catalog, ListedPrompt, ListedTool } from './catalog.js';
import type { Remote } from './http.js';
import { readPages } from './pages.js';
import type { Site } from './site.js';
import { StdioTransport } from './stdio.js';

// Callers keep the time themselves, and this is the longest that a timer takes.
const NO_TIMEOUT = 2 ** 31 - 1;
const LEAVE_PATIENCE_MS = 300;
const METHOD_NOT_FOUND = -32_601;

const AnyResult = z.looseObject({});
export type Result = z.infer<typeof AnyResult>;

export interface LinkListener {
  onLost(error: Error): void;
  onListChanged(): void;
  elicit(params: ElicitRequest['params'], signal: AbortSignal): Promise<ElicitResult>;
}

/** One connection to a server, from its start to its end. */
export class Link {
  private readonly client: Client;
  private readonly lifetime = new AbortController();
  private remote: Remote | undefined;
  private ending: Error | undefined;
  private isOpen = false;
  private isProbing = false;

  constructor(
    private readonly site: Site,
    private readonly listener: LinkListener,
  ) {
    const { enabled } = site.entry.elicitation;
    const capabilities = enabled ? { elicitation: { form: {} } } : {};
    this.client = new Client({ name: 'hermes-tui', version: PACKAGE_VERSION }, { capabilities });
    if (enabled)
      this.client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) => listener.elicit(params, signal));
    this.client.fallbackNotificationHandler = async ({ method, params }) => {
      if (/^notifications\/(tools|prompts)\/list_changed$/.test(method)) listener.onListChanged();
      if (method === 'notifications/message') site.log.write(`${JSON.stringify(params)}\n`);
    };
    this.client.onerror = (error) => {
      if (this.ending) return;
      site.log.note(error.message);
      void this.probe();
    };
  }

  async open(): Promise<void> {
    const onLost = (reason: string) => this.lose(new Error(reason));
    if (this.site.entry.url)
      this.remote = (await import('./http.js')).openRemote(this.site, this.lifetime.signal, onLost);
    this.throwIfEnded();
    const transport = this.remote?.transport ?? new StdioTransport(this.site, onLost);
    await this.client.connect(transport, { timeout: NO_TIMEOUT }).catch((error: unknown) => {
      throw this.explain(error);
    });
    this.isOpen = true;
  }

  throwIfEnded(): void {
    if (this.ending) throw this.ending;
  }

  async request(method: string, params: Result, options: RequestOptions = {}): Promise<Result> {
    try {
      return await this.client.request({ method, params }, AnyResult, { timeout: NO_TIMEOUT, ...options });
    } catch (error) {
      throw this.explain(error);
    }
  }

  async catalog(): Promise<Catalog> {
    const { tools, prompts, resources } = this.client.getServerCapabilities() ?? {};
    const [listedTools, listedPrompts] = await Promise.all([
      tools ? this.list('tools', ListedTool) : [],
      // Tools are worth having even where prompts are broken.
      prompts && this.list('prompts', ListedPrompt).catch(() => []),
    ]);
    return { tools: listedTools, prompts: listedPrompts, hasResources: resources !== undefined };
  }

  /** Requests that are under way fail with `reason`. */
  async close(reason = new Error('It was stopped.')): Promise<void> {
    if (this.ending) return;
    this.ending = reason;
    if (this.remote && this.isOpen) await Promise.race([this.remote.leave().catch(() => {}), sleep(LEAVE_PATIENCE_MS)]);
    this.lifetime.abort();
    await this.client.close();
  }

  private async list<Item>(kind: string, schema: z.ZodType<Item>): Promise<Item[]> {
    const { entry, log } = this.site;
    const timeout = entry.connect_timeout * 1000;
    const pageAt = (cursor: unknown) => this.request(`${kind}/list`, { cursor }, { timeout }).catch(emptyIfUnknown);
    const { items, isCut, hasNameless } = await readPages(pageAt, kind, 'name');
    if (hasNameless) log.note(`One of its ${kind} has no name, and is left out.`);
    if (isCut) log.note(`Only its first ${items.length} ${kind} are listed.`);
    return items.map((item) => schema.parse(item));
  }

  /** HTTP has no connection whose end would tell, so after trouble a ping finds out whether the server is still there. */
  private async probe(): Promise<void> {
    if (!this.remote || !this.isOpen || this.isProbing) return;
    this.isProbing = true;
    try {
      await this.client.ping();
    } catch (error) {
      if (!(error instanceof McpError)) this.lose(this.explain(error));
    } finally {
      this.isProbing = false;
    }
  }

  private lose(error: Error): void {
    if (this.ending) return;
    const { isOpen } = this;
    this.isOpen = false;
    void this.close(new Error(error.message));
    if (isOpen) this.listener.onLost(error);
  }

  private explain(error: unknown): Error {
    if (error instanceof McpError) return this.ending ?? error;
    return this.remote?.explain(error) ?? this.ending ?? new Error(messageOf(error));
  }
}

export function emptyIfUnknown(error: unknown): Result {
  if (error instanceof McpError && error.code === METHOD_NOT_FOUND) return {};
  throw error;
}
