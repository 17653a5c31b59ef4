import { isUtf8 } from 'node:buffer';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'latin1';

export interface DecodedText {
  text: string;
  encoding: Encoding;
  hasBom: boolean;
}

const BOM = '\uFEFF';

/** Reads text as editors save it. Latin-1 is the last resort because it gives every byte back on encoding. */
export function decodeText(bytes: Buffer): DecodedText {
  const encoding = detectEncoding(bytes);
  const text = encoding === 'utf-16be' ? Buffer.from(bytes).swap16().toString('utf-16le') : bytes.toString(encoding);
  const hasBom = text.startsWith(BOM);
  return { text: hasBom ? text.slice(1) : text, encoding, hasBom };
}

/** The inverse of `decodeText`. Throws rather than write a character that the encoding cannot hold. */
export function encodeText({ text, encoding, hasBom }: DecodedText): Buffer {
  const foreign = encoding === 'latin1' ? /[^\x00-\xff]/u.exec(text) : null;
  if (foreign) throw new Error(`The file is not UTF-8, and its encoding cannot hold "${foreign[0]}"`);
  const whole = hasBom ? BOM + text : text;
  return encoding === 'utf-16be' ? Buffer.from(whole, 'utf-16le').swap16() : Buffer.from(whole, encoding);
}

function detectEncoding(bytes: Buffer): Encoding {
  if (bytes.length % 2 === 0) {
    if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
    if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  }
  return isUtf8(bytes) ? 'utf-8' : 'latin1';
}
