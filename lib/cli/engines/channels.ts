// Many connections to engines over one stream, as lines of JSON.
import { Duplex, type Readable, type Writable } from 'node:stream';
import type { EngineEntry } from '../../config/sockets.js';
import { LineSplitter } from '../../protocol/framing.js';

const PIECE_BYTES = 64 * 1024;
const MAX_LINE_BYTES = 1024 * 1024;
// A start-up file of the remote shell may print things, even half a line.
const START = '{"relay":1';

interface RelayMessage {
  channel?: number;
  /** The socket to join, or null for a new engine. */
  open?: string | null;
  /** In base64. */
  data?: string;
  ends?: 'writing' | 'all';
  /** All that run on the far side, whenever that changes. */
  engines?: EngineEntry[];
  /** The far side answers it in kind. */
  ping?: true;
}

export function onRelayMessages(input: Readable, take: (message: RelayMessage) => void): void {
  const lines = new LineSplitter(
    MAX_LINE_BYTES,
    (line) => {
      const message = parse(line);
      if (message) take(message);
    },
    () => {},
  );
  input.on('data', (chunk: Buffer) => lines.push(chunk));
}

function parse(line: string): RelayMessage | undefined {
  const at = line.indexOf(START);
  try {
    return at === -1 ? undefined : (JSON.parse(line.slice(at)) as RelayMessage);
  } catch {
    return undefined;
  }
}

export const encodeRelayed = (message: RelayMessage) => `${JSON.stringify({ relay: 1, ...message })}\n`;

/** A channel that is opened while there is no output waits for one. */
export class Channels {
  private readonly streams = new Map<number, Duplex>();
  private readonly waiting: (() => void)[] = [];
  private output: Writable | undefined;

  get isConnected(): boolean {
    return this.output !== undefined;
  }

  connect(output: Writable): void {
    this.output = output;
    for (const send of this.waiting.splice(0)) send();
  }

  disconnect(): void {
    if (!this.output) return;
    this.output = undefined;
    const streams = [...this.streams.values()];
    this.streams.clear();
    for (const stream of streams) stream.destroy();
  }

  /** With `open`, the other side is told to make its end. */
  stream(channel: number, open?: RelayMessage['open']): Duplex {
    const send = (messages: RelayMessage[], done?: () => void) => {
      const lines = messages.map((message) => encodeRelayed({ channel, ...message })).join('');
      if (this.output) this.output.write(lines, () => done?.());
      else this.waiting.push(() => this.streams.has(channel) && send(messages, done));
    };
    const stream = new Duplex({
      read() {},
      write: (chunk: Buffer, _, done) => send(piecesOf(chunk), done),
      final: (done) => send([{ ends: 'writing' }], done),
      destroy: (error, done) => {
        if (this.streams.delete(channel) && this.output) send([{ ends: 'all' }]);
        done(error);
      },
    });
    this.streams.set(channel, stream);
    if (open !== undefined) send([{ open }]);
    return stream;
  }

  take({ channel = 0, data, ends }: RelayMessage): void {
    const stream = this.streams.get(channel);
    if (data) stream?.push(Buffer.from(data, 'base64'));
    if (ends) stream?.push(null);
    // What has arrived is read first.
    if (ends === 'all') stream?.once('end', () => stream.destroy());
    if (ends === 'all' && stream?.readableEnded) stream.destroy();
  }
}

function piecesOf(bytes: Buffer): RelayMessage[] {
  return Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, index) => ({
    data: bytes.toString('base64', index * PIECE_BYTES, (index + 1) * PIECE_BYTES),
  }));
}
