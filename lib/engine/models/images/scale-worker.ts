import { parentPort, workerData } from 'node:worker_threads';
import { PhotonImage, resize, SamplingFilter } from '@silvia-odwyer/photon-node';

export interface Scaling {
  bytes: Uint8Array;
  width: number;
  height: number;
  /** As in EXIF, which the result lacks. */
  orientation: number;
  isPhoto: boolean;
  mostBytes: number;
}

const { bytes, width, height, orientation, isPhoto, mostBytes } = workerData as Scaling;

function upright(image: PhotonImage): PhotonImage {
  if (orientation < 2 || orientation > 8) return image;
  const source = new Uint32Array(image.get_raw_pixels().buffer);
  const turned = new Uint32Array(source.length);
  const swaps = orientation > 4;
  const [mirrorsX, mirrorsY] = [[2, 3, 7, 8].includes(orientation), [3, 4, 6, 7].includes(orientation)];
  source.forEach((pixel, at) => {
    const [column, row] = [at % width, Math.floor(at / width)];
    const [x, y] = [mirrorsX ? width - 1 - column : column, mirrorsY ? height - 1 - row : row];
    turned[swaps ? x * height + y : y * width + x] = pixel;
  });
  return new PhotonImage(new Uint8Array(turned.buffer), swaps ? height : width, swaps ? width : height);
}

function encode(image: PhotonImage): Uint8Array {
  const exact = isPhoto ? undefined : image.get_bytes();
  if (exact && exact.length <= mostBytes) return exact;
  const good = image.get_bytes_jpeg(85);
  return good.length <= mostBytes ? good : image.get_bytes_jpeg(40);
}

const scaled = resize(PhotonImage.new_from_byteslice(bytes), width, height, SamplingFilter.Triangle);
parentPort?.postMessage(encode(upright(scaled)));
