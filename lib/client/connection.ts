import type { Duplex } from 'node:stream';
import { RequestError, type WireError } from '../protocol/errors.js';
import type { SessionEvent } from '../protocol/events.js';
import { encodeFrame, LineSplitter, MAX_REQUEST_BYTES } from '../protocol/framing.js';
import type { Method, Params, Result } from '../protocol/methods.js';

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
  params?: SessionEvent;
}

interface Waiter {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

export interface ConnectionListener {
  onEvent(event: SessionEvent): void;
  onClose(): void;
}

/** Typed JSON-RPC over one stream. */
export class Connection {
  private readonly waiters = new Map<number, Waiter>();
  private nextId = 1;
  /** Later than `stream.destroyed`. To refuse sooner would make a caller that retries spin, and keep the close away. */
  private isClosed = false;

  constructor(
    private readonly stream: Duplex,
    private readonly listener: ConnectionListener,
  ) {
    const drop = () => stream.destroy();
    const lines = new LineSplitter(MAX_ANSWER_BYTES, (line) => this.receive(line), drop);
    stream.on('data', (chunk: Buffer) => lines.push(chunk));
    stream.on('error', drop).on('end', drop);
    stream.on('close', () => {
      this.isClosed = true;
      listener.onClose();
      for (const waiter of this.waiters.values()) waiter.reject(new ConnectionLost());
      this.waiters.clear();
    });
  }

  /** `onResult` runs before any later event is delivered, which a promise cannot guarantee. */
  request<M extends Method>(method: M, params: Params<M>, onResult?: (result: Result<M>) => void): Promise<Result<M>> {
    return new Promise((resolve, reject) => {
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
      this.stream.write(frame);
    });
  }

  private receive(line: string): void {
    let frame: Frame;
    try {
      frame = JSON.parse(line) as Frame;
    } catch {
      this.stream.destroy();
      return;
    }
    if (frame.method === 'event' && frame.params) return this.listener.onEvent(frame.params);
    if (typeof frame.id !== 'number') return;
    const waiter = this.waiters.get(frame.id);
    this.waiters.delete(frame.id);
    if (!frame.error) return waiter?.resolve(frame.result);
    const { reason, detail, field, socket, command } = frame.error.data;
    waiter?.reject(new RequestError(reason, detail, field, { socket, command }));
  }
}
