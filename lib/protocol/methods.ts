import * as z from 'zod';
import { CAPABILITIES } from './capabilities.js';
import { SESSION_ID } from './session-id.js';
import {
  ApprovalChoice,
  Attachment,
  Directive,
  Mode,
  Receipt,
  SessionState,
  SessionSummary,
  Snapshot,
  TextItem,
  ToolState,
} from './shapes.js';
import { TRANSCRIPT_FORMATS } from './transcript.js';
import { REASONING_LEVELS } from './tuning.js';

const id = z.string().min(1).max(200);
const text = z.string().regex(/\S/, 'must not be blank');
const inSession = z.strictObject({ session_id: id });
const inTurn = inSession.extend({ execution_generation: z.number().int().optional() });
const Resolution = z.object({ status: z.enum(['resolved', 'already_resolved']) });

const EngineStatus = z.object({
  kind: z.enum(['gateway', 'private']),
  pid: z.number(),
  version: z.string(),
  profile: z.string(),
  socket: z.string().nullable(),
  started_at: z.number(),
  draining: z.boolean(),
  connections: z.number(),
  sessions: z.array(
    z.object({
      session_id: z.string(),
      title: z.string(),
      cwd: z.string(),
      running: z.boolean(),
      /** A prompt is open. */
      waiting: z.boolean(),
      viewers: z.number(),
      active_at: z.number(),
    }),
  ),
});

const namedCommand = inSession.extend({
  name: z.string().regex(/^\S+$/, 'must be one word'),
  arg: z.string().optional(),
});

/** A command with its slash, and its summary. */
const Pairs = z.array(z.tuple([z.string(), z.string()]));
const Catalog = z.object({
  pairs: Pairs,
  categories: z.array(z.object({ name: z.string(), pairs: Pairs })),
  /** Each name and alias, to the command's own name. */
  canon: z.record(z.string(), z.string()),
  /** The words that may follow a command. */
  sub: z.record(z.string(), z.array(z.string())),
  usage: z.record(z.string(), z.string()),
  skills: Pairs,
  skill_count: z.number(),
  warning: z.string(),
});

const attaching = z.strictObject({
  model: id.optional(),
  provider: id.optional(),
  reasoning: z.enum(REASONING_LEVELS).optional(),
  /** Rounds of tool calls in a turn, until the engine ends; 0 is unlimited. */
  max_turns: z.number().int().nonnegative().optional(),
  toolsets: z.array(id).optional(),
  skills: z.array(id).max(100).optional(),
  yolo: z.boolean().optional(),
  accept_hooks: z.boolean().optional(),
  ignore_rules: z.boolean().optional(),
  /** This viewer answers no prompts. With no other viewer, whatever would ask is refused at once. */
  unattended: z.boolean().optional(),
});

/** Every request, with its parameters and result. */
export const METHODS = {
  /** Gives up every capability but these, for good. */
  'connection.restrict': {
    params: z.strictObject({ capabilities: z.array(z.enum(CAPABILITIES)) }),
    result: z.object({ capabilities: z.array(z.enum(CAPABILITIES)) }),
  },
  'gateway.status': { params: z.strictObject({}), result: EngineStatus },
  'session.create': {
    params: attaching.extend({
      request_id: id.optional(),
      /** An id of the client's choosing. If that session exists, it is resumed. */
      session_id: z.string().regex(SESSION_ID).optional(),
      cwd: z.string().optional(),
      source: id.optional(),
      title: id.optional(),
    }),
    result: Snapshot,
  },
  'session.resume': {
    params: attaching.extend({
      /** An id or, failing that, a title. */
      session_id: id.optional(),
      title: id.optional(),
      latest: z.boolean().optional(),
      /** With `latest`: a session that this engine holds comes before any stored one. */
      live: z.boolean().optional(),
      /** Narrows `latest` to one workspace. */
      cwd: z.string().optional(),
    }),
    result: Snapshot,
  },
  'session.list': {
    // A link adds its session's id to every request.
    params: inSession.partial().extend({ limit: z.number().int().positive().optional() }),
    result: z.object({ sessions: z.array(SessionSummary) }),
  },
  /** The last few messages of a stored session, shortened. */
  'session.preview': { params: inSession, result: z.object({ messages: z.array(TextItem) }) },
  'session.rename': { params: inSession.extend({ title: z.string() }), result: z.object({ title: z.string() }) },
  /** What /worktree does. After `new`, the conversation goes on in the session `switch_to`. */
  'session.worktree': {
    params: inSession.extend({ arg: z.string() }),
    result: z.object({ output: z.string(), switch_to: z.string().optional() }),
  },
  'session.delete': { params: inSession, result: z.object({}) },
  'session.export': {
    params: inSession.extend({ format: z.enum(TRANSCRIPT_FORMATS), redact: z.boolean().optional() }),
    result: z.object({ session_id: z.string(), text: z.string() }),
  },
  /** Answers once MCP servers and plugins are up, or have had their time. */
  'session.ready': { params: inSession, result: z.object({}) },
  /** What a viewer missed, if the engine still has all of it. */
  'session.events.since': {
    params: inSession.extend({ replay_epoch: id, last_sequence: z.number().int().nonnegative() }),
    result: z.object({ events: z.array(z.unknown()), snapshot_required: z.boolean() }),
  },
  /** Lets the session go on without viewers. After a hang-up, `gateway.on_hangup` decides whether it does. */
  'session.detach': {
    params: inSession.extend({ hang_up: z.enum(['ssh', 'local']).optional() }),
    result: z.object({ detached: z.boolean() }),
  },
  /** Leaves the session. Unless it is kept, its turn stops with the last viewer who could have stopped it. */
  'session.close': { params: inSession, result: z.object({}) },
  /** Cancels the turn and its prompts, and hands queued inputs back. */
  'session.interrupt': { params: inTurn, result: SessionState },
  /** Interrupts, and ends the background processes, which `stopped` counts. */
  'session.stop': { params: inSession, result: z.object({ stopped: z.number() }) },
  /** Keys for a running call or background process, as a terminal sends them: Enter is CR. Never logged. */
  'terminal.input': { params: inSession.extend({ id, data: z.string().max(65_536) }), result: z.object({}) },
  'prompt.submit': {
    params: inSession.extend({
      text,
      input_id: id,
      display: z.string().optional(),
      attachments: z.array(Attachment).max(20).optional(),
      /** It was typed, so `display.busy_input_mode` applies. */
      typed: z.boolean().optional(),
    }),
    result: Receipt,
  },
  'prompt.receipt': { params: inSession.extend({ admission_id: id }), result: Receipt },
  /** Takes an input out of the queue, or, unless `queued_only`, interrupts its turn. */
  'prompt.cancel': {
    params: inSession.extend({ admission_id: id, queued_only: z.boolean().optional() }),
    result: Receipt,
  },
  /** The files that match best, of those that .gitignore leaves. `truncated` means that not all were looked at. */
  'workspace.files': {
    params: inSession.extend({ query: z.string().max(1000), limit: z.number().int().min(1).max(200).optional() }),
    result: z.object({ paths: z.array(z.string()), truncated: z.boolean() }),
  },
  /** Fails as `prompt.submit` would with this attachment. */
  'attachment.check': { params: inSession.extend({ attachment: Attachment }), result: z.object({}) },
  'session.mutate': {
    params: inSession.extend({
      operation: z.literal('mode'),
      payload: z.strictObject({ mode: Mode }),
      expected_revision: z.number().int().optional(),
    }),
    result: SessionState,
  },
  /** Runs a command of the user's own, without the model. Answers when it has ended. */
  'shell.exec': { params: inSession.extend({ command: text }), result: z.object({ state: ToolState }) },
  'approval.respond': {
    params: inTurn.extend({
      prompt_id: id,
      choice: ApprovalChoice,
      /** With `deny`: words for the model. */
      reason: z.string().optional(),
      /** With `once`: the hunks to apply, numbered from 0 through the whole diff. */
      hunks: z.array(z.number().int().nonnegative()).min(1).optional(),
    }),
    result: Resolution,
  },
  /** Settles a command's request and, unless policy forbids the new text, raises one for that. */
  'approval.edit': { params: inTurn.extend({ prompt_id: id, command: text }), result: Resolution },
  /** Restarts the time-out of the request being read: sent when it is shown, and on each key. */
  'approval.touch': { params: inSession.extend({ prompt_id: id }), result: z.object({}) },
  /** A null answer declines. */
  'clarify.respond': { params: inTurn.extend({ prompt_id: id, answer: z.string().nullable() }), result: Resolution },
  /** A call in full: its arguments, and what the model got back. */
  'tool.detail': {
    params: inSession.extend({ id }),
    result: z.object({ input: z.unknown().optional(), output: z.string(), diff: z.string().optional() }),
  },
  'slash.exec': { params: inSession.extend({ command: z.string() }), result: Directive },
  'command.dispatch': { params: namedCommand, result: Directive },
  /** Tells observers of a built-in that the client runs itself. */
  'command.observe': { params: namedCommand, result: z.object({ queued: z.boolean() }) },
  'commands.catalog': { params: inSession.partial(), result: Catalog },
};

export type Method = keyof typeof METHODS;
export type Params<M extends Method> = z.infer<(typeof METHODS)[M]['params']>;
export type Result<M extends Method> = z.infer<(typeof METHODS)[M]['result']>;
