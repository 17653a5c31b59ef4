import type { Readable } from 'node:stream';
import { TextDecoder } from 'node:util';
import { LineSplitter, MAX_REQUEST_BYTES } from '../protocol/framing.js';

const REPLACEMENT = '\uFFFD';

export type Line = string | { problem: string };

/** Lines with any ending, but no empty ones. Reads no faster than they are taken. */
export async function* linesOf(input: Readable): AsyncGenerator<Line> {
  const lines: Line[] = [];
  let decoder: Decoder | undefined;
  const splitter = new LineSplitter(
    MAX_REQUEST_BYTES,
    (line) => {
      const isGarbled = decoder?.hasMetBadBytes && line.includes(REPLACEMENT);
      lines.push(isGarbled ? { problem: 'The line is in another encoding; send UTF-8.' } : line);
    },
    () => lines.push({ problem: 'The line is over the 8 MiB limit.' }),
  );
  for await (const chunk of input as AsyncIterable<Buffer>) {
    decoder ??= new Decoder(chunk);
    splitter.push(Buffer.from(decoder.decode(chunk).replaceAll('\r', '\n')));
    yield* lines.splice(0);
  }
  splitter.push(Buffer.from('\n'));
  yield* lines;
}

class Decoder {
  /** Until then, a replacement character is one that was sent. */
  hasMetBadBytes = false;
  private readonly lenient: TextDecoder;
  private readonly strict: TextDecoder;

  constructor([first]: Buffer) {
    // PowerShell writes UTF-16.
    const encoding = first === 0xff ? 'utf-16le' : first === 0xfe ? 'utf-16be' : 'utf-8';
    this.lenient = new TextDecoder(encoding);
    this.strict = new TextDecoder(encoding, { fatal: true });
  }

  decode(chunk: Buffer): string {
    try {
      this.strict.decode(chunk, { stream: true });
    } catch {
      this.hasMetBadBytes = true;
    }
    return this.lenient.decode(chunk, { stream: true });
  }
}
