// The stored format of a session: a header line, then one entry a line. docs/sessions.md describes it.
import * as z from 'zod';
import { ColorRun, Mode, NoticeItem, Todo, ToolItem, TurnOutcome } from '../../../protocol/values.js';
import { REASONING_LEVELS, SERVICE_TIERS } from '../../../protocol/conventions.js';
import { Image, ReplyBlock, Usage } from './blocks.js';
import { Standing } from './standing.js';

export const FORMAT_VERSION = 1;
/** The `cwd` of a copy for which Hermes Agent recorded none, until it is resumed or moved. */
export const NO_FOLDER = '';

export const Header = z.object({
  type: z.literal('session'),
  version: z.number(),
  id: z.string(),
  cwd: z.string(),
  /** What tells that folder from any other, under whatever name. */
  folder_id: z.string().optional(),
  source: z.string(),
  title: z.string(),
  created_at: z.number(),
  /** The conversation of Hermes Agent's that this is a copy of, and how far that had come. */
  hermes: z.object({ id: z.string(), last_message: z.number() }).optional(),
});
export type Header = z.infer<typeof Header>;

/** A file as the model read or wrote it. */
const SeenFile = z.object({
  /** Links resolved. */
  path: z.string(),
  /** A digest of its bytes. Without one, it was deleted. */
  version: z.string().optional(),
  /** The one that the read named, in which edits are then made. */
  encoding: z.string().optional(),
  /** Where only these were shown. With null, they reach the end. */
  lines: z.object({ from: z.number(), to: z.number().nullable() }).optional(),
  is_written: z.boolean().optional(),
});
export type SeenFile = z.infer<typeof SeenFile>;

/** What a command exported, for the commands after it. */
const CarriedVariable = z.object({
  name: z.string().regex(/^[A-Za-z_]\w*$/),
  /** Null if it was unset. A secret's is not stored. */
  value: z.string().nullable().optional(),
  /** Nobody vouched for the command that set it. */
  confined: z.boolean().optional(),
  secret: z.boolean().optional(),
  /** A secret that the sandbox does not get. */
  stays_outside: z.boolean().optional(),
});
export type CarriedVariable = z.infer<typeof CarriedVariable>;

const StoredAttachment = z.discriminatedUnion('kind', [
  Image.extend({ kind: z.literal('image'), name: z.string() }),
  z.object({ kind: z.literal('file'), name: z.string(), text: z.string(), seen: SeenFile.optional() }),
]);
export type StoredAttachment = z.infer<typeof StoredAttachment>;

const attachments = z.array(StoredAttachment).optional();
/** Hermes Agent stores again what a compaction keeps. The model gets that, and the user sees the original. */
const is_repeat = z.boolean().optional();
const linked = { id: z.string(), parent: z.string().nullable(), at: z.number() };

export const Entry = z.discriminatedUnion('type', [
  /** An input was accepted. The entry's id is its admission id. */
  z.object({
    ...linked,
    type: z.literal('input'),
    input_id: z.string(),
    text: z.string(),
    display: z.string().optional(),
    attachments,
  }),
  /** These inputs went back to the user's draft. */
  z.object({ ...linked, type: z.literal('returned'), admission_ids: z.array(z.string()) }),
  /** An input's turn began. */
  z.object({
    ...linked,
    type: z.literal('user'),
    admission_id: z.string(),
    text: z.string(),
    display: z.string().optional(),
    attachments,
    is_repeat,
  }),
  /** An input joined the turn under way. */
  z.object({ ...linked, type: z.literal('steer'), admission_id: z.string(), text: z.string() }),
  /** The whole queue after the user changed it. Inputs that it leaves out are cancelled. */
  z.object({
    ...linked,
    type: z.literal('requeued'),
    inputs: z.array(z.object({ admission_id: z.string(), text: z.string() })),
  }),
  /** Words of ours to the model, which the transcript leaves out. */
  z.object({
    ...linked,
    type: z.literal('note'),
    text: z.string(),
    /** The section of the system prompt that `text` replaces. */
    section: z.string().optional(),
  }),
  /** Text of a reply that was still streaming. It counts only if the turn got no further. */
  z.object({ ...linked, type: z.literal('partial'), text: z.string(), restart: z.boolean() }),
  z.object({
    ...linked,
    type: z.literal('assistant'),
    model: z.string(),
    content: z.array(ReplyBlock),
    usage: Usage.optional(),
    /** The model refused the thinking before this reply, which is therefore never sent again. */
    voids_thoughts: z.boolean().optional(),
    is_repeat,
  }),
  /** Written before a call runs, so that after a crash the model can be told whether it may have. */
  z.object({ ...linked, type: z.literal('tool_start'), item_id: z.string() }),
  z.object({
    ...linked,
    type: z.literal('tool_result'),
    call_id: z.string(),
    text: z.string(),
    /** Of `text`, for the screen. */
    colors: z.array(ColorRun).optional(),
    images: z.array(Image).optional(),
    loaded_tools: z.array(z.string()).optional(),
    /** The context files that `text` ends with. */
    context_files: z.array(z.string()).optional(),
    seen_files: z.array(SeenFile).optional(),
    item: ToolItem,
    is_repeat,
  }),
  /** The session's own choice of toolsets. */
  z.object({ ...linked, type: z.literal('toolsets'), names: z.array(z.string()) }),
  /** Skills and bundles that stay in the system prompt. */
  z.object({ ...linked, type: z.literal('skills'), names: z.array(z.string()) }),
  /** The model was given a skill. From here on, commands get the variables that it names. */
  z.object({ ...linked, type: z.literal('skill_loaded'), name: z.string(), variables: z.array(z.string()) }),
  /** Tools that a search found, whose definitions now go in requests. */
  z.object({ ...linked, type: z.literal('tools_loaded'), names: z.array(z.string()) }),
  /** A section of the system prompt, which stays as it is until the next compaction. */
  z.object({ ...linked, type: z.literal('prompt_section'), name: z.string(), text: z.string() }),
  /** The model gets `text` in place of all before the entry `kept_from`, or with null, of all before this one. */
  z.object({
    ...linked,
    type: z.literal('compaction'),
    text: z.string(),
    kept_from: z.string().nullable(),
    /** The latest request, if it came before the cut. */
    pinned: z.string().optional(),
    /** An estimate of the request that is left. */
    tokens: z.number(),
  }),
  /** A request that left no reply in this conversation: a summary, say, or a subagent's. */
  z.object({ ...linked, type: z.literal('usage'), task: z.string(), model: z.string(), usage: Usage }),
  /** Dollars added to this session's spending cap. */
  z.object({ ...linked, type: z.literal('topup'), usd: z.number() }),
  /** The whole task list from here on. */
  z.object({ ...linked, type: z.literal('todos'), todos: z.array(Todo) }),
  /** The whole of the standing work from here on, on every branch. */
  z.object({ ...linked, type: z.literal('standing'), work: Standing }),
  /** Files may change from here on. The checkpoint, if one could be taken, has this entry's id. */
  z.object({ ...linked, type: z.literal('checkpoint') }),
  z.object({ ...linked, type: z.literal('cwd'), path: z.string() }),
  /** The host or container in which its calls run, on every branch. Without one, it is this machine. */
  z.object({ ...linked, type: z.literal('place'), place: z.string().optional() }),
  /** All the variables that carry over from here on. */
  z.object({ ...linked, type: z.literal('variables'), variables: z.array(CarriedVariable) }),
  z.object({ ...linked, type: z.literal('model'), model: z.string(), provider: z.string().optional() }),
  /** The session's own reasoning level and service tier. */
  z.object({
    ...linked,
    type: z.literal('tuning'),
    reasoning: z.enum(REASONING_LEVELS).optional(),
    tier: z.enum(SERVICE_TIERS).optional(),
  }),
  z.object({ ...linked, type: z.literal('permissions'), mode: Mode.nullable(), refuses_bypass: z.boolean() }),
  z.object({ ...linked, type: z.literal('notice'), level: NoticeItem.shape.level, text: z.string() }),
  z.object({ ...linked, type: z.literal('turn_end'), admission_id: z.string(), outcome: TurnOutcome }),
]);
export type Entry = z.infer<typeof Entry>;

export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;
export type NewEntry = { [Type in Entry['type']]: Omit<EntryOf<Type>, keyof typeof linked> }[Entry['type']];

export const isRepeat = (entry: Entry) => 'is_repeat' in entry && entry.is_repeat === true;

/** The line of ancestors of the last entry, oldest first. Where a parent was lost, the entry before stands in. */
export function currentBranch<Link extends Pick<Entry, 'id' | 'parent'>>(entries: Link[]): Link[] {
  let positions: Map<string, number> | undefined;
  const positionOf = (id: string) => (positions ??= new Map(entries.map((entry, at) => [entry.id, at]))).get(id);
  const branch: Link[] = [];
  let position = entries.length - 1;
  for (let entry = entries[position]; entry; entry = entries[position]) {
    branch.push(entry);
    if (entry.parent === null) break;
    const before = position - 1;
    position = entries[before]?.id === entry.parent ? before : Math.min(positionOf(entry.parent) ?? before, before);
  }
  return branch.reverse();
}

export function newId(): string {
  return Math.floor((1 + Math.random()) * 36 ** 10)
    .toString(36)
    .slice(1);
}
