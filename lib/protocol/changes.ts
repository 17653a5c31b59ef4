// What a session has changed in its worktree, and what a reviewer says about it.
import * as z from 'zod';

export const Changes = z.object({
  branch: z.string(),
  /** The branch that a merge goes into. */
  base: z.string(),
  /** 0 once all is merged or discarded. */
  files: z.number(),
  added: z.number(),
  removed: z.number(),
  /** Empty if it merges cleanly. */
  conflicts: z.array(z.string()),
});
export type Changes = z.infer<typeof Changes>;

export const Review = Changes.extend({
  /** Against the commit where it left its base, uncommitted files included. */
  diff: z.string(),
  /** Names what was shown, so that a merge can refuse anything else. */
  revision: z.string(),
});
export type Review = z.infer<typeof Review>;

export const MergeResult = z.object({
  outcome: z.enum(['merged', 'conflict', 'nothing']),
  output: z.string(),
  conflicts: z.array(z.string()),
});
export type MergeResult = z.infer<typeof MergeResult>;
