// Turns what a server sends into text and images that a model API is sure to take.
import { clipEnd, clipMiddle } from '../../../base/clip.js';
import type { ToolResult } from '../../agent/toolbox/tool.js';
import { takeImage } from '../../models/images/scale.js';
import type { Image } from '../../store/sessions/blocks.js';
import { isRecord } from '../../../base/json.js';
import { sanitize } from '../../../base/sanitize.js';

const MAX_IMAGES = 4;

type Fields = Record<string, unknown>;

export async function callResult({ content, structuredContent, isError }: Fields, limit: number): Promise<ToolResult> {
  const blocks: unknown[] = Array.isArray(content) ? content : [content];
  const hasText = blocks.some((block) => isRecord(block) && block.type === 'text' && block.text);
  // A server should repeat its structured content as text, and the model need not read it twice.
  const structured = hasText || structuredContent === undefined ? [] : [JSON.stringify(structuredContent)];
  return { ...(await render([...blocks, ...structured], limit)), isError: isError === true };
}

export function resourceResult({ contents }: Fields, limit: number): Promise<ToolResult> {
  return render(
    [contents].flat().map((resource) => ({ type: 'resource', resource })),
    limit,
  );
}

/** Roles are named only where the prompt is more than the user's own words. */
export function promptResult({ messages }: Fields, limit: number): Promise<ToolResult> {
  const all = [messages].flat().filter(isRecord);
  const isDialogue = all.some(({ role }) => role === 'assistant');
  return render(
    all.flatMap(({ role, content }) => [isDialogue ? `[${tidy(role, 20)}]` : '', content].flat()),
    limit,
  );
}

export async function render(blocks: unknown[], limit: number): Promise<ToolResult> {
  const images: Image[] = [];

  async function binary(data: unknown, mime: unknown): Promise<string> {
    const bytes = Buffer.from(typeof data === 'string' ? data.replace(/^data:[^,]*,/, '') : '', 'base64');
    const label = `${tidy(mime, 100) || 'data'}, ${bytes.length} bytes`;
    if (typeof mime === 'string' && !mime.startsWith('image/')) return `[${label}: cannot be shown]`;
    if (images.length === MAX_IMAGES) return `[${label}: left out, as a result takes ${MAX_IMAGES} images]`;
    const found = await takeImage(bytes);
    if ('problem' in found) return `[${label}: left out, as it ${found.problem}]`;
    images.push(found.image);
    const size = found.scaledFrom
      ? `${found.width}×${found.height}, scaled from ${found.scaledFrom}`
      : `${bytes.length} bytes`;
    return `[image ${images.length}: ${found.image.mime}, ${size}]`;
  }

  async function describe(block: unknown): Promise<string> {
    if (!isRecord(block)) return typeof block === 'string' ? block : '';
    switch (block.type) {
      case 'text':
        return typeof block.text === 'string' ? block.text : JSON.stringify(block.text ?? '');
      case 'image':
      case 'audio':
        return binary(block.data, block.mimeType);
      case 'resource_link':
        return `[resource ${tidy(block.uri, 2000)}] ${tidy(block.name, 200)} ${tidy(block.description, 500)}`.trim();
      case 'resource': {
        const { uri, text, blob, mimeType } = isRecord(block.resource) ? block.resource : ({} as Fields);
        const isText = typeof blob === 'string' && /^text\/|json$|xml$/.test(tidy(mimeType, 100));
        const body = isText ? Buffer.from(blob, 'base64').toString() : text;
        return `[resource ${tidy(uri, 2000)}]\n${typeof body === 'string' ? body : await binary(blob, mimeType)}`;
      }
      default:
        return `[content of the unknown type "${tidy(block.type, 50)}"]`;
    }
  }

  const described: string[] = [];
  for (const block of blocks) described.push(await describe(block));
  const text = clipMiddle(described.filter(Boolean).join('\n'), limit).toWellFormed();
  return { text: text.trim() ? text : '(no output)', ...(images.length > 0 && { images }) };
}

/** A server's words, fit for a request and for the screen. What is not text becomes empty. */
export function tidy(value: unknown, limit: number): string {
  return typeof value === 'string' ? clipEnd(sanitize(value).trim(), limit).toWellFormed() : '';
}
