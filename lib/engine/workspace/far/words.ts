// Text on its way to the far side and back. Of a name that is not UTF-8, each high byte travels as half a surrogate pair.
import { isUtf8 } from 'node:buffer';
import { shellQuote } from '../../../base/escape.js';

const HALVES = /[\udc80-\udcff]/gu;
const FIRST_HALF = 0xdc00;

const byteOf = (half: string) => half.charCodeAt(0) - FIRST_HALF;

export const words = (all: readonly (string | number)[]) =>
  all
    .map((word) => shellQuote(String(word)).replace(HALVES, (half) => `'$'\\x${byteOf(half).toString(16)}''`))
    .join(' ');

/** Paths that `words` can name again, whatever their bytes. */
export function exactPathsIn(output: Buffer): string {
  if (isUtf8(output)) return output.toString();
  return output.toString('latin1').replace(/[\x80-\xff]+/g, (run) => {
    const bytes = Buffer.from(run, 'latin1');
    return isUtf8(bytes) ? bytes.toString() : String.fromCharCode(...[...bytes].map((byte) => FIRST_HALF + byte));
  });
}
