// Images as every provider takes them. The type is read from the bytes, since an API refuses one that is mislabelled.
import type { Image } from '../../store/sessions/blocks.js';

/** 5 MB in base 64. */
export const LARGEST_IMAGE_BYTES = 3_750_000;
const LONGEST_SIDE = 8000;
/** Of base 64 in one request. */
export const MOST_IMAGE_CHARACTERS = 16_000_000;

type Size = [width: number, height: number];

const FORMATS: [mime: string, signature: RegExp, measure: (bytes: Buffer) => Size][] = [
  ['image/png', /^\x89PNG\r\n\x1a\n/, (bytes) => [bytes.readUInt32BE(16), bytes.readUInt32BE(20)]],
  ['image/jpeg', /^\xff\xd8\xff/, measureJpeg],
  ['image/gif', /^GIF8[79]a/, (bytes) => [bytes.readUInt16LE(6), bytes.readUInt16LE(8)]],
  ['image/webp', /^RIFF[^]{4}WEBP/, measureWebp],
];

function formatOf(bytes: Buffer) {
  const start = bytes.toString('latin1', 0, 12);
  return FORMATS.find(([, signature]) => signature.test(start));
}

/** The first 12 bytes are enough. */
export function looksLikeImage(bytes: Buffer): boolean {
  return formatOf(bytes) !== undefined;
}

/** `problem` completes a sentence that starts with the image's name. One byte past the limit shows it is too large. */
export function inspectImage(bytes: Buffer): { image: Image; width: number; height: number } | { problem: string } {
  const [mime, , measure] = formatOf(bytes) ?? [];
  if (!mime || !measure) return { problem: 'is not a PNG, JPEG, GIF or WebP image; convert it to one' };
  if (bytes.length > LARGEST_IMAGE_BYTES) return { problem: `is over ${LARGEST_IMAGE_BYTES / 1e6} MB; shrink it` };
  let [width, height] = [0, 0];
  try {
    [width, height] = measure(bytes);
  } catch {
    // It ends inside its header, which is reported below.
  }
  const isCutShort = mime === 'image/png' && !bytes.includes('IEND');
  if (!width || !height || isCutShort) return { problem: 'is damaged or cut short; save it again' };
  if (Math.max(width, height) > LONGEST_SIDE)
    return { problem: `is ${width}×${height}; shrink it to ${LONGEST_SIDE} pixels a side` };
  return { image: { mime, data: bytes.toString('base64') }, width, height };
}

function measureJpeg(bytes: Buffer): Size {
  for (let at = 2; ;) {
    const marker = bytes.readUInt8(at + 1);
    const isFrame = marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (isFrame) return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
}

function measureWebp(bytes: Buffer): Size {
  const kind = bytes.toString('latin1', 12, 16);
  if (kind === 'VP8X') return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (kind === 'VP8 ') return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const bits = bytes.readUInt32LE(21);
  return [(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
}
