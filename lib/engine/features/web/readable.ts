import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import sniffEncoding from 'html-encoding-sniffer';
import { encodingNamed } from '../../../base/encodings.js';
import { withTimeLimit } from '../../../base/waiting.js';
import { decodeText, type InvalidBytes } from '../../../base/decode.js';
import type { Download } from './download.js';
import type { Converted } from './html-worker.js';

const TIME_LIMIT_MS = 15_000;
const MAX_HEAP_MB = 256;
const SNIFFED_BYTES = 2048;
const TEXTUAL = /^$|^text\/|[/+](json|xml|yaml|toml|javascript|octet-stream)$/;

type Content = Pick<Download, 'body' | 'contentType'> & { url: URL };

export interface Readable {
  text: string;
  /** The rest could not be converted. */
  isPartial: boolean;
  invalid?: InvalidBytes;
}

/** HTML as Markdown; other text as it is. */
export async function readable(content: Content, signal: AbortSignal, timeLimitMs = TIME_LIMIT_MS): Promise<Readable> {
  const type = content.contentType.replace(/;.*/s, '').trim().toLowerCase();
  const { text, invalid } = TEXTUAL.test(type) ? await decode(content, type) : {};
  if (text === undefined || text.slice(0, SNIFFED_BYTES).includes('\0')) {
    throw new Error(`It is ${type || 'binary'}, not text, so it cannot be read here.`);
  }
  const isHtml = type ? type.includes('html') : /^\s*<(!doctype html|html)/i.test(text);
  return {
    invalid,
    ...(isHtml ? await toMarkdown(text, content.url, signal, timeLimitMs) : { text, isPartial: false }),
  };
}

/** A byte-order mark outranks the header, and the header the document's own word. */
async function decode({ body, contentType }: Content, type: string) {
  const declared =
    /charset=["']?([\w-]+)/i.exec(contentType) ??
    /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(body.toString('latin1', 0, SNIFFED_BYTES));
  // With `xml`, it looks for no <meta>.
  const xml = type !== '' && !type.includes('html');
  const label = sniffEncoding(body, { xml, transportLayerEncodingLabel: declared?.[1], defaultEncoding: 'UTF-8' });
  return decodeText(body, await encodingNamed(label));
}

/** On a thread of its own, since a page can be built to take a parser for ever, or all the memory. */
async function toMarkdown(html: string, url: URL, signal: AbortSignal, timeLimitMs: number): Promise<Readable> {
  const worker = new Worker(new URL('html-worker.js', import.meta.url), {
    workerData: { html, base: url.href },
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    execArgv: [],
  });
  // It may still fail after we have stopped waiting.
  worker.on('error', () => {});
  const pieces: Converted[] = [];
  worker.on('message', (piece: Converted) => pieces.push(piece));
  try {
    await withTimeLimit(timeLimitMs, signal, (limit) => once(worker, 'exit', { signal: limit }));
    return { text: joined(pieces), isPartial: false };
  } catch (cause) {
    signal.throwIfAborted();
    if (pieces.some(({ whole }) => whole)) return { text: joined(pieces), isPartial: true };
    throw new Error('Its HTML is too large or too tangled to convert.', { cause });
  } finally {
    void worker.terminate();
  }
}

function joined(pieces: Converted[]): string {
  const hasMain = pieces.some(({ main }) => main);
  const parts = pieces.map(({ main, whole }) => (hasMain ? main : whole)).filter(Boolean);
  const continuesTable = (part: string, at: number) => part.startsWith('| ') && parts[at - 1]?.endsWith('|');
  const body = parts.map((part, at) => (at === 0 ? '' : continuesTable(part, at) ? '\n' : '\n\n') + part).join('');
  const title = pieces.at(-1)?.title;
  return title ? `Title: ${title}\n\n${body}` : body;
}
