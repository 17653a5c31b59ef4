import { askThread } from '../../../base/thread.js';
import type { Image } from '../../store/sessions/blocks.js';
import { inspectImage, LARGEST_IMAGE_BYTES, measureImage } from './inspect.js';
import type { Scaling } from './scale-worker.js';

export const LARGEST_SCALED_BYTES = 30_000_000;
/** Decoding takes several bytes of memory for each. */
const MOST_PIXELS = 64_000_000;
/** Providers scale down to about this anyway, and take more images of this size in a request. */
const SCALED_SIDE = 2000;
const TIME_LIMIT_MS = 30_000;

/** Images take turns, for the sake of memory. */
let lastScaling = Promise.resolve();

type Taken = { image: Image; width: number; height: number; scaledFrom?: string } | { problem: string };

/** Like `inspectImage`, but a large image is scaled down. One that cannot be goes as it is, if a provider takes it. */
export async function takeImage(bytes: Buffer, signal = new AbortController().signal): Promise<Taken> {
  if (bytes.length > LARGEST_SCALED_BYTES) return { problem: `is over ${LARGEST_SCALED_BYTES / 1e6} MB; shrink it` };
  const found = measureImage(bytes);
  if ('problem' in found) return inspectImage(bytes);
  const { mime, width, height, orientation = 1 } = found;
  const factor = Math.min(1, SCALED_SIDE / Math.max(width, height));
  const isSmall = factor === 1 && bytes.length <= LARGEST_IMAGE_BYTES;
  if (isSmall || width * height > MOST_PIXELS) return inspectImage(bytes);
  const scale = (side: number) => Math.max(1, Math.round(side * factor));
  const job: Scaling = {
    bytes,
    width: scale(width),
    height: scale(height),
    orientation,
    isPhoto: mime === 'image/jpeg',
    mostBytes: LARGEST_IMAGE_BYTES,
  };
  const worker = new URL('scale-worker.js', import.meta.url);
  const scaling = lastScaling.then(() => askThread<Uint8Array>(worker, job, TIME_LIMIT_MS, signal)).catch(() => {});
  lastScaling = scaling.then(() => {});
  const scaled = await scaling;
  if (!scaled) return inspectImage(bytes);
  const scaledFrom = orientation > 4 ? `${height}×${width}` : `${width}×${height}`;
  return { ...inspectImage(Buffer.from(scaled)), ...(factor < 1 && { scaledFrom }) };
}
