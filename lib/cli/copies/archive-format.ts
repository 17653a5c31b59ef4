// An archive is a tar of one folder, with nothing but files and folders in it.
import * as z from 'zod';
import { listNotes, Notes } from './notes.js';

export const MOST_BYTES = 4 * 1024 ** 3;
export const MOST_ENTRIES = 200_000;
export const LIMITS = '4 GiB or 200,000 files and folders';

/** Says how the archive differs from the profile. Those of version 0.1 have none. */
export const MANIFEST = 'tui/export.json';
export const Manifest = z.object({ version: z.literal(1), changed: Notes, left_out: Notes, doubtful: Notes });
export type Manifest = z.infer<typeof Manifest>;

export const describeDifferences = ({ changed, left_out, doubtful }: Manifest) =>
  listNotes('Changed', changed) + listNotes('Left out', left_out) + listNotes('Unchanged, but to be checked', doubtful);
