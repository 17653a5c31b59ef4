import { mkdirSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { builtIn } from '../../base/built-in.js';
import type { Home } from '../../config/home.js';
import { JsonFile } from './json-file.js';

const VERSION = 1;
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

/** It is written once and never changed, so it needs no lock, and is on disk before the first mask is. */
function readOrMake(home: Home): string {
  const format = { version: VERSION, schema: z.object({ key: z.string() }), empty: () => ({ key: '' }) };
  const file = new JsonFile(home.maskKey, format, () => {});
  const key = builtIn('node:crypto').randomBytes(32).toString('hex');
  try {
    const stored = file.read().key;
    if (stored) return stored;
    mkdirSync(home.own, { recursive: true, mode: 0o700 });
    writeFileSync(home.maskKey, `${JSON.stringify({ version: VERSION, key })}\n`, { flag: 'wx', mode: 0o600 });
  } catch {
    // A key for this process alone will do.
  }
  return key;
}
