import { head, tail, withWholeEnd, withWholeStart } from '../../base/clip.js';
import { sanitize } from '../../base/sanitize.js';
import type { ColorRun } from '../../protocol/values.js';
import { ColoredLines, hasColors } from './colors.js';

const LONGEST_HELD_LINE = 8192;
const LONGEST_ESCAPE = 512;
export const HEAD_SHARE = 0.4;
const LIVE_LINES = 20;
const LIVE_CHARACTERS = 4000;
/** Of raw output, at each end. */
const COLORED_BYTES = 100_000;
// Escape sequences may take up this many times the room of their text.
const RAW_PER_PLAIN = 8;

const NEEDS_CLEANING = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;
const TO_LINE_START = /\r|\x1b\[[01]?G/;
const OVERSTRUCK = /[^\n\x08]\x08/gu;

/** All that a command has written so far. */
export type CommandOutput = Pick<OutputBuffer, 'text' | 'colorsOf'>;

/** Turns a terminal's output into plain text, and keeps its two ends in bounded memory. */
export class OutputBuffer {
  private readonly headLimit: number;
  private start = '';
  /** All that follows `start`, less what was dropped from its front. */
  private readonly recent: RecentBytes;
  /** Raw, since a carriage return may yet replace it. */
  private line = '';
  /** Raw, from the first colour on. It is read only when somebody asks for colours. */
  private colored: { start: string; recent: RecentBytes } | undefined;

  /** `onKept` gets the plain text, piece by piece, once nothing can overwrite it. `text` can give up to `capacity`. */
  constructor(
    private readonly maxBytes: number,
    private readonly onKept?: (text: string) => void,
    capacity = maxBytes,
  ) {
    this.headLimit = Math.floor(capacity * HEAD_SHARE);
    this.recent = new RecentBytes(capacity);
  }

  push(text: string): void {
    const lineEnd = text.includes('\n') ? text.lastIndexOf('\n') + 1 : 0;
    if (lineEnd > 0) {
      const lines = this.line + text.slice(0, lineEnd);
      this.keep(clean(lines));
      this.keepColors(lines);
      this.line = '';
    }
    this.line += text.slice(lineEnd);
    if (this.line.length > LONGEST_HELD_LINE) this.shortenLine();
  }

  /** Everything, or head and tail within the limit with a count of what lies between. */
  text(maxBytes = this.maxBytes): string {
    const line = Buffer.from(clean(this.line));
    const kept = Buffer.concat([Buffer.from(this.start), this.recent.last(maxBytes), line]);
    const total = this.size;
    if (total <= maxBytes) return kept.toString();
    const headBytes = Math.floor(maxBytes * HEAD_SHARE);
    const first = withWholeEnd(kept.toString('utf8', 0, characterStart(kept, headBytes, -1)));
    const last = withWholeStart(kept.toString('utf8', characterStart(kept, kept.length - (maxBytes - headBytes), 1)));
    return `${first}\n[… ${total - Buffer.byteLength(first) - Buffer.byteLength(last)} bytes omitted …]\n${last}`;
  }

  /** In bytes, with what was dropped. */
  get size(): number {
    return Buffer.byteLength(this.start) + this.recent.written + Buffer.byteLength(this.openLine);
  }

  /** The latest few lines. */
  liveTail(): string {
    const bytes = this.recent.last(LIVE_CHARACTERS);
    const start = bytes.length === this.recent.written ? tail(this.start, LIVE_CHARACTERS) : '';
    const text = start + bytes.subarray(characterStart(bytes, 0, 1)).toString() + clean(this.line);
    return tail(text, LIVE_CHARACTERS).trimEnd().split('\n').slice(-LIVE_LINES).join('\n');
  }

  /** The last line, if it has no end yet. */
  get openLine(): string {
    return clean(this.line);
  }

  /** For any text that holds lines of this output. Undefined if it has no colours. */
  colorsOf(text: string): ColorRun[] | undefined {
    if (!this.colored && !hasColors(this.line)) return undefined;
    const ended = this.colored ? this.colored.start + this.colored.recent.last(COLORED_BYTES).toString() : '';
    const raw = tail(ended + this.line, LONGEST_HELD_LINE + RAW_PER_PLAIN * text.length);
    const lines = new ColoredLines(plain);
    for (const line of raw.split('\n')) lines.add(line.split(TO_LINE_START));
    return lines.runsIn(text);
  }

  private keepColors(lines: string): void {
    if (!this.colored && !hasColors(lines)) return;
    const colored = (this.colored ??= { start: '', recent: new RecentBytes(COLORED_BYTES) });
    const first = colored.recent.written > 0 ? '' : head(lines, COLORED_BYTES - colored.start.length);
    colored.start += first;
    colored.recent.write(lines.slice(first.length));
  }

  private keep(text: string): void {
    this.onKept?.(text);
    const first = this.recent.written > 0 ? '' : head(text, this.headLimit - this.start.length);
    this.start += first;
    this.recent.write(text.slice(first.length));
  }

  private shortenLine(): void {
    // The end stays raw, and with it any escape sequence that is still incomplete.
    const end = tail(this.line, LONGEST_ESCAPE);
    const cut = this.line.length - end.length + Math.max(0, end.search(/\x1b(?!\\)/));
    const shown = clean(this.line.slice(0, cut));
    const isLong = shown.length > LONGEST_HELD_LINE / 2;
    if (isLong) this.keep(shown);
    const wasReturned = this.line[cut - 1] === '\r';
    this.line = (isLong ? '' : shown) + (wasReturned ? '\r' : '') + this.line.slice(cut);
  }
}

function clean(text: string): string {
  if (!NEEDS_CLEANING.test(text)) return text;
  const lines = text.replaceAll('\r\n', '\n');
  if (!TO_LINE_START.test(lines)) return plain(lines);
  return lines
    .split('\n')
    .map((line) => plain(line.split(TO_LINE_START).findLast((version) => plain(version) !== '') ?? ''))
    .join('\n');
}

function plain(text: string): string {
  return sanitize(text.includes('\b') ? text.replace(OVERSTRUCK, '') : text);
}

/** The nearest offset in `direction` that is not inside a UTF-8 character. */
export function characterStart(bytes: Buffer, offset: number, direction: 1 | -1): number {
  let at = offset;
  while (((bytes[at] ?? 0) & 0xc0) === 0x80) at += direction;
  return at;
}

/** Keeps the last `capacity` bytes outside the heap, where a flood of short-lived strings would make V8 grow. */
class RecentBytes {
  written = 0;
  private bytes = Buffer.alloc(0);
  private length = 0;

  constructor(private readonly capacity: number) {}

  write(text: string): void {
    const mostNeeded = text.length * 3;
    if (this.length + mostNeeded > this.bytes.length) {
      const kept = this.last(this.capacity);
      const size = 2 * kept.length + mostNeeded;
      if (size > this.bytes.length)
        this.bytes = Buffer.allocUnsafe(Math.min(2 * size, 2 * (this.capacity + mostNeeded)));
      this.length = kept.copy(this.bytes);
    }
    const count = this.bytes.write(text, this.length);
    this.length += count;
    this.written += count;
  }

  last(count: number): Buffer {
    return this.bytes.subarray(Math.max(0, this.length - count), this.length);
  }
}
