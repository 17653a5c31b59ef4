import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Countdown } from '../../../base/countdown.js';
import type { McpStatus } from '../../../protocol/shapes.js';
import { messageOf } from '../../../base/errors.js';
import { redact } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import { type Caller, Calls } from './calls.js';
import { type Catalog, catalogFile } from './catalog.js';
import type { Result } from './connection/client.js';
import { type ServerContext, unsetVariables } from './entry.js';
import { LoginNeeded, NotDelivered, ScopeNeeded } from './failures.js';
import type { Link } from './connection/link.js';
import { Relister } from './listing.js';
import { tidy } from './results.js';

const RECONNECT_PAUSES_MS = [100, 500, 2000, 5000, 15_000];
// A server that answered a call, or stayed up this long, starts again from the shortest pause.
const STEADY_MS = 60_000;
const RETRY_FAILED_AFTER_MS = 30_000;

/** One configured server, through all its connections. It keeps its tools while it reconnects or idles. */
export class Server {
  state: McpStatus['state'] = 'connecting';
  problem: string | undefined;
  catalog: Catalog | undefined;
  /** When the state last changed. */
  since = performance.now();
  /** Settles once the state is no longer `connecting`. */
  attempt: Promise<void> = Promise.resolve();
  private readonly calls: Calls;
  private readonly lifetime = new AbortController();
  private link: Link | undefined;
  private reconnects = 0;
  private idleTimer: NodeJS.Timeout | undefined;
  private readonly relister = new Relister(() => this.relist());

  constructor(
    readonly context: ServerContext,
    private readonly onChange: () => void,
  ) {
    this.calls = new Calls(context);
  }

  /** With `isEager`, even a lazy server starts. */
  start(isEager: boolean): void {
    if (this.context.entry.lazy && !isEager) this.catalog = this.savedCatalog();
    if (this.catalog) this.state = 'idle';
    else this.connect();
  }

  /** The network may be back, or the user may have logged in. A program that failed would only fail again. */
  retryIfHopeful(): void {
    const isDue = this.context.entry.url && performance.now() - this.since > RETRY_FAILED_AFTER_MS;
    if (this.state === 'needs_login' || (this.state === 'failed' && isDue)) this.connect();
  }

  async request(method: string, params: Result, caller: Caller): Promise<Result> {
    try {
      const result = await this.calls.run(caller, async (options) => {
        const link = await this.connected();
        return link.request(method, params, options).catch(async (error: unknown) => {
          // Its other tools still work.
          if (error instanceof ScopeNeeded) throw error;
          if (error instanceof NotDelivered || error instanceof LoginNeeded) this.onLost(link, error);
          if (!(error instanceof NotDelivered)) throw error;
          return (await this.connected()).request(method, params, options);
        });
      });
      this.reconnects = 0;
      return result;
    } catch (error) {
      throw new Error(`MCP server ${this.context.name}: ${redact(tidy(messageOf(error), 4000))}`, { cause: error });
    } finally {
      this.restartIdleTimer();
      await this.relister.catchUp();
    }
  }

  async close(): Promise<void> {
    this.lifetime.abort();
    await this.disconnect();
    this.context.log.save();
  }

  private async connected(): Promise<Link> {
    if (this.state === 'idle' && !this.lifetime.signal.aborted) this.connect();
    await this.attempt;
    if (!this.link) throw new Error(this.problem ?? 'It was stopped.');
    return this.link;
  }

  private connect(loss?: Error): void {
    this.attempt = (loss ? this.reconnect(loss) : this.open()).then(
      () => this.enter('connected'),
      (error: unknown) => this.fail(error),
    );
    this.enter('connecting');
  }

  private async reconnect(loss: Error): Promise<void> {
    let failure: unknown = loss;
    while (this.reconnects < RECONNECT_PAUSES_MS.length && !(failure instanceof LoginNeeded)) {
      this.context.log.note(`${messageOf(failure)} Connecting again.`);
      await sleep(RECONNECT_PAUSES_MS[this.reconnects++], undefined, { signal: this.lifetime.signal });
      try {
        return await this.open();
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }

  private async open(): Promise<void> {
    // It brings the SDK, which a server that is switched off or has yet to be called should not cost.
    const { Link } = await import('./connection/link.js');
    this.lifetime.signal.throwIfAborted();
    const link: Link = new Link(this.context, {
      onLost: (error) => this.onLost(link, error),
      onListChanged: () => this.relister.announce(),
      elicit: (params, signal) => this.calls.elicit(params, signal),
    });
    this.link = link;
    const seconds = this.context.entry.connect_timeout;
    let timer: Countdown | undefined;
    const expired = new Promise<never>((_, reject) => {
      timer = new Countdown(seconds * 1000, () =>
        reject(new Error(`It did not answer within ${seconds} s (connect_timeout).`)),
      );
    });
    try {
      await this.adopt(await Promise.race([link.open().then(() => link.catalog()), expired]));
      link.throwIfEnded();
    } catch (error) {
      void this.disconnect();
      throw error;
    } finally {
      timer?.cancel();
    }
  }

  private onLost(link: Link, error: Error): void {
    if (link !== this.link || this.state !== 'connected') return;
    if (performance.now() - this.since > STEADY_MS) this.reconnects = 0;
    void this.disconnect();
    this.connect(error);
  }

  private async disconnect(): Promise<void> {
    const { link } = this;
    this.link = undefined;
    clearTimeout(this.idleTimer);
    await link?.close();
  }

  private fail(error: unknown): void {
    if (this.lifetime.signal.aborted) return;
    const { entry, log } = this.context;
    const unset = unsetVariables(entry).map((name) => ` The variable ${name} is not set.`);
    this.problem = redact(oneLine(tidy(messageOf(error), 500))) + unset.join('');
    this.catalog = undefined;
    this.reconnects = 0;
    log.note(this.problem);
    log.save();
    this.enter(error instanceof LoginNeeded ? 'needs_login' : 'failed');
  }

  private enter(state: McpStatus['state']): void {
    if (this.lifetime.signal.aborted) return;
    this.state = state;
    this.since = performance.now();
    if (state === 'connected') this.problem = undefined;
    this.restartIdleTimer();
    this.onChange();
  }

  private restartIdleTimer(): void {
    clearTimeout(this.idleTimer);
    const { idle_timeout_seconds, lifecycle } = this.context.entry;
    const seconds = idle_timeout_seconds ?? lifecycle.idle_timeout_seconds;
    if (!seconds || this.state !== 'connected') return;
    this.idleTimer = setTimeout(() => {
      if (!this.calls.isQuiet) return;
      void this.disconnect();
      this.enter('idle');
    }, seconds * 1000).unref();
  }

  private async relist(): Promise<void> {
    await this.attempt;
    if (!this.link) return;
    try {
      await this.adopt(await this.link.catalog());
      this.onChange();
    } catch (error) {
      this.context.log.note(`Its changed list could not be read. ${messageOf(error)}`);
    }
  }

  /** The same list stays the same object, so that requests keep their cached prefix at no cost. */
  private async adopt(catalog: Catalog): Promise<void> {
    if (isDeepStrictEqual(catalog, this.catalog)) return;
    this.catalog = catalog;
    if (!this.context.entry.lazy) return;
    await catalogFile(this.context)
      .update((saved) => (saved.catalog = catalog))
      .catch((error: unknown) => this.context.log.note(messageOf(error)));
  }

  private savedCatalog(): Catalog | undefined {
    try {
      return catalogFile(this.context).read().catalog;
    } catch {
      // The server can say it again.
      return undefined;
    }
  }
}
