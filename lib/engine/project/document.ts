import { decodeText, encodeLatin } from '../../base/decode.js';

export const withLf = (text: string) => text.replace(/\r\n?/g, '\n');

/** Prose that people and several programs write. One line from another editor must not garble the rest. */
export function decodeDocument(bytes: Buffer): string {
  const { text, encoding } = decodeText(bytes);
  const lines = withLf(text);
  return encoding === 'latin1' ? lines.replace(/[^\n]+/g, (line) => decodeText(encodeLatin(line)).text) : lines;
}
