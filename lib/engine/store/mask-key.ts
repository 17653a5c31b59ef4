import * as z from 'zod';
import { builtIn } from '../../base/built-in.js';
import type { Home } from '../../config/home.js';
import { JsonFile } from './json-file.js';

const keys = new Map<string, string>();

/**
 * Masks are derived from values with this key, so that they stay the same after a resume, and yet let nobody test a
 * guess at a password. If it is lost, the model only has to read a file again before it edits it.
 */
export function maskKey(home: Home): string {
  const key = keys.get(home.maskKey) ?? readOrMake(home);
  keys.set(home.maskKey, key);
  return key;
}

function readOrMake(home: Home): string {
  const format = { version: 1, schema: z.object({ key: z.string() }), empty: () => ({ key: '' }) };
  const file = new JsonFile(home.maskKey, format, () => {});
  const fresh = builtIn('node:crypto').randomBytes(32).toString('hex');
  try {
    const { key } = file.read();
    if (key) return key;
    file.update((content) => (content.key ||= fresh)).catch(() => {});
  } catch {
    // A key for this process alone will do.
  }
  return fresh;
}
