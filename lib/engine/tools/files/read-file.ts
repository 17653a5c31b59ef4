import { isUtf8 } from 'node:buffer';
import type { FileHandle } from 'node:fs/promises';
import * as z from 'zod';
import { decodeLatin } from '../../../base/decode.js';
import { head } from '../../../base/clip.js';
import type { Tool, ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import { inspectImage, LARGEST_IMAGE_BYTES, looksLikeImage } from '../../models/images/inspect.js';
import { endsLinesWithCr } from '../edit/line-endings.js';
import { describeMissing, isBinary, openRegularFile, utf16Kind } from './open.js';
import { lenientObject } from '../input.js';
import { assertStillLeadsTo, resolvePath } from './paths.js';

const MOST_CHARACTERS = 100_000;
const CHUNK_BYTES = 256 * 1024;
/** The rest of a larger file is not read just to count its lines. */
const LARGEST_COUNTED = 8 * 1024 * 1024;

const input = lenientObject({
  path: z.string().min(1),
  offset: z.number().optional().describe('First line, from 1'),
  limit: z.number().optional().describe('Most lines to return'),
});

export const readFile: Tool<z.output<typeof input>> = {
  name: 'read_file',
  description:
    'Read a text file or an image. Lines come as NUMBER|TEXT; the prefix is not part of the file. A long file comes in pages, ' +
    'and the result says how to continue. Read several files with several calls in one reply.',
  input,
  readOnly: true,
  summarize: ({ path, offset = 1 }) => (offset > 1 ? `${path}:${offset}` : path),

  async prepare({ path, offset = 1, limit = 0 }, context) {
    if (offset < 0) throw new Error('offset counts from 1. For the end of a file, run tail in the terminal.');
    const real = await resolvePath(path, context);
    const most = context.settings['tool_output.max_lines'];
    return {
      action: { kind: 'read', path: real },
      async run() {
        await assertStillLeadsTo(path, real, context);
        return read(
          real,
          Math.max(1, Math.floor(offset)),
          limit >= 1 ? Math.min(Math.floor(limit), most) : most,
          context,
        );
      },
    };
  },
};

async function read(
  path: string,
  first: number,
  limit: number,
  { settings, signal }: ToolContext,
): Promise<ToolResult> {
  const opened = await openRegularFile(path);
  if (!opened) throw new Error(await describeMissing(path));
  const page = new Page(first, limit, settings['tool_output.max_line_length']);
  try {
    const start = await readStart(opened.file, 12);
    if (looksLikeImage(start)) return presentImage(await readStart(opened.file, LARGEST_IMAGE_BYTES + 1), path);
    let usesCr: boolean | undefined;
    for await (const text of decode(opened.file, path)) {
      if (signal.aborted) return { text: 'Cancelled before the file was read.', isError: true };
      usesCr ??= endsLinesWithCr(text);
      page.push(usesCr ? text.replaceAll('\r', '\n') : text);
      if (page.hasMore && opened.stats.size > LARGEST_COUNTED) return present(page, first, undefined);
    }
  } finally {
    await opened.file.close();
  }
  return present(page, first, page.finish());
}

/** Leaves the file's position where it is. */
async function readStart(file: FileHandle, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, 0);
  return buffer.subarray(0, bytesRead);
}

function presentImage(bytes: Buffer, path: string): ToolResult {
  const found = inspectImage(bytes);
  if ('problem' in found) throw new Error(`${path} ${found.problem}.`);
  return { text: `${found.image.mime}, ${found.width}×${found.height}`, images: [found.image] };
}

function present({ lines, hasMore }: Page, first: number, total: number | undefined): ToolResult {
  if (total === 0) return { text: '(empty file)' };
  if (lines.length === 0) return { text: `offset ${first} is past the end: the last line is ${total}.`, isError: true };
  const last = first + lines.length - 1;
  const range = `Lines ${first}-${last}${total === undefined ? '' : ` of ${total}`}`;
  const footer = hasMore ? `\n[${range}. Continue with offset=${last + 1}.]` : '';
  return { text: lines.join('\n') + footer, display: range };
}

async function* decode(file: FileHandle, path: string): AsyncGenerator<string> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const next = async () => buffer.subarray(0, (await file.read(buffer, 0, buffer.length, null)).bytesRead);
  let bytes = await next();
  if (isBinary(bytes)) throw new Error(`${path} is a binary file. Inspect it in the terminal, with file or od.`);
  const encoding = utf16Kind(bytes) ?? (startsAsUtf8(bytes) ? 'utf-8' : undefined);
  // The edit tools must see the same characters, so Latin-1 is not left to TextDecoder.
  const decoder = encoding && new TextDecoder(encoding);
  for (; bytes.length > 0; bytes = await next()) {
    yield decoder ? decoder.decode(bytes, { stream: true }) : decodeLatin(bytes);
  }
  if (decoder) yield decoder.decode();
}

/** A full chunk may end inside a character. */
function startsAsUtf8(bytes: Buffer): boolean {
  return (bytes.length < CHUNK_BYTES ? [0] : [0, 1, 2, 3]).some((cut) => isUtf8(bytes.subarray(0, bytes.length - cut)));
}

/** Collects the wanted lines, and only counts the others. */
class Page {
  readonly lines: string[] = [];
  hasMore = false;
  private number = 1;
  private characters = 0;
  private line = '';
  private lineLength = 0;

  constructor(
    private readonly first: number,
    private readonly limit: number,
    private readonly longestLine: number,
  ) {}

  push(text: string): void {
    for (let start = 0; start < text.length;) {
      if (this.lines.length === this.limit) this.hasMore = true;
      const newline = text.indexOf('\n', start);
      const end = newline < 0 ? text.length : newline;
      if (this.isWanted() && this.line.length <= this.longestLine + 1) this.line += text.slice(start, end);
      this.lineLength += end - start;
      if (newline >= 0) this.endLine();
      start = end + 1;
    }
  }

  /** Returns the number of lines in the file. */
  finish(): number {
    if (this.lineLength > 0) this.endLine();
    return this.number - 1;
  }

  private isWanted(): boolean {
    return this.number >= this.first && !this.hasMore;
  }

  private endLine(): void {
    if (this.isWanted()) {
      const text = this.line.replace(/\r$/, '');
      const kept = head(text, Math.min(this.longestLine, MOST_CHARACTERS));
      const cut = kept.length < text.length ? `[… ${this.lineLength - kept.length} more characters]` : '';
      const numbered = `${this.number}|${kept}${cut}`;
      this.characters += numbered.length + 1;
      if (this.characters > MOST_CHARACTERS && this.lines.length > 0) this.hasMore = true;
      else this.lines.push(numbered);
    }
    this.number++;
    this.line = '';
    this.lineLength = 0;
  }
}
