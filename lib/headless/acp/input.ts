import { fileURLToPath } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import { RequestError } from '../../protocol/errors.js';
import type { Attachment } from '../../protocol/shapes.js';

export interface EditorInput {
  text: string;
  attachments?: Attachment[];
}

/** A link is only named, so the model reads it under policy. What is embedded is attached too. */
export function inputOf(blocks: ContentBlock[]): EditorInput {
  const parts = blocks.map(partOf);
  const attachments = parts.flatMap(({ attachment }) => attachment ?? []);
  const text = parts.reduce(
    (all, { words }) => all + (/\S/.test(all.slice(-1)) && /^\S/.test(words) ? ' ' : '') + words,
    '',
  );
  if (attachments.length > 0) return { text: text.trim() || 'See the attachment.', attachments };
  if (!text.trim()) throw new RequestError('invalid_params', 'The prompt is empty.');
  return { text: text.trim() };
}

function partOf(block: ContentBlock): { words: string; attachment?: Attachment } {
  switch (block.type) {
    case 'text':
      return { words: block.text };
    case 'resource_link':
      return { words: placeOf(block.uri).mention };
    case 'image': {
      const name = block.uri?.startsWith('file:') ? placeOf(block.uri).name : 'image';
      return { words: '', attachment: { name, data: block.data, mime: block.mimeType } };
    }
    case 'resource': {
      const { resource } = block;
      const { name, mention } = placeOf(resource.uri);
      const data = 'text' in resource ? Buffer.from(resource.text).toString('base64') : resource.blob;
      return { words: mention, attachment: { name, data } };
    }
    default:
      throw new RequestError('invalid_params', 'A prompt cannot hold audio; send text, images or files.');
  }
}

/** A file goes by its path, which is what deny rules know. The fragment says which lines are meant. */
function placeOf(uri: string): { name: string; mention: string } {
  try {
    const name = fileURLToPath(uri);
    return { name, mention: name + new URL(uri).hash };
  } catch {
    return { name: uri.slice(0, 500), mention: uri };
  }
}
