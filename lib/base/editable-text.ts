// Text that goes back to the very bytes that it came from, so that an edit changes none outside what it replaces.
// A byte that no character would give back is kept as a lone surrogate, U+DC00 plus the byte, which real text never
// holds. Call `toWellFormed` on whatever is shown: that turns it into the replacement character.
import { type Encoding, encodingOf, REPLACEMENT, UNICODE } from './decode.js';

const BOM = '\uFEFF';
const FIRST_KEPT = 0xdc00;
const KEPT_BYTES = /([\udc00-\udcff]+)/u;
const NOT_ASCII = /[^\x00-\x7f]/gu;
const LONGEST_CHARACTER_BYTES = 4;

export interface EditableText {
  /** Without its byte-order mark. */
  readonly text: string;
  readonly encoding: Encoding;
  readonly hasBom: boolean;
}

export const NO_TEXT: EditableText = { text: '', encoding: UNICODE['utf-8'], hasBom: false };

export const hasKeptBytes = (text: string) => KEPT_BYTES.test(text);

export function editableText(bytes: Uint8Array, named?: Encoding): EditableText {
  const encoding = encodingOf(bytes, named);
  const decoder = new encoding.Decoder(encoding.name, { ignoreBOM: true });
  const decode = (some: Uint8Array) => decoder.decode(some);
  const isFaithful = (text: string) => bytesOf(text, encoding)?.equals(bytes);

  let whole = decode(bytes);
  if (!isFaithful(whole)) {
    whole = withKeptBytes(whole, Buffer.from(bytes), encoding, decode);
    if (!isFaithful(whole))
      throw new Error(`As ${encoding.name}, it cannot be rewritten without changing other bytes.`);
  }
  const hasBom = whole.startsWith(BOM);
  return { text: hasBom ? whole.slice(1) : whole, encoding, hasBom };
}

/** The bytes of `edited`, in the manner of `original`. Throws rather than write something else than was meant. */
export function encodeEdited(original: EditableText, edited: string): Buffer {
  const { text, encoding, hasBom } = original;
  const name = encoding.name.toUpperCase();
  if (hasKeptBytes(text) && edited.split(REPLACEMENT).length > text.split(REPLACEMENT).length) {
    throw new Error(`${REPLACEMENT} only stands for bytes that are not ${name}. Change just the text around it.`);
  }
  const bytes = bytesOf(hasBom ? BOM + edited : edited, encoding);
  if (bytes) return bytes;
  const lacking = edited.match(NOT_ASCII)?.find((character) => !bytesOf(character, encoding));
  throw new Error(`The file is in ${name}, which cannot hold "${lacking}".`);
}

/** Undefined if the encoding lacks one of the characters. */
function bytesOf(text: string, encoding: Encoding): Buffer | undefined {
  // Latin-1 takes the low byte of each unit.
  const kept = (run: string) => Buffer.from(run, 'latin1');
  try {
    return Buffer.concat(text.split(KEPT_BYTES).map((run, index) => (index % 2 ? kept(run) : encoding.encode(run))));
  } catch {
    return undefined;
  }
}

/** Goes through the text and its bytes side by side. */
function withKeptBytes(text: string, bytes: Buffer, encoding: Encoding, decode: (some: Uint8Array) => string): string {
  const unit = encoding.encode(' ').length;
  const usual = new Map<string, Buffer | undefined>();
  let textDone = 0;
  let bytesDone = 0;
  return text.replace(NOT_ASCII, (character, index: number) => {
    const start = bytesDone + (index - textDone) * unit;
    textDone = index + character.length;
    if (!usual.has(character)) usual.set(character, bytesOf(character, encoding));
    const expected = usual.get(character);
    if (expected?.every((byte, offset) => bytes[start + offset] === byte)) {
      bytesDone = start + expected.length;
      return character;
    }
    let length = LONGEST_CHARACTER_BYTES;
    while (length > unit && decode(bytes.subarray(start, start + length)) !== character) length -= unit;
    bytesDone = start + length;
    return String.fromCharCode(...Array.from(bytes.subarray(start, bytesDone), (byte) => FIRST_KEPT + byte));
  });
}
