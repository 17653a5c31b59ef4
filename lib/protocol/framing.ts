const LINE_FEED = 0x0a;

export const MAX_REQUEST_BYTES = 8 * 1024 * 1024;

export function encodeFrame(message: object): string {
  return `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
}

/** Splits bytes on line feeds alone; `readline` would also split on U+2028, which JSON leaves unescaped. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private size = 0;

  constructor(
    private readonly limit: number,
    private readonly onLine: (line: string) => void,
    private readonly onOversized: () => void,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      this.finishLine(chunk.subarray(start, end));
      start = end + 1;
    }
    if (start < chunk.length) this.keep(chunk.subarray(start));
  }

  private keep(part: Buffer): void {
    if (this.size > this.limit) return;
    this.size += part.length;
    if (this.size <= this.limit) return void this.parts.push(part);
    this.parts = [];
    // Not left until the line's end, which may never come.
    this.onOversized();
  }

  private finishLine(last: Buffer): void {
    this.keep(last);
    const { parts, size } = this;
    this.parts = [];
    this.size = 0;
    if (size > this.limit) return;
    const line = (parts.length === 1 ? last : Buffer.concat(parts)).toString();
    if (line.trim()) this.onLine(line);
  }
}

/**
 * Raised only by a change that a client or an engine of the earlier number would get wrong. A new method, event or
 * field is no such change.
 */
export const PROTOCOL_VERSION = 1;
