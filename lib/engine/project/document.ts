import { decodeFile } from '../../base/decode.js';

export const withLf = (text: string) => text.replace(/\r\n?/g, '\n');

/** Prose that people and several programs write, with LF for line endings. */
export function decodeDocument(bytes: Buffer, path: string): { text: string; warning?: string } {
  const file = decodeFile(bytes, path);
  return { ...file, text: withLf(file.text) };
}
