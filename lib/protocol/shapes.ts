// What results and events are made of. Only tests run these schemas: the program imports them as types.
import * as z from 'zod';
import { ApprovalChoice, Mode, NoticeItem, Todo, ToolItem, TurnOutcome } from './values.js';

export type * from './values.js';

/** A command in the background. While it runs, `terminal.input` can send it keys. */
export const ProcessInfo = z.object({
  id: z.string(),
  command: z.string(),
  state: z.enum(['running', 'exited']),
  /** Missing if it was stopped. */
  exit_code: z.number().optional(),
  /** Epoch milliseconds. */
  started_at: z.number(),
  /** The last lines. */
  output: z.string(),
  awaiting_input: z.boolean().optional(),
  /** It outlives the program. `pid` is that of its process group. */
  kept: z.object({ pid: z.number(), output_file: z.string(), place: z.string().optional() }).optional(),
});
export type ProcessInfo = z.infer<typeof ProcessInfo>;

export const TextItem = z.object({
  role: z.enum(['user', 'assistant', 'reasoning']),
  id: z.string(),
  text: z.string(),
});
export type TextItem = z.infer<typeof TextItem>;

/** One entry of the transcript. All of its text is untrusted. */
export const Item = z.discriminatedUnion('role', [TextItem, ToolItem, NoticeItem]);
export type Item = z.infer<typeof Item>;

export const Reason = z.object({
  text: z.string(),
  /** It should be seen before the call is allowed. */
  grave: z.boolean().optional(),
  /** The part of the command, or the file, that it is about. */
  span: z.tuple([z.number(), z.number()]).optional(),
  path: z.string().optional(),
});
export type Reason = z.infer<typeof Reason>;

export const ApprovalRequest = z.object({
  kind: z.literal('approval'),
  prompt_id: z.string(),
  execution_generation: z.number(),
  /** Who asks, in words. */
  asker: z.string(),
  tool: z.string(),
  tool_id: z.string(),
  action: z.enum(['command', 'write', 'read', 'input', 'fetch', 'publish', 'remember', 'external', 'inspect']),
  /** The whole command, the paths, the text to type, or a call's arguments. Never redacted or clipped. */
  command: z.string(),
  /** The whole change of a write, as a unified diff. */
  diff: z.string().optional(),
  /** How many hunks the diff has, if they can be accepted singly. */
  hunks: z.number().optional(),
  /** The paths of a write whose text the user can edit. */
  editable: z.array(z.string()).optional(),
  /** The command of the process that an `input` goes to. */
  process: z.string().optional(),
  cwd: z.string(),
  /** The host or container that it would act in. Without one, it is the engine's machine. */
  place: z.string().optional(),
  /** Why it asks, a reason on each line. */
  description: z.string(),
  /** The same, gravest first, less those that only repeat the call. */
  reasons: z.array(Reason).optional(),
  /** The `tool_id` of every call of the model's reply, in order. */
  reply_calls: z.array(z.string()).optional(),
  /** The parts of `command` that no rule covers, as start and end offsets. */
  spans: z.array(z.tuple([z.number(), z.number()])),
  /** What `session` and `always` would save. */
  rules: z.array(z.string()),
  /** The same, for the whole folder of each file that is read. */
  folder_rules: z.array(z.string()).optional(),
  /** Why the rules of the last answer were not saved. It takes the place of that request. */
  rule_problem: z.string().optional(),
  /** No mode has been chosen, and in `smart` this would run unasked, in the sandbox. Only one request ever says so. */
  offers_smart: z.boolean().optional(),
  /** It follows an edit, and takes the place of that request at the front of the queue. */
  edited: z.boolean().optional(),
  /** Allowing it takes a second key. */
  destructive: z.boolean(),
  choices: z.array(ApprovalChoice),
  /** With 0, it never expires. */
  timeout_s: z.number(),
  /** The card's session, where it is open too. */
  relayed_from: z.string().optional(),
});
export type ApprovalRequest = z.infer<typeof ApprovalRequest>;

/**
 * A question that never expires. The answer to a `secret` is masked, and reaches no log and no model. The answer to a
 * `confirm` is "yes" or "no"; to a `clarify`, a choice, several choices on a line each, or the user's own words. A
 * `secret` with choices takes a choice, the secret, or the two on a line each.
 */
export const Question = z.object({
  kind: z.enum(['secret', 'confirm', 'clarify']),
  prompt_id: z.string(),
  execution_generation: z.number(),
  /** It is about getting a model to talk to, so the demo is a way on. */
  topic: z.enum(['api_key', 'model']).optional(),
  title: z.string(),
  question: z.string(),
  choices: z.array(z.string()).optional(),
  multi_select: z.boolean().optional(),
  /** The user's own words are no answer. */
  choices_only: z.boolean().optional(),
  /** A yes lets more run or be spent, so any answer also takes `session:approve`. */
  loosens: z.boolean().optional(),
  /** For the user: how to get the same after it was declined. */
  otherwise: z.string().optional(),
  /** The change to confirm, as a unified diff. */
  diff: z.string().optional(),
  relayed_from: z.string().optional(),
});
export type Question = z.infer<typeof Question>;

export const Prompt = z.discriminatedUnion('kind', [ApprovalRequest, Question]);
export type Prompt = z.infer<typeof Prompt>;

export const PromptOutcome = z.enum(['answered', 'cancelled', 'expired', 'unattended']);
export type PromptOutcome = z.infer<typeof PromptOutcome>;

/** Work that needed an answer and got none, since nobody was there or the request expired. */
export const HeldBack = z.object({
  /** A `guard` is a call that asked because a hook could not answer, or a deny rule may apply. No bypass lifts it. */
  kind: z.enum(['call', 'guard', 'question']),
  /** The tool with its command or paths, or the question. */
  subject: z.string(),
  /** Why it asked. */
  reason: z.string().optional(),
  /** Together, in `approvals.allow`, these would have let the call run. */
  rules: z.array(z.string()).optional(),
});
export type HeldBack = z.infer<typeof HeldBack>;

/** Stands for a stored attachment, and can be submitted as one. */
export const AttachmentLabel = z.object({ ref: z.string(), kind: z.enum(['image', 'file']), name: z.string() });
export type AttachmentLabel = z.infer<typeof AttachmentLabel>;

export const Input = z.object({
  admission_id: z.string(),
  input_id: z.string(),
  text: z.string(),
  attachments: z.array(AttachmentLabel).optional(),
  /** What the transcript shows in place of a text that a command made. */
  display: z.string().optional(),
});
export type Input = z.infer<typeof Input>;

export const Receipt = z.object({
  admission_id: z.string(),
  sequence: z.number(),
  status: z.enum(['queued', 'started', 'terminal']),
  outcome: z.enum([...TurnOutcome.options, 'cancelled']).nullable(),
  execution_generation: z.number(),
});
export type Receipt = z.infer<typeof Receipt>;

export const McpStatus = z.object({
  name: z.string(),
  /** An `idle` server offers its tools, and starts when one is called. */
  state: z.enum(['connecting', 'connected', 'idle', 'needs_login', 'failed']),
  tools: z.number(),
});
export type McpStatus = z.infer<typeof McpStatus>;

/** Work that goes on by itself. */
export const StandingCard = z.object({
  kind: z.enum(['goal', 'loop', 'heartbeat']),
  state: z.enum(['active', 'waiting', 'paused']),
  text: z.string(),
  /** How much of its budget is used, or how often it runs. */
  progress: z.string(),
  /** What it is doing or waits for, or why it paused. */
  detail: z.string().optional(),
  /** Epoch milliseconds. */
  next_at: z.number().optional(),
});
export type StandingCard = z.infer<typeof StandingCard>;

export const SessionInfo = z.object({
  title: z.string(),
  model: z.string(),
  provider: z.string().optional(),
  /** The level that is sent. Missing where it is left to the model. */
  reasoning: z.string().optional(),
  /** The provider's fast tier is switched on. */
  fast: z.boolean().optional(),
  show_reasoning: z.boolean().optional(),
  reasoning_full: z.boolean().optional(),
  /** The workspace, or with `place` the session's folder on the engine's machine. */
  cwd: z.string(),
  /** The host or container where its commands run and its files lie, such as `ssh ann@build`. */
  place: z.string().optional(),
  mode: Mode,
  /** What switched asking off, in words such as `--yolo`. Programs go by `bypass_source`. */
  bypass: z.string().nullable(),
  bypass_source: z.enum(['flag', 'command', 'setting', 'shell', 'env_file']).optional(),
  /** It goes on when its viewers have left: it was detached, or a gateway holds it. */
  kept: z.boolean(),
  tool_progress: z.enum(['off', 'new', 'all', 'verbose']),
  /** The model is the demo's script. */
  demo: z.boolean(),
  context_tokens: z.number(),
  context_window: z.number(),
  /** Dollars spent in this session; null if a price is unknown. */
  cost_usd: z.number().nullable(),
  /** Dollars, by the `run_id` of each `max_cost_usd` that holds here. */
  spent_by_run: z.record(z.string(), z.number()).optional(),
  /** Epoch milliseconds; null between turns. */
  turn_started_at: z.number().nullable(),
  /** Oldest first. */
  processes: z.array(ProcessInfo),
  /** The model's task list, in its order. */
  todos: z.array(Todo).optional(),
  /** The goal, the loop and the heartbeat, if the session has had any. */
  standing: z.array(StandingCard).optional(),
  /** A plugin's command is at work, which an interrupt would stop. */
  plugin_busy: z.boolean().optional(),
  /** The enabled MCP servers, if there are any. */
  mcp: z.array(McpStatus).optional(),
});
export type SessionInfo = z.infer<typeof SessionInfo>;

export const SessionSummary = z.object({
  session_id: z.string(),
  title: z.string(),
  cwd: z.string(),
  source: z.string(),
  active_at: z.number(),
});
export type SessionSummary = z.infer<typeof SessionSummary>;

export const SessionState = z.object({
  running: z.boolean(),
  /** Inputs that wait for their turn. */
  pending: z.array(Input),
  revision: z.number(),
  execution_generation: z.number(),
  info: SessionInfo,
});
export type SessionState = z.infer<typeof SessionState>;

export const Snapshot = SessionState.extend({
  session_id: z.string(),
  subscription_id: z.string(),
  replay_epoch: z.string(),
  last_sequence: z.number(),
  messages: z.array(Item),
  /** Open prompts, oldest first. */
  prompts: z.array(Prompt),
  /** Inputs that were handed back, as by `prompt.returned`, with nothing submitted since. */
  unsent: z.array(Input),
});
export type Snapshot = z.infer<typeof Snapshot>;

/** Choosing an option runs its command. A client without a picker shows the directive's output instead. */
export const Picker = z.object({
  title: z.string(),
  options: z.array(
    z.object({ label: z.string(), detail: z.string(), command: z.string(), current: z.boolean().optional() }),
  ),
});
export type Picker = z.infer<typeof Picker>;

export const BoardView = z.object({
  name: z.string(),
  columns: z.array(
    z.object({
      state: z.string(),
      cards: z.array(
        z.object({
          id: z.string(),
          title: z.string(),
          note: z.string(),
          /** That of its latest run. */
          session_id: z.string().optional(),
          /** The request or question that it waits with. */
          needs_you: z.string().optional(),
        }),
      ),
    }),
  ),
});
export type BoardView = z.infer<typeof BoardView>;

const Output = z.object({
  type: z.literal('exec'),
  output: z.string(),
  /** It ran a program, and that failed. */
  failed: z.boolean().optional(),
  format: z.literal('diff').optional(),
  picker: Picker.optional(),
  board: BoardView.optional(),
  /** A session that the client should move to. */
  switch_to: z.string().optional(),
  /** The shares of the model's window, for a client that can draw them. The last is what is free. */
  chart: z.array(z.object({ label: z.string(), tokens: z.number() })).optional(),
  /** The line of `output`, from 0, at which the same shares stand as a table. */
  chart_line: z.number().optional(),
});

/** The client shows `display` and submits `message` itself, so that the turn cannot run twice. */
const Send = z.object({
  type: z.literal('send'),
  message: z.string(),
  display: z.string(),
  notice: z.string().optional(),
});

const Skill = Send.extend({ type: z.literal('skill'), name: z.string() });

export const Directive = z.discriminatedUnion('type', [Output, Send, Skill]);
export type Directive = z.infer<typeof Directive>;
