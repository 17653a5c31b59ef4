// The one way from bytes to text: a byte-order mark decides, and without one it is UTF-8. Nothing is guessed.
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';

/** What is shown for invalid bytes. */
export const REPLACEMENT = '\uFFFD';

export interface Encoding {
  readonly name: string;
  /** One that knows this encoding. */
  readonly Decoder: typeof TextDecoder;
  /** Throws for a character that the encoding lacks. */
  encode(text: string): Uint8Array;
}

export const UNICODE = {
  'utf-8': unicode('utf-8', (text) => Buffer.from(text)),
  'utf-16le': unicode('utf-16le', (text) => Buffer.from(text, 'utf16le')),
  'utf-16be': unicode('utf-16be', (text) => Buffer.from(text, 'utf16le').swap16()),
};

function unicode(name: string, encode: Encoding['encode']): Encoding {
  return { name, Decoder: TextDecoder, encode };
}

/** `named` is what somebody has said that the bytes are in. */
export function encodingOf(start: Uint8Array, named = UNICODE['utf-8']): Encoding {
  const marked = getBOMEncoding(start);
  return marked ? UNICODE[marked] : named;
}

/** Where bytes first proved not to be in the encoding that they were read with. */
export interface InvalidBytes {
  encoding: string;
  line: number;
}

export function decodeText(bytes: Uint8Array, named?: Encoding): { text: string; invalid: InvalidBytes | undefined } {
  const stream = new TextStream(bytes, named);
  const text = stream.end(bytes);
  return { text, invalid: stream.invalid };
}

/** One sentence, for whoever reads the text. */
export function describeInvalid(source: string, { encoding, line }: InvalidBytes): string {
  return `${source} is not valid ${encoding.toUpperCase()}, first at line ${line}; such bytes are read as ${REPLACEMENT}.`;
}

/** For a file that the user writes, and can save again. */
export function decodeFile(bytes: Uint8Array, path: string): { text: string; warning?: string } {
  const { text, invalid } = decodeText(bytes);
  return invalid ? { text, warning: `${describeInvalid(path, invalid)} Save it as UTF-8.` } : { text };
}

/** `decodeText` for bytes that come in pieces. */
export class TextStream {
  invalid: InvalidBytes | undefined;
  private readonly decoder: InstanceType<typeof TextDecoder>;
  /** Tells an invalid byte from a replacement character that the text really holds. */
  private readonly checker: InstanceType<typeof TextDecoder>;
  private lineFeeds = 0;
  private returns = 0;

  /** `start` is only looked at. */
  constructor(start: Uint8Array, named?: Encoding) {
    const { name, Decoder } = encodingOf(start, named);
    this.decoder = new Decoder(name);
    this.checker = new Decoder(name, { fatal: true });
  }

  push(bytes: Uint8Array): string {
    const text = this.decoder.decode(bytes, { stream: true });
    this.check(bytes, text, true);
    return text;
  }

  end(bytes?: Uint8Array): string {
    const text = this.decoder.decode(bytes);
    if (text.includes(REPLACEMENT)) this.check(bytes ?? new Uint8Array(), text, false);
    return text;
  }

  private check(bytes: Uint8Array, text: string, hasMore: boolean): void {
    if (this.invalid) return;
    try {
      for (const piece of text.includes(REPLACEMENT) ? linesIn(bytes) : [bytes]) {
        const valid = this.checker.decode(piece, { stream: true });
        this.lineFeeds += countIn(valid, '\n');
        this.returns += countIn(valid, '\r');
      }
      if (!hasMore) this.checker.decode();
    } catch {
      this.invalid = { encoding: this.checker.encoding, line: (this.lineFeeds || this.returns) + 1 };
    }
  }
}

function* linesIn(bytes: Uint8Array): Generator<Uint8Array> {
  let start = 0;
  for (let end = 1; end <= bytes.length; end++) {
    if (end < bytes.length && bytes[end - 1] !== 0x0a && bytes[end - 1] !== 0x0d) continue;
    yield bytes.subarray(start, end);
    start = end;
  }
}

function countIn(text: string, character: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}
