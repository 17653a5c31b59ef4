import { isUtf8 } from 'node:buffer';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'latin1';

export interface DecodedText {
  text: string;
  encoding: Encoding;
  hasBom: boolean;
}

const BOM = '\uFEFF';
// What Windows-1252 has at 0x80 to 0x9f, where Latin-1 has only controls. TextDecoder gets it wrong in some Nodes.
const WINDOWS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Reads text as editors save it. Latin-1 is the last resort because it gives every byte back on encoding. */
export function decodeText(bytes: Buffer): DecodedText {
  const encoding = detectEncoding(bytes);
  if (encoding === 'latin1') return { text: decodeLatin(bytes), encoding, hasBom: false };
  const text = encoding === 'utf-16be' ? Buffer.from(bytes).swap16().toString('utf-16le') : bytes.toString(encoding);
  const hasBom = text.startsWith(BOM);
  return { text: hasBom ? text.slice(1) : text, encoding, hasBom };
}

/** The inverse of `decodeText`. Throws rather than write a character that the encoding cannot hold. */
export function encodeText({ text, encoding, hasBom }: DecodedText): Buffer {
  if (encoding === 'latin1') return encodeLatin(text);
  const whole = hasBom ? BOM + text : text;
  return encoding === 'utf-16be' ? Buffer.from(whole, 'utf-16le').swap16() : Buffer.from(whole, encoding);
}

/** Latin-1 as Windows extends it, with curly quotes, dashes and the euro. */
export function decodeLatin(bytes: Buffer): string {
  return bytes.toString('latin1').replace(/[\x80-\x9f]/g, (control) => WINDOWS.charAt(control.charCodeAt(0) - 0x80));
}

export function encodeLatin(text: string): Buffer {
  const narrow = text.replace(/[^\x00-\xff]/gu, (character) => {
    const index = WINDOWS.indexOf(character);
    if (index < 0) throw new Error(`The file is not UTF-8, and its encoding cannot hold "${character}"`);
    return String.fromCharCode(0x80 + index);
  });
  return Buffer.from(narrow, 'latin1');
}

function detectEncoding(bytes: Buffer): Encoding {
  if (bytes.length % 2 === 0) {
    if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
    if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  }
  return isUtf8(bytes) ? 'utf-8' : 'latin1';
}
