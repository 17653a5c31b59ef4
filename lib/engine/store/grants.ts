import * as z from 'zod';
import type { Home } from '../../config/home.js';
import { JsonFile } from './json-file.js';

const Grant = z.object({ project: z.string(), rule: z.string(), created_at: z.number() });

/** What the user allowed "always", each for one workspace. */
export function grantsFile(home: Home, warn: (message: string) => void) {
  const schema = z.object({ grants: z.array(Grant) });
  return new JsonFile(home.grants, { version: 1, schema, empty: () => ({ grants: [] }) }, warn);
}
