import { askThread } from '../../../../base/thread.js';
import type { ToolResult } from '../../../agent/toolbox/tool.js';
import { takeImage } from '../../../models/images/scale.js';
import type { OpenFile } from '../../../workspace/files.js';
import { NO_LINES, versionOf } from '../../../workspace/seen-files.js';
import type { DocumentRequest, Excerpt } from './document.js';

const LARGEST_MB = 100;
const MOST_CHARACTERS = 50_000;
const MOST_IMAGES = 4;
const TIME_LIMIT_MS = 30_000;

const AS_JSON = 'The file is JSON: to patch it, read that with encoding "utf-8".';

export async function readDocument(
  path: string,
  file: OpenFile,
  { kind, first, limit }: Pick<DocumentRequest, 'kind' | 'first' | 'limit'>,
  signal: AbortSignal,
): Promise<ToolResult> {
  if (file.size > LARGEST_MB * 1e6) throw new Error(`it is over ${LARGEST_MB} MB`);
  const bytes = await file.readAll();
  const request: DocumentRequest = { kind, bytes, first, limit, mostCharacters: MOST_CHARACTERS };
  const worker = new URL('document-worker.js', import.meta.url);
  const { total, parts } = await askThread<Excerpt>(worker, request, TIME_LIMIT_MS, signal);

  const unit = kind === 'pdf' ? 'page' : 'cell';
  if (total === 0) throw new Error(`it has no ${unit}s`);
  if (parts.length === 0)
    return { text: `offset ${first} is past the end: it counts ${unit}s, and the last is ${total}.`, isError: true };
  const last = first + parts.length - 1;
  const range = `${kind === 'pdf' ? 'Pages' : 'Cells'} ${first}-${last} of ${total}`;
  const drawn = parts.flatMap(({ images = [] }) => images);
  const images = [];
  for (const data of drawn.slice(0, MOST_IMAGES)) {
    const taken = await takeImage(Buffer.from(data, 'base64'), signal);
    if ('image' in taken) images.push(taken.image);
  }
  const notes = [
    `${range}.`,
    last < total && `Continue with offset=${last + 1}.`,
    images.length < drawn.length &&
      `${images.length} of ${drawn.length} images are shown; read fewer cells for others.`,
    kind === 'notebook' && AS_JSON,
  ];
  return {
    text: [...parts.map(({ text }) => text), `[${notes.filter(Boolean).join(' ')}]`].join('\n').toWellFormed(),
    display: range,
    ...(images.length > 0 && { images }),
    ...(kind === 'notebook' && { seenFiles: [{ path, version: versionOf(bytes), lines: NO_LINES }] }),
  };
}
