import { parentPort, workerData } from 'node:worker_threads';
import { clipMiddle } from '../../../../base/clip.js';
import type { DocumentRequest, Excerpt, Part } from './document.js';

const { kind, bytes, first, limit, mostCharacters } = workerData as DocumentRequest;
const { open } = kind === 'pdf' ? await import('./pdf.js') : await import('./notebook.js');
const document = await open(bytes);

const parts: Part[] = [];
let characters = 0;
for (let number = first; number <= document.total && parts.length < limit; number++) {
  const part = await document.part(number);
  characters += part.text.length;
  if (characters > mostCharacters && parts.length > 0) break;
  parts.push({ ...part, text: clipMiddle(part.text, mostCharacters) });
}
parentPort?.postMessage({ total: document.total, parts } satisfies Excerpt);
