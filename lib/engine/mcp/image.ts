import type { Image } from '../models/model.js';

// 5 MB once it is in base 64.
const MAX_BYTES = 3_750_000;
const MAX_SIDE = 8000;

type Measured = [mime: string, width: number, height: number];

/** Goes by the bytes, not by the type that they claim. Throws why a model API would refuse them. */
export function checkImage(bytes: Buffer): Image {
  if (bytes.length > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES} bytes`);
  const [mime, ...sides] = measure(bytes) ?? ['', 0, 0];
  if (!mime || sides.includes(0)) throw new Error('it is not a whole PNG, JPEG, GIF or WebP image');
  if (sides.some((side) => side > MAX_SIDE)) throw new Error(`a side is over ${MAX_SIDE} pixels`);
  return { mime, data: bytes.toString('base64') };
}

function measure(bytes: Buffer): Measured | undefined {
  if (bytes.length < 30) return undefined;
  const start = bytes.toString('latin1', 0, 16);
  if (start.startsWith('\x89PNG\r\n\x1a\n') && bytes.includes('IDAT') && bytes.includes('IEND')) {
    return ['image/png', bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
  }
  if (/^GIF8[79]a/.test(start) && bytes.at(-1) === 0x3b)
    return ['image/gif', bytes.readUInt16LE(6), bytes.readUInt16LE(8)];
  if (start.startsWith('\xff\xd8\xff')) return measureJpeg(bytes);
  if (!start.startsWith('RIFF') || bytes.readUInt32LE(4) + 8 > bytes.length) return undefined;
  switch (start.slice(8)) {
    case 'WEBPVP8 ':
      return ['image/webp', bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
    case 'WEBPVP8L':
      return ['image/webp', (bytes.readUInt32LE(21) & 0x3fff) + 1, ((bytes.readUInt32LE(21) >> 14) & 0x3fff) + 1];
    case 'WEBPVP8X':
      return ['image/webp', bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
    default:
      return undefined;
  }
}

function measureJpeg(bytes: Buffer): Measured | undefined {
  for (let at = 2; at + 9 < bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    const startsFrame = [0xc0, 0xc1, 0xc2].includes(bytes.readUInt8(at + 1));
    if (startsFrame && bytes.includes('\xff\xd9', at, 'latin1')) {
      return ['image/jpeg', bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
    }
  }
  return undefined;
}
