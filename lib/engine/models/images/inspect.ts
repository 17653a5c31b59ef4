// Images as every provider takes them. The type is read from the bytes, since an API refuses one that is mislabelled.
import { GIF } from 'image-size/types/gif';
import { JPG } from 'image-size/types/jpg';
import { PNG } from 'image-size/types/png';
import { WEBP } from 'image-size/types/webp';
import type { Image } from '../../store/sessions/blocks.js';

/** 5 MB in base 64. */
export const LARGEST_IMAGE_BYTES = 3_750_000;
const LONGEST_SIDE = 8000;
/** Of base 64 in one request. */
export const MOST_IMAGE_CHARACTERS = 16_000_000;

const FORMATS = [
  ['image/png', /^\x89PNG\r\n\x1a\n/, PNG],
  ['image/jpeg', /^\xff\xd8\xff/, JPG],
  ['image/gif', /^GIF8[79]a/, GIF],
  ['image/webp', /^RIFF[^]{4}WEBP/, WEBP],
] as const;

function formatOf(bytes: Buffer) {
  const start = bytes.toString('latin1', 0, 12);
  return FORMATS.find(([, signature]) => signature.test(start));
}

/** The first 12 bytes are enough. */
export function looksLikeImage(bytes: Buffer): boolean {
  return formatOf(bytes) !== undefined;
}

type Measured = { mime: string; width: number; height: number; orientation?: number };

/** `problem` completes a sentence that starts with the image's name. */
export function measureImage(bytes: Buffer): Measured | { problem: string } {
  const [mime, , format] = formatOf(bytes) ?? [];
  if (!mime || !format) return { problem: 'is not a PNG, JPEG, GIF or WebP image; convert it to one' };
  try {
    const { width, height, orientation } = format.calculate(bytes);
    if (width && height && (mime !== 'image/png' || bytes.includes('IEND')))
      return { mime, width, height, orientation };
  } catch {
    // It ends inside its header.
  }
  return { problem: 'is damaged or cut short; save it again' };
}

export function inspectImage(bytes: Buffer): { image: Image; width: number; height: number } | { problem: string } {
  if (looksLikeImage(bytes) && bytes.length > LARGEST_IMAGE_BYTES)
    return { problem: `is over ${LARGEST_IMAGE_BYTES / 1e6} MB; shrink it` };
  const found = measureImage(bytes);
  if ('problem' in found) return found;
  const { mime, width, height } = found;
  if (Math.max(width, height) > LONGEST_SIDE)
    return { problem: `is ${width}×${height}; shrink it to ${LONGEST_SIDE} pixels a side` };
  return { image: { mime, data: bytes.toString('base64') }, width, height };
}
