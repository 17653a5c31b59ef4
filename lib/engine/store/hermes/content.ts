// What a message's `content` column holds: text, or a marker and the parts of an OpenAI message.
import { decodeText } from '../../../base/decode.js';
import { isRecord, jsonIn } from '../../../base/json.js';
import type { Image } from '../sessions/blocks.js';

const PARTS_MARKER = '\0json:';
const DATA_ADDRESS = /^data:(image\/[\w.+-]+);base64,/;

export interface Content {
  text: string;
  images: Image[];
}

/** It is read as bytes, since SQLite's text ends at the marker's NUL. */
export function contentOf(bytes: Uint8Array | null): Content {
  const text = bytes ? decodeText(bytes).text : '';
  if (!text.startsWith(PARTS_MARKER)) return { text, images: [] };
  const texts: string[] = [];
  const images: Image[] = [];
  function take(part: unknown): void {
    if (Array.isArray(part)) part.forEach(take);
    else if (typeof part === 'string') texts.push(part);
    else if (isRecord(part)) {
      const address = isRecord(part.image_url) ? part.image_url.url : part.image_url;
      if (typeof address !== 'string') return take(part.text ?? part.content);
      const [start, mime] = DATA_ADDRESS.exec(address) ?? [];
      if (start && mime) images.push({ mime, data: address.slice(start.length) });
      else texts.push(`[image: ${address}]`);
    }
  }
  const json = text.slice(PARTS_MARKER.length);
  take(jsonIn(json) ?? json);
  return { text: texts.join('\n'), images };
}
