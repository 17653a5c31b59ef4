// One page of a text file, a document or a folder, or a whole image.
import { createHash, type Hash } from 'node:crypto';
import { encodingNamed } from '../../../base/encodings.js';
import { describeInvalid, TextStream } from '../../../base/decode.js';
import { head, withWholeEnd } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import type { ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import { looksLikeImage } from '../../models/images/inspect.js';
import { LARGEST_SCALED_BYTES, takeImage } from '../../models/images/scale.js';
import type { OpenFile } from '../../workspace/files.js';
import { NO_LINES, VERSION_LENGTH } from '../../workspace/seen-files.js';
import { endsLinesWithCr } from '../edit/line-endings.js';
import { readDocument } from './documents/read-document.js';
import { listFolder } from './list-folder.js';
import { describeMissing } from './missing.js';
import { isBinary, LARGEST_EDITED_MB } from './open.js';

const MOST_CHARACTERS = 100_000;
const CHUNK_BYTES = 256 * 1024;
/** The rest of a file that cannot be edited is not read just to count its lines and learn its version. */
const LARGEST_COUNTED = LARGEST_EDITED_MB * 1024 * 1024;

interface PageRequest {
  first: number;
  limit: number;
  encoding?: string;
}

export async function readPage(path: string, request: PageRequest, context: ToolContext): Promise<ToolResult> {
  const { settings, workspace, signal } = context;
  const named = request.encoding ? await encodingNamed(request.encoding) : undefined;
  if ((await workspace.files.kindAt(path)) === 'folder') return listFolder(path, request.first, request.limit, context);
  const opened = await workspace.files.open(path, signal);
  if (!opened) throw new Error(await describeMissing(path, context));
  try {
    const start = await opened.read(0, 12);
    if (looksLikeImage(start)) {
      const bytes = await opened.read(0, Math.min(opened.size, LARGEST_SCALED_BYTES + 1));
      return await presentImage(bytes, path, signal);
    }
    if (!named && start.toString('latin1').startsWith('%PDF-')) {
      return await readDocument(path, opened, { ...request, kind: 'pdf' }, signal).catch((error: unknown) => {
        throw new Error(`${path} cannot be read as a PDF: ${messageOf(error)}`);
      });
    }
    if (!named && path.endsWith('.ipynb')) {
      // A broken notebook can be mended only as text.
      const cells = await readDocument(path, opened, { ...request, kind: 'notebook' }, signal).catch(() => {});
      if (cells) return cells;
    }
    const page = new Page(request.first, request.limit, settings['tool_output.max_line_length']);
    const stream = new TextStream(start, named);
    const hash = createHash('sha256');
    let usesCr: boolean | undefined;
    let isCounted = true;
    for await (const text of piecesOf(opened, stream, hash)) {
      if (signal.aborted) return { text: 'Cancelled before the file was read.', isError: true };
      if (usesCr === undefined && isBinary(text))
        throw new Error(`${path} is a binary file. Inspect it in the terminal, with file or od.`);
      usesCr ??= endsLinesWithCr(text);
      page.push(usesCr ? text.replaceAll('\r', '\n') : text);
      isCounted = !page.hasMore || opened.size <= LARGEST_COUNTED;
      if (!isCounted) break;
    }
    const result = present(page, request.first, isCounted ? page.finish() : undefined);
    const version = hash.digest('hex').slice(0, VERSION_LENGTH);
    result.seenFiles = [{ path, version, encoding: named?.name, lines: page.shownInFull }];
    if (!stream.invalid) return result;
    const advice =
      'Edits leave them alone. If the file is in another encoding, read it again with that as `encoding`, such as windows-1252, windows-1251 or gbk.';
    return { ...result, text: `${result.text}\n[${describeInvalid(path, stream.invalid)} ${advice}]` };
  } finally {
    await opened.close();
  }
}

async function presentImage(bytes: Buffer, path: string, signal: AbortSignal): Promise<ToolResult> {
  const found = await takeImage(bytes, signal);
  if ('problem' in found) throw new Error(`${path} ${found.problem}.`);
  const scaled = found.scaledFrom ? `, scaled from ${found.scaledFrom}` : '';
  return { text: `${found.image.mime}, ${found.width}×${found.height}${scaled}`, images: [found.image] };
}

function present({ lines, hasMore }: Page, first: number, total: number | undefined): ToolResult {
  if (total === 0) return { text: '(empty file)' };
  if (lines.length === 0) return { text: `offset ${first} is past the end: the last line is ${total}.`, isError: true };
  const last = first + lines.length - 1;
  const range = `Lines ${first}-${last}${total === undefined ? '' : ` of ${total}`}`;
  const footer = hasMore ? `\n[${range}. Continue with offset=${last + 1}.]` : '';
  const tally = { unit: 'line', count: lines.length, of: total, has_more: hasMore && total === undefined } as const;
  return { text: lines.join('\n') + footer, display: range, brief: { tally } };
}

async function* piecesOf(file: OpenFile, stream: TextStream, hash: Hash): AsyncGenerator<string> {
  for (let position = 0, bytes; (bytes = await file.read(position, CHUNK_BYTES)).length > 0; position += bytes.length) {
    hash.update(bytes);
    yield stream.push(bytes);
  }
  yield stream.end();
}

/** Collects the wanted lines, and only counts the others. */
class Page {
  readonly lines: string[] = [];
  hasMore = false;
  private hasCutLine = false;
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

  /** Undefined if that is all of the file. */
  get shownInFull(): { from: number; to: number | null } | undefined {
    if (this.hasCutLine || this.lines.length === 0) return NO_LINES;
    if (this.hasMore) return { from: this.first, to: this.first + this.lines.length - 1 };
    return this.first === 1 ? undefined : { from: this.first, to: null };
  }

  private isWanted(): boolean {
    return this.number >= this.first && !this.hasMore;
  }

  private endLine(): void {
    if (this.isWanted()) {
      const text = this.line.replace(/\r$/, '');
      const longest = Math.min(this.longestLine, MOST_CHARACTERS);
      const kept = text.length > longest ? withWholeEnd(head(text, longest)) : text;
      const cut = kept.length < text.length ? `[… ${this.lineLength - kept.length} more characters]` : '';
      const numbered = `${this.number}|${kept}${cut}`;
      this.characters += numbered.length + 1;
      if (this.characters > MOST_CHARACTERS && this.lines.length > 0) this.hasMore = true;
      else this.lines.push(numbered);
      if (cut && !this.hasMore) this.hasCutLine = true;
    }
    this.number++;
    this.line = '';
    this.lineLength = 0;
  }
}
