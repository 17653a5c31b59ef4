// What each request answers. Only tests run these schemas: the program imports them as types.
import * as z from 'zod';
import { CAPABILITIES } from './capabilities.js';
import { MergeResult, Review } from './changes.js';
import { GoingOn, Row } from './rows.js';
import { Directive, Item, Receipt, SessionState, SessionSummary, Snapshot, TextItem } from './shapes.js';
import { ColorRun, ToolState } from './values.js';

const Resolution = z.object({ status: z.enum(['resolved', 'already_resolved']) });

const EngineStatus = z.object({
  kind: z.enum(['gateway', 'private']),
  pid: z.number(),
  /** The pid with the process's start time, by which a client knows whether that pid means the same to it. */
  identity: z.string().optional(),
  version: z.string(),
  /** An engine that names none speaks version 1. */
  protocol_version: z.number().optional(),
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
  /** All that runs in the engine. A client passes over kinds that it does not know. */
  work: z
    .array(
      z.object({
        id: z.string(),
        kind: z.string(),
        title: z.string(),
        session_id: z.string().optional(),
        worker_session_id: z.string().optional(),
        started_at: z.number(),
      }),
    )
    .optional(),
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

export const RESULTS = {
  'connection.restrict': z.object({ capabilities: z.array(z.enum(CAPABILITIES)) }),
  'gateway.status': EngineStatus,
  'session.create': Snapshot,
  'session.resume': Snapshot,
  'session.tail': z.object({ messages: z.array(Item) }),
  'session.list': z.object({ sessions: z.array(SessionSummary), has_hermes: z.boolean().optional() }),
  'session.search': z.object({
    matches: z.array(z.object({ session_id: z.string(), excerpt: z.string() })),
    truncated: z.boolean(),
    has_hermes: z.boolean().optional(),
  }),
  'session.preview': z.object({ messages: z.array(TextItem) }),
  'session.rename': z.object({ title: z.string() }),
  'session.worktree': z.object({ output: z.string(), switch_to: z.string().optional() }),
  'changes.get': Review,
  'changes.comment': Receipt,
  'changes.merge': MergeResult,
  'changes.discard': z.object({ outcome: z.enum(['discarded', 'nothing']), output: z.string() }),
  'changes.restore': z.object({ output: z.string() }),
  'session.delete': z.object({}),
  'session.export': z.object({ session_id: z.string(), text: z.string() }),
  'session.ready': z.object({}),
  'session.report': z.object({
    usage: z.object({
      requests: z.number(),
      /** Those that were neither read from the cache nor written to it. */
      input_tokens: z.number(),
      output_tokens: z.number(),
      cache_read_tokens: z.number(),
      cache_write_tokens: z.number(),
    }),
    /** Null if a price is unknown. */
    cost_usd: z.number().nullable(),
    /** Null if something ran without a checkpoint. */
    changed_files: z.array(z.string()).nullable(),
    denied_calls: z.array(z.object({ tool: z.string(), summary: z.string(), state: ToolState })),
  }),
  'session.events.since': z.object({ events: z.array(z.unknown()), snapshot_required: z.boolean() }),
  'session.detach': z.object({ detached: z.boolean() }),
  'session.close': z.object({ goes_on: GoingOn.optional() }),
  'session.away': z.object({}),
  'session.interrupt': SessionState,
  'session.stop': z.object({ stopped: z.number() }),
  'terminal.input': z.object({}),
  'prompt.submit': Receipt,
  'prompt.receipt': Receipt,
  'prompt.cancel': Receipt,
  'workspace.files': z.object({ paths: z.array(z.string()), truncated: z.boolean() }),
  'attachment.check': z.object({}),
  'session.mutate': SessionState,
  'shell.exec': z.object({ state: ToolState }),
  'approval.respond': Resolution,
  'approval.smart': Resolution,
  'approval.edit': Resolution,
  'approval.text': z.object({ text: z.string() }),
  'approval.rewrite': Resolution,
  'approval.touch': z.object({}),
  'clarify.respond': Resolution,
  'tool.detail': z.object({
    input: z.unknown().optional(),
    output: z.string(),
    output_cut: z.boolean().optional(),
    colors: z.array(ColorRun).optional(),
    diff: z.string().optional(),
  }),
  'slash.exec': Directive,
  'command.dispatch': Directive,
  'command.observe': z.object({ queued: z.boolean() }),
  'commands.catalog': Catalog,
  'rows.watch': z.object({
    rows: z.array(Row),
    stored: z.array(Row).optional(),
    pid: z.number(),
    /** The folder in which the profile's other engines are listed. */
    sockets: z.string(),
  }),
  'rows.project': z.object({ project: z.string() }),
  'rows.refresh': z.object({}),
  'rows.glance': Snapshot,
  'rows.tail': z.object({ messages: z.array(Item) }),
  'rows.start': z.object({
    session_id: z.string(),
    cwd: z.string(),
    branch: z.string().nullable(),
    /** For the user, such as that it runs in place. */
    notes: z.array(z.string()),
  }),
  'rows.reply': Receipt,
  'rows.stop': z.object({ stopped: z.boolean() }),
};
