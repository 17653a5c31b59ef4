// The `fetch` that an SDK gets for one request. It puts a limit on every wait, and remembers what the server answered.
// Node's own takes 20 ms and 8 MB to load, and knows no proxy.
import { text } from 'node:stream/consumers';
import { Countdown } from '../../../base/countdown.js';
import { send } from '../../net/send.js';
import type { Connection } from './connection.js';
import { type Answer, oversizeError, stallError } from './failures.js';

// Several times what the longest allowed reply takes as events.
const LARGEST_REPLY_MB = 32;
// Enough for any error.
const KEPT_BYTES = 65_536;
/** For an SDK's own time-out, which would cover only the headers. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface KeptAnswer extends Answer {
  /** The start of the body. */
  start: Buffer[];
}

/** Binary frames, which Bedrock sends in place of lines. */
export const isAwsStream = ({ headers }: Answer) =>
  headers['content-type']?.includes('vnd.amazon.eventstream') === true;

export class Wire {
  answer: KeptAnswer | undefined;
  /** What broke the connection. An SDK would wrap it, or pass over it. */
  failure: unknown;
  private readonly controller = new AbortController();
  private readonly stall: Countdown;
  private closing: Countdown | undefined;
  private readonly abort = () => this.controller.abort(this.callerSignal.reason);

  constructor(
    private readonly connection: Connection,
    /** The key's and the user's. */
    readonly headers: Record<string, string>,
    private readonly callerSignal: AbortSignal,
  ) {
    this.stall = new Countdown(connection.route.stallTimeoutMs, () => this.controller.abort(stallError(connection)));
    callerSignal.addEventListener('abort', this.abort);
  }

  /** Aborts with the caller's, on silence, and on a reply without end. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Gives only the parts of a `Response` that the SDKs read. */
  readonly fetch = async (address: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const url = new URL(address instanceof Object && 'url' in address ? address.url : address);
    const given = init.headers ?? {};
    const incoming = await send(url, {
      method: init.method,
      headers: (Symbol.iterator in given ? Object.fromEntries(given as Headers) : given) as Record<string, string>,
      body: init.body as string | undefined,
      signal: init.signal ?? this.signal,
      proxies: this.connection.route.proxies,
    }).catch((error: unknown) => this.rethrow(error));
    this.stall.restart();
    const { statusCode: status = 0, headers } = incoming;
    this.answer = { status, headers, start: [] };
    const body = this.metered(incoming, this.answer);
    return {
      status,
      ok: status >= 200 && status < 300,
      url: url.href,
      headers: { get: (name: string) => headers[name]?.toString() ?? null, entries: () => Object.entries(headers) },
      body,
      text: () => text(body),
      json: async () => JSON.parse(await text(body)) as unknown,
    } as unknown as Response;
  };

  /** Gives up on a stream that stays open after its reply. Undefined calls that off. */
  closeIn(ms: number | undefined): void {
    this.closing?.cancel();
    this.closing = ms === undefined ? undefined : new Countdown(ms, this.abort);
  }

  release(): void {
    this.stall.cancel();
    this.closing?.cancel();
    this.callerSignal.removeEventListener('abort', this.abort);
  }

  private async *metered(chunks: AsyncIterable<Buffer>, answer: KeptAnswer): AsyncGenerator<Buffer> {
    let received = 0;
    try {
      for await (const chunk of chunks) {
        this.stall.restart();
        if (received < KEPT_BYTES) answer.start.push(chunk);
        received += chunk.length;
        if (received > LARGEST_REPLY_MB * 1e6) this.controller.abort(oversizeError(this.connection, LARGEST_REPLY_MB));
        yield chunk;
      }
    } catch (error) {
      this.rethrow(error);
    }
    // A decoder holds back a last event that no blank line follows.
    if (!isAwsStream(answer)) yield Buffer.from('\n\n');
  }

  private rethrow(error: unknown): never {
    this.failure = error;
    throw error;
  }
}
