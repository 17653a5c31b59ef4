import { join } from 'node:path';
import * as z from 'zod';
import { JsonFile } from '../../store/json-file.js';

const TreeRecord = z.object({
  /** The branch that it was made from, and is merged into. */
  base: z.string().optional(),
  /** The set-up command has not had its turn. */
  is_new: z.boolean().optional(),
  /** Ignored files no newer than this were copied in or made by the set-up command. */
  prepared_at: z.number().optional(),
  /** The files in which conflicts were last left, each with the blob that it then was. */
  conflicts: z.array(z.object({ path: z.string(), blob: z.string().optional() })).optional(),
});

/** What we know of a worktree. It lies in the tree's git folder, out of a sandbox's reach, and goes with the tree. */
export function recordIn(gitFolder: string) {
  const format = { version: 1, schema: TreeRecord, empty: () => ({}) };
  return new JsonFile(join(gitFolder, 'hermes.json'), format, () => {});
}

/** The names of the latest trees that were pruned. Stored sessions still name their folders. */
export function prunedIn(commonFolder: string) {
  const format = { version: 1, schema: z.object({ names: z.array(z.string()) }), empty: () => ({ names: [] }) };
  return new JsonFile(join(commonFolder, 'hermes-pruned.json'), format, () => {});
}
