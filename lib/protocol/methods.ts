import * as z from 'zod';
import { CAPABILITIES } from './capabilities.js';
import type { RESULTS } from './results.js';
import { TRANSCRIPT_FORMATS } from './transcript.js';
import { REASONING_LEVELS, SESSION_ID } from './conventions.js';
import { ApprovalChoice, Attachment, Mode } from './values.js';

const id = z.string().min(1).max(200);
const text = z.string().regex(/\S/, 'must not be blank');
const hunks = () => z.array(z.number().int().nonnegative()).min(1);
const inSession = z.strictObject({ session_id: id });
const inTurn = inSession.extend({ execution_generation: z.number().int().optional() });
const namedCommand = inSession.extend({
  name: z.string().regex(/^\S+$/, 'must be one word'),
  arg: z.string().optional(),
});

/** They hold while the connection that gave them is open, or the session is at work. They are never stored. */
const overrides = () =>
  z.strictObject({
    approvals: z.enum([...Mode.options, 'off']).optional(),
    allow: z.array(z.string()).optional(),
    deny: z.array(z.string()).optional(),
    max_cost_usd: z.number().positive().optional(),
    /** Sessions that give the same one share their `max_cost_usd`. */
    run_id: id.optional(),
    /** From the latest `info`, so that another engine counts on from there. */
    spent_by_run: z.record(z.string(), z.number()).optional(),
    append_system_prompt: z.string().optional(),
    /** Each is `KEY=VALUE`. */
    settings: z.array(z.string()).optional(),
  });

const attaching = z.strictObject({
  model: id.optional(),
  provider: id.optional(),
  reasoning: z.enum(REASONING_LEVELS).optional(),
  /** Rounds of tool calls in a turn, until the engine ends; 0 is unlimited. */
  max_turns: z.number().int().nonnegative().optional(),
  toolsets: z.array(id).optional(),
  skills: z.array(id).max(100).optional(),
  /** Folders that count as part of the workspace, until the engine ends. */
  add_dirs: z.array(z.string()).max(100).optional(),
  yolo: z.boolean().optional(),
  accept_hooks: z.boolean().optional(),
  ignore_rules: z.boolean().optional(),
  safe_mode: z.boolean().optional(),
  checkpoints: z.boolean().optional(),
  overrides: z.lazy(overrides).optional(),
  /** Entries as under that key of config.yaml, for this session alone and for as long as `overrides` hold. */
  mcp_servers: z.record(id, z.unknown()).optional(),
  /** This viewer answers no prompts. With no other viewer, whatever would ask is refused at once. */
  unattended: z.boolean().optional(),
});

const finding = () => ({
  /** An id or, failing that, a title. */
  session_id: id.optional(),
  title: id.optional(),
  latest: z.boolean().optional(),
  /** With `latest`: a session that this engine holds comes before any stored one. */
  live: z.boolean().optional(),
  /** Narrows `latest` to one workspace. */
  cwd: z.string().optional(),
});

/** Every request, with its parameters. To make all the schemas at once would delay the first answer. */
export const METHODS = {
  /** Gives up every capability but these, for good. */
  'connection.restrict': () => z.strictObject({ capabilities: z.array(z.enum(CAPABILITIES)) }),
  'gateway.status': () => z.strictObject({}),
  'session.create': () =>
    attaching.extend({
      request_id: id.optional(),
      /** An id of the client's choosing. If that session exists, it is resumed. */
      session_id: z.string().regex(SESSION_ID).optional(),
      cwd: z.string().optional(),
      source: id.optional(),
      title: id.optional(),
    }),
  'session.resume': () => attaching.extend(finding()),
  /** The end of a long stored session, to show while `session.resume` reads all of it. */
  'session.tail': () => z.strictObject(finding()),
  // A link adds its session's id to every request.
  'session.list': () =>
    inSession.partial().extend({
      limit: z.number().int().positive().optional(),
      /** False leaves out the runs of cron jobs and cards. */
      runs: z.boolean().optional(),
      /** Also Hermes Agent's, which take longer. Without it, `has_hermes` says whether there may be any. */
      with_hermes: z.boolean().optional(),
    }),
  /** The stored conversations in which each of these words was said. A connection's next search cuts this one short. */
  'session.search': () => inSession.partial().extend({ query: text.max(1000), with_hermes: z.boolean().optional() }),
  /** The last few messages of a stored session, shortened. */
  'session.preview': () => inSession,
  'session.rename': () => inSession.extend({ title: z.string() }),
  /** What /worktree does. After `new`, the conversation goes on in the session `switch_to`. */
  'session.worktree': () => inSession.extend({ arg: z.string() }),
  /** All that the session's worktree holds and its base does not. */
  'changes.get': () => inSession,
  /** Sends a review to the session, as one message. */
  'changes.comment': () => {
    const comment = z.strictObject({
      path: text,
      line: z.number().int().positive().optional(),
      /** With `old`, the line is one that was removed, and is numbered as in the base. */
      side: z.enum(['old', 'new']).optional(),
      quote: z.string().optional(),
      text,
    });
    return inSession.extend({ comments: z.array(comment).max(500), note: z.string().optional() });
  },
  /** With the `revision` of a review, it refuses work that has changed since. */
  'changes.merge': () => inSession.extend({ revision: z.string().optional() }),
  'changes.discard': () => inSession,
  /** Takes the last discard back. */
  'changes.restore': () => inSession,
  'session.delete': () => inSession,
  'session.export': () => inSession.extend({ format: z.enum(TRANSCRIPT_FORMATS), redact: z.boolean().optional() }),
  /** Answers once MCP servers and plugins are up, or have had their time. */
  'session.ready': () => inSession,
  /** What was used, changed and refused since the session had that `revision`. */
  'session.report': () => inSession.extend({ since: z.number().int().nonnegative() }),
  /** What a viewer missed, if the engine still has all of it. */
  'session.events.since': () => inSession.extend({ replay_epoch: id, last_sequence: z.number().int().nonnegative() }),
  /** Lets the session go on without viewers. After a hang-up, `gateway.on_hangup` decides whether it does. */
  'session.detach': () => inSession.extend({ hang_up: z.enum(['ssh', 'local']).optional() }),
  /** Leaves the session. Unless it is kept, its turn stops with the last viewer who could have stopped it. */
  'session.close': () =>
    inSession.extend({
      /** Its `work` goes on, if it has any. With `all`, background processes do too, while the engine has a client. */
      keep: z.enum(['work', 'all']).optional(),
    }),
  /** While a viewer is away, as behind the list of sessions, no request expires on its account. */
  'session.away': () => inSession.extend({ away: z.boolean() }),
  /** Cancels the turn and its prompts, and hands queued inputs back. */
  'session.interrupt': () => inTurn,
  /** Interrupts, and ends the background processes, which `stopped` counts. */
  'session.stop': () => inSession,
  /** Keys for a running call or background process, as a terminal sends them: Enter is CR. Never logged. */
  'terminal.input': () => inSession.extend({ id, data: z.string().max(65_536) }),
  'prompt.submit': () =>
    inSession.extend({
      text,
      input_id: id,
      display: z.string().optional(),
      attachments: z.array(Attachment).optional(),
      /** It was typed, so `display.busy_input_mode` applies. */
      typed: z.boolean().optional(),
    }),
  'prompt.receipt': () => inSession.extend({ admission_id: id }),
  /** Takes an input out of the queue, or, unless `queued_only`, interrupts its turn. */
  'prompt.cancel': () => inSession.extend({ admission_id: id, queued_only: z.boolean().optional() }),
  /** The files that match best, of those that .gitignore leaves. `truncated` means that not all were looked at. */
  'workspace.files': () =>
    inSession.extend({ query: z.string().max(1000), limit: z.number().int().min(1).max(200).optional() }),
  /** Fails as `prompt.submit` would with this attachment. */
  'attachment.check': () => inSession.extend({ attachment: Attachment }),
  'session.mutate': () =>
    inSession.extend({
      operation: z.literal('mode'),
      payload: z.strictObject({ mode: Mode }),
      expected_revision: z.number().int().optional(),
    }),
  /** Runs a command of the user's own, without the model. Answers when it has ended. */
  'shell.exec': () => inSession.extend({ command: text }),
  'approval.respond': () =>
    inTurn.extend({
      prompt_id: id,
      choice: ApprovalChoice,
      /** With `deny`: words for the model. */
      reason: z.string().optional(),
      /** With `deny`: the later calls of the same reply are denied too, with the same reason. */
      rest: z.boolean().optional(),
      /** With `session` or `always`: rules to save in place of the request's. If they do not allow the call, it asks again. */
      rules: z.array(z.string()).min(1).max(20).optional(),
      /** With `once`: the hunks to apply, numbered from 0 through the whole diff. */
      hunks: hunks().optional(),
    }),
  /** For a request that `offers_smart`: saves that mode, and has the call judged again. */
  'approval.smart': () => inTurn.extend({ prompt_id: id }),
  /** Settles a command's request and, unless policy forbids the new text, raises one for that. */
  'approval.edit': () => inTurn.extend({ prompt_id: id, command: text }),
  /** What a write would leave in one of its `editable` files. With `hunks`, what those alone would. */
  'approval.text': () => inSession.extend({ prompt_id: id, path: text, hunks: hunks().optional() }),
  /** Settles a write's request, and raises one for those hunks with the user's own text in that file. */
  'approval.rewrite': () => inTurn.extend({ prompt_id: id, path: text, hunks: hunks().optional(), text: z.string() }),
  /** Restarts the time-out of the request being read: sent when it is shown, and on each key. */
  'approval.touch': () => inSession.extend({ prompt_id: id }),
  /** A null answer declines. */
  'clarify.respond': () => inTurn.extend({ prompt_id: id, answer: z.string().nullable() }),
  /** A call in full: its arguments, and what the model got back. */
  'tool.detail': () => inSession.extend({ id }),
  'slash.exec': () => inSession.extend({ command: z.string() }),
  'command.dispatch': () => namedCommand,
  /** Tells observers of a built-in that the client runs itself. */
  'command.observe': () => namedCommand,
  'commands.catalog': () => inSession.partial(),
  /** `rows` notifications follow. Only a `primary` watch has the stored rows too, and keeps the engine from ending. */
  'rows.watch': () => z.strictObject({ primary: z.boolean().optional() }),
  /** The `project` that a row in this folder has. */
  'rows.project': () => z.strictObject({ cwd: z.string() }),
  /** Compares worktrees with their base again, and answers once the news has been sent. */
  'rows.refresh': () => z.strictObject({ stored: z.boolean().optional() }),
  /** Attaches to a live session without changing how it runs. The snapshot has only the end of the transcript. */
  'rows.glance': () => inSession,
  /** The end of a stored session. */
  'rows.tail': () => inSession,
  /** A new session that works with nobody attached, in a worktree of its own unless `in_place`. */
  'rows.start': () =>
    attaching
      .omit({ unattended: true })
      .extend({ text, cwd: z.string(), in_place: z.boolean().optional(), mode: Mode.optional() }),
  /** Submits to a live or stored session, which goes on with nobody attached. */
  'rows.reply': () => inSession.extend({ text, input_id: id }),
  /** Stops a row's work, and takes note of its failure or its last question. */
  'rows.stop': () => z.strictObject({ id }),
};

export type Method = keyof typeof METHODS;
export type Params<M extends Method> = z.infer<ReturnType<(typeof METHODS)[M]>>;
export type Result<M extends Method> = z.infer<(typeof RESULTS)[M]>;
