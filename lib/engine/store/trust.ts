import * as z from 'zod';
import type { Home } from '../../config/home.js';
import { JsonFile } from './json-file.js';

const Answer = z.object({
  trusted: z.boolean(),
  /** What the user was shown. Anything that the project adds later is asked about afresh. */
  shown: z.array(z.string()),
  answered_at: z.number(),
});

/** The user's answer for each project folder. */
export function trustFile(home: Home, warn: (message: string) => void) {
  const schema = z.object({
    folders: z.record(z.string(), Answer),
    /** Whether to use the user's own Claude Code folder, by its path. */
    claude_folders: z.record(z.string(), z.boolean()).optional(),
  });
  return new JsonFile(home.trust, { version: 1, schema, empty: () => ({ folders: {} }) }, warn);
}
