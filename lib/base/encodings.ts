// The encodings that must be named. Their tables are large, and load only then.
import { normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import { type Encoding, UNICODE } from './decode.js';

const MULTI_BYTE = /^(gbk|gb18030|big5|euc-jp|iso-2022-jp|shift_jis|euc-kr)$/;

/** `label` is any that a web browser knows. */
export async function encodingNamed(label: string): Promise<Encoding> {
  const name = normalizeEncoding(label);
  if (!name || name === 'replacement') {
    throw new Error(`"${label}" is not a known encoding, as windows-1252, windows-1251, gbk and shift_jis are.`);
  }
  if (Object.hasOwn(UNICODE, name)) return UNICODE[name as keyof typeof UNICODE];
  const { TextDecoder } = await import('@exodus/bytes/encoding.js');
  const encode = MULTI_BYTE.test(name)
    ? (await import('@exodus/bytes/multi-byte.js')).createMultibyteEncoder(name)
    : (await import('@exodus/bytes/single-byte.js')).createSinglebyteEncoder(name);
  return { name, Decoder: TextDecoder, encode };
}
