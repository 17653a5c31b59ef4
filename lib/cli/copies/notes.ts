// What a copy lacks, and how that is told.
import * as z from 'zod';
import { codeOf, messageOf } from '../../base/errors.js';
import { oneLine } from '../../base/sanitize.js';

export const Notes = z.array(z.object({ path: z.string(), why: z.string() }));
export type Note = z.infer<typeof Notes>[number];

/** Why one file could not be copied. Throws if the disk is full, since the next would fare no better. */
export function causeOf(error: unknown): string {
  const code = codeOf(error);
  if (code === 'ENOSPC' || code === 'EDQUOT') throw error;
  return code ? `it cannot be copied (${code})` : messageOf(error);
}

/** One line for each reason, with all the files that it applies to. */
export function listNotes(heading: string, notes: Note[]): string {
  const byReason = new Map<string, string[]>();
  for (const { path, why } of notes) byReason.set(why, byReason.get(why)?.concat(path) ?? [path]);
  const lines = [...byReason].map(([why, paths]) => `  ${oneLine(`${paths.join(', ')}: ${why}`)}\n`);
  return lines.length > 0 ? `${heading}:\n${lines.join('')}` : '';
}
