// The values that requests and stored sessions hold, which the engine therefore checks.
import * as z from 'zod';

export const TurnOutcome = z.enum(['completed', 'interrupted', 'failed']);
export type TurnOutcome = z.infer<typeof TurnOutcome>;

export const ToolState = z.enum([
  'queued',
  'awaiting_approval',
  'running',
  'succeeded',
  'failed',
  'denied',
  'blocked',
  'expired',
  'unattended',
  'cancelled',
]);
export type ToolState = z.infer<typeof ToolState>;

/** How a stretch of a command's output looked: its start and end in UTF-16 units, its colour and its font. */
export const ColorRun = z.tuple([
  z.number(),
  z.number(),
  z.enum(['red', 'green', 'yellow', 'blue', 'magenta', 'cyan']).nullable(),
  z.enum(['bold', 'dim', 'inverse']).nullable(),
]);
export type ColorRun = z.infer<typeof ColorRun>;

/** What a call read, found or applied, as in 24 of 26 hunks. */
export const Tally = z.object({
  unit: z.enum(['line', 'match', 'file', 'hunk', 'task', 'page']),
  count: z.number(),
  of: z.number().optional(),
  /** There are more, but nobody has counted them. */
  has_more: z.boolean().optional(),
});
export type Tally = z.infer<typeof Tally>;

export const ToolItem = z.object({
  role: z.literal('tool'),
  id: z.string(),
  name: z.string(),
  /** The item of the subagent that made this call, or of the call that started this subagent. */
  parent_id: z.string().optional(),
  /** The command, path or pattern. */
  summary: z.string(),
  state: ToolState,
  /** The last lines of output, or the reason for a failure. */
  output: z.string().optional(),
  /** More came before `output`. */
  output_cut: z.boolean().optional(),
  colors: z.array(ColorRun).optional(),
  diff: z.string().optional(),
  /** The files or folders that it reads or writes, once it runs. */
  paths: z.array(z.string()).optional(),
  /** The size of the whole edit, even where `diff` is cut. */
  changed: z.object({ files: z.number(), added: z.number(), removed: z.number() }).optional(),
  /** The edit was made without being shown to anyone. */
  unasked: z.boolean().optional(),
  tally: Tally.optional(),
  exit_code: z.number().optional(),
  timed_out: z.boolean().optional(),
  /** Epoch milliseconds. */
  started_at: z.number().optional(),
  duration_ms: z.number().optional(),
  /** The user ran it with `!`. `output` is then whole, and the model never sees it. */
  by_user: z.boolean().optional(),
  /** `terminal.input` can send it keys. */
  interactive: z.boolean().optional(),
  awaiting_input: z.boolean().optional(),
  sandboxed: z.boolean().optional(),
});
export type ToolItem = z.infer<typeof ToolItem>;

export const NoticeItem = z.object({
  role: z.literal('notice'),
  id: z.string(),
  level: z.enum(['info', 'warning', 'error']),
  text: z.string(),
});
export type NoticeItem = z.infer<typeof NoticeItem>;

export const ApprovalChoice = z.enum(['once', 'session', 'always', 'deny']);
export type ApprovalChoice = z.infer<typeof ApprovalChoice>;

/** An image or a text file: on the engine's machine, sent along in base 64, or kept from an earlier input. */
export const Attachment = z.union([
  z.strictObject({ path: z.string().min(1), mime: z.string().optional() }),
  z.strictObject({ data: z.string(), mime: z.string().optional(), name: z.string().min(1).max(500) }),
  z.object({ ref: z.string(), name: z.string() }),
]);
export type Attachment = z.infer<typeof Attachment>;

export const Mode = z.enum(['manual', 'smart', 'plan']);
export type Mode = z.infer<typeof Mode>;

export const Todo = z.object({
  id: z.string(),
  content: z.string(),
  status: z.enum(['pending', 'in_progress', 'completed', 'cancelled']),
  /** The id of the item that this is a step of. It is in the list, and no item is its own ancestor. */
  parent: z.string().optional(),
});
export type Todo = z.infer<typeof Todo>;
