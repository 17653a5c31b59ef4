import { setTimeout as sleep } from 'node:timers/promises';
import type * as z from 'zod';
import { waitAtMost } from '../../../../base/waiting.js';
import { messageOf } from '../../../../base/errors.js';
import { type Catalog, ListedPrompt, ListedTool } from '../catalog.js';
import { type Client, type Host, NO_TIMEOUT, type RequestOptions, type Result, type Wire } from './client.js';
import {
  emptyIfUnknown,
  isTurnedAway,
  isUnknownMethod,
  NotDelivered,
  RevisionRefused,
  RpcError,
  ScopeNeeded,
} from '../failures.js';
import { handshakeClient } from './handshake-client.js';
import { readPages } from '../listing.js';
import type { ServerContext } from '../entry.js';
import { rootsFor } from './roots.js';
import { Program } from './stdio.js';

const LEAVE_PATIENCE_MS = 300;
const SECOND_TRY_PATIENCE_MS = 10_000;

export interface LinkListener {
  onLost(error: Error): void;
  onListChanged(): void;
  elicit: NonNullable<Host['elicit']>;
}

/** One connection to a server, from its start to its end. */
export class Link {
  private readonly lifetime = new AbortController();
  private client: Client | undefined;
  private offers: Awaited<ReturnType<Client['connect']>> = {};
  private ending: Error | undefined;
  private isOpen = false;
  private probing: Promise<unknown> | undefined;

  constructor(
    private readonly context: ServerContext,
    private readonly listener: LinkListener,
  ) {}

  async open(): Promise<void> {
    try {
      await this.negotiate(this.hostOn(await this.openWire()));
    } catch (error) {
      throw this.explain(error);
    }
    this.isOpen = true;
  }

  throwIfEnded(): void {
    if (this.ending) throw this.ending;
  }

  async request(method: string, params: Result, options: RequestOptions = {}): Promise<Result> {
    try {
      if (!this.client) throw new Error('It is not connected.');
      return await this.client.request(method, params, { timeout: NO_TIMEOUT, ...options });
    } catch (error) {
      // The same status can come from a call that ran. Only if a ping gets it too was the session gone.
      if (isTurnedAway(error) && isTurnedAway(await this.probe())) throw new NotDelivered(messageOf(error));
      throw this.explain(error);
    }
  }

  async catalog(): Promise<Catalog> {
    const { tools, prompts, resources } = this.offers;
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
    const leaving = this.isOpen && this.client?.leave?.().catch(() => {});
    if (leaving) await waitAtMost(LEAVE_PATIENCE_MS, leaving);
    this.lifetime.abort();
    await this.client?.close();
  }

  private async openWire(): Promise<Wire> {
    const { context, lifetime } = this;
    const onLost = (reason: string) => this.lose(new Error(reason));
    if (context.entry.url) return (await import('./http.js')).openRemote(context, lifetime.signal, onLost);
    return Program.start(context, lifetime.signal, onLost);
  }

  /** The handshake comes first, since nearly every server takes it, and some end at a request that they do not know. */
  private async negotiate(host: Host): Promise<void> {
    const { protocol, transport } = this.context.entry;
    const handshake = () => this.connect(handshakeClient(host));
    const stateless = async () => this.connect(new (await import('./stateless-client.js')).StatelessClient(host));
    if (protocol === 'legacy' || transport === 'sse') return handshake();
    const [first, second] = protocol === 'stateless' ? [stateless, handshake] : [handshake, stateless];
    try {
      await first();
    } catch (refusal) {
      if (!(refusal instanceof RevisionRefused)) throw refusal;
      this.throwIfEnded();
      this.context.log.note(`${refusal.message} Trying the other revision.`);
      // It has just answered, so it is awake, and silence is one more refusal.
      const silence = sleep(SECOND_TRY_PATIENCE_MS, undefined, { ref: false }).then(() => Promise.reject(refusal));
      await Promise.race([second(), silence]).catch((error: unknown) => {
        this.context.log.note(messageOf(error));
        throw error instanceof RevisionRefused ? refusal : error;
      });
    }
  }

  private async connect(client: Client): Promise<void> {
    this.throwIfEnded();
    this.client = client;
    this.offers = await client.connect();
  }

  private hostOn(wire: Wire): Host {
    const { context, listener } = this;
    return {
      context,
      wire,
      roots: rootsFor(context),
      elicit: context.entry.elicitation.enabled ? listener.elicit : undefined,
      onNotification(method, params) {
        if (/^notifications\/(tools|prompts)\/list_changed$/.test(method)) listener.onListChanged();
        if (method === 'notifications/message') context.log.write(`${JSON.stringify(params)}\n`);
      },
      onTrouble: (error) => {
        if (this.ending) return;
        context.log.note(error.message);
        if (!(error instanceof ScopeNeeded)) void this.probe();
      },
      onLost: (reason) => this.lose(new Error(reason)),
    };
  }

  private async list<Item>(kind: string, schema: z.ZodType<Item>): Promise<Item[]> {
    const { entry, log } = this.context;
    const timeout = entry.connect_timeout * 1000;
    const pageAt = (cursor: unknown) => this.request(`${kind}/list`, { cursor }, { timeout }).catch(emptyIfUnknown);
    const { items, isCut, hasNameless } = await readPages(pageAt, kind, 'name');
    if (hasNameless) log.note(`One of its ${kind} has no name, and is left out.`);
    if (isCut) log.note(`Only its first ${items.length} ${kind} are listed.`);
    return items.map((item) => schema.parse(item));
  }

  /** HTTP has no connection whose end would tell, so a ping finds out whether the session is gone. Resolves with why. */
  private async probe(): Promise<unknown> {
    if (!this.isOpen) return this.probing;
    return (this.probing ??= this.client?.ping?.().then(
      () => (this.probing = undefined),
      (error: unknown) => {
        const isThere = error instanceof RpcError || error instanceof ScopeNeeded || isUnknownMethod(error);
        if (isThere) return (this.probing = undefined);
        this.lose(this.explain(error));
        return error;
      },
    ));
  }

  private lose(error: Error): void {
    if (this.ending) return;
    const { isOpen } = this;
    this.isOpen = false;
    void this.close(new Error(error.message));
    if (isOpen) this.listener.onLost(error);
  }

  private explain(error: unknown): Error {
    return this.ending ?? (error instanceof Error ? error : new Error(messageOf(error)));
  }
}
