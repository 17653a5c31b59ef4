import type { Duplex } from 'node:stream';
import { RequestError, type WireError } from '../protocol/errors.js';
import type { SessionEvent } from '../protocol/events.js';
import { encodeFrame, LineSplitter, MAX_REQUEST_BYTES } from '../protocol/framing.js';
import type { Method, Params, Result } from '../protocol/methods.js';
import type { RowNews } from '../protocol/rows.js';
import { isKnownEvent, mismatchWith, type VersionMismatch, type Whereabouts } from './versions.js';

// A snapshot holds a whole transcript, so answers may be far larger than requests.
const MAX_ANSWER_BYTES = 256 * 1024 * 1024;

export class ConnectionLost extends Error {
  constructor() {
    super('The engine stopped unexpectedly');
  }
}

interface Frame {
  id?: number | null;
  result?: unknown;
  error?: WireError;
  method?: string;
  params?: SessionEvent & RowNews;
}

interface Waiter {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

export interface ConnectionListener {
  onEvent(event: SessionEvent): void;
  onRows?(news: RowNews): void;
  onClose(): void;
}

/** Typed JSON-RPC over one stream. Told where the engine is, it sends nothing else until their versions are compared. */
export class Connection {
  private readonly waiters = new Map<number, Waiter>();
  private nextId = 1;
  /** Later than `stream.destroyed`. To refuse sooner would make a caller that retries spin, and keep the close away. */
  private isClosed = false;
  private heldBack: string[] | undefined;
  private mismatch: VersionMismatch | undefined;

  constructor(
    private readonly stream: Duplex,
    private readonly listener: ConnectionListener,
    where?: Whereabouts,
  ) {
    const drop = () => stream.destroy();
    const lines = new LineSplitter(MAX_ANSWER_BYTES, (line) => this.receive(line), drop);
    stream.on('data', (chunk: Buffer) => lines.push(chunk));
    stream.on('error', drop).on('end', drop);
    stream.on('close', () => {
      this.isClosed = true;
      listener.onClose();
      this.rejectAll(new ConnectionLost());
    });
    if (where) void this.compareVersions(where);
  }

  /** `onResult` runs before any later event is delivered, which a promise cannot guarantee. */
  request<M extends Method>(method: M, params: Params<M>, onResult?: (result: Result<M>) => void): Promise<Result<M>> {
    return new Promise((resolve, reject) => {
      if (this.mismatch) throw this.mismatch;
      if (this.isClosed) throw new ConnectionLost();
      const id = this.nextId++;
      const frame = encodeFrame({ id, method, params });
      if (Buffer.byteLength(frame) > MAX_REQUEST_BYTES) {
        throw new RequestError('invalid_params', 'That is over the 8 MiB limit; save it to a file and name the file.');
      }
      const settle = (result: unknown) => {
        onResult?.(result as Result<M>);
        resolve(result as Result<M>);
      };
      this.waiters.set(id, { resolve: settle, reject });
      if (this.heldBack) this.heldBack.push(frame);
      else this.stream.write(frame);
    });
  }

  /** It asks for the status, which every release answers. A connection that may not read that goes on unchecked. */
  private async compareVersions(where: Whereabouts): Promise<void> {
    const asking = this.request('gateway.status', {}).catch(() => undefined);
    const frames = (this.heldBack = []);
    const status = await asking;
    this.heldBack = undefined;
    this.mismatch = status && mismatchWith(status, where);
    if (this.mismatch) this.rejectAll(this.mismatch);
    else if (frames.length > 0 && this.stream.writable) this.stream.write(frames.join(''));
  }

  private rejectAll(error: Error): void {
    for (const waiter of this.waiters.values()) waiter.reject(error);
    this.waiters.clear();
  }

  private receive(line: string): void {
    let frame: Frame;
    try {
      frame = JSON.parse(line) as Frame;
    } catch {
      this.stream.destroy();
      return;
    }
    if (frame.method === 'event' && frame.params && isKnownEvent(frame.params.type))
      return this.listener.onEvent(frame.params);
    if (frame.method === 'rows' && frame.params) return this.listener.onRows?.(frame.params);
    if (typeof frame.id !== 'number') return;
    const waiter = this.waiters.get(frame.id);
    this.waiters.delete(frame.id);
    if (!frame.error) return waiter?.resolve(frame.result);
    const { reason, detail, field, socket, command } = frame.error.data;
    waiter?.reject(new RequestError(reason, detail, field, { socket, command }));
  }
}
