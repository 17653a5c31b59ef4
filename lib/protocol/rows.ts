// The list of sessions: one row for each piece of work that the user may want to answer, stop or review.
import * as z from 'zod';

export const RowState = z.enum(['needs_you', 'working', 'to_review', 'done']);
export type RowState = z.infer<typeof RowState>;

export const Wanted = z.object({
  /** `blocked` work went without an answer, reached a limit, or says that it cannot go on. */
  kind: z.enum(['approval', 'question', 'failed', 'blocked']),
  /** One short line. A request is decided from its whole text, which the session's snapshot has. */
  text: z.string(),
  /** The first open prompt. Without one, a reply is the answer. */
  prompt_id: z.string().optional(),
  /** How many prompts are open. */
  count: z.number().optional(),
});
export type Wanted = z.infer<typeof Wanted>;

/** What a worktree holds that is not merged. */
export const RowChanges = z.object({ files: z.number(), added: z.number(), removed: z.number(), merges: z.boolean() });
export type RowChanges = z.infer<typeof RowChanges>;

/** All of its text is untrusted. */
export const Row = z.object({
  /** The session's id, except for a task, which works within the session that started it. */
  id: z.string(),
  session_id: z.string(),
  /** A `detached` session is a chat that goes on with nobody attached. */
  kind: z.enum(['chat', 'detached', 'task', 'card', 'cron']),
  /** The card's or the cron job's own id. */
  work_id: z.string().optional(),
  title: z.string(),
  state: RowState,
  /** When it came into that state, in epoch milliseconds. */
  since: z.number(),
  wants: Wanted.optional(),
  cwd: z.string(),
  /** The host or container where its commands run. */
  place: z.string().optional(),
  /** The repository's main folder, which all its worktrees share. Outside git, `cwd`. */
  project: z.string(),
  branch: z.string().nullable(),
  /** Null if a price is unknown. */
  cost_usd: z.number().nullable(),
  /** Of the model's task list. */
  progress: z.object({ done: z.number(), total: z.number() }).optional(),
  /** The latest call while it works, and the start of its last reply afterwards. */
  activity: z.string().optional(),
  changes: RowChanges.optional(),
  /** An engine holds it. */
  live: z.boolean(),
});
export type Row = z.infer<typeof Row>;

/** What the `rows` notification carries. `stored` is the whole of that list, and comes only when it has changed. */
export const RowNews = z.object({
  changed: z.array(Row),
  removed: z.array(z.string()),
  stored: z.array(Row).optional(),
});
export type RowNews = z.infer<typeof RowNews>;

/** Work that goes on in a session that has been left. */
export const GoingOn = z.array(z.object({ kind: z.string(), title: z.string() }));
export type GoingOn = z.infer<typeof GoingOn>;
