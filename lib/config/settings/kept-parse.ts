// Parsing a long config.yaml takes a third of an engine's start, so the result is kept for the next one. It is sealed
// with the text that it came from: it opens for no other text, and is no second copy of the keys in that file.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { writeAtomically } from '../../base/atomic-write.js';
import type { Home } from '../home.js';
import type { ParsedYaml } from './read.js';

const FORMAT_VERSION = 1;
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

function seal(parsed: ParsedYaml, key: Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  return Buffer.concat([nonce, cipher.update(serialize(parsed)), cipher.final(), cipher.getAuthTag()]);
}

function unseal(sealed: Buffer, key: Buffer): ParsedYaml {
  const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  const opened = [decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()];
  return deserialize(Buffer.concat(opened)) as ParsedYaml;
}

export async function parsedConfig(home: Home, text: string): Promise<ParsedYaml> {
  if (!text) return { root: null, places: new Map() };
  const path = join(home.own, 'config.cache');
  const key = createHash('sha256').update(`${FORMAT_VERSION} ${PACKAGE_VERSION} ${text}`).digest();
  try {
    return unseal(readFileSync(path), key);
  } catch {
    const parsed = (await import('./parse.js')).parseYaml(home.config, text);
    // A home that cannot be written, or has not been used yet, only costs a parse at the next start.
    await writeAtomically(path, seal(parsed, key), 0o600).catch(() => {});
    return parsed;
  }
}
