import * as z from 'zod';
import { RequestError } from '../../../protocol/errors.js';
import { type Conversation, Seconds } from './conversations.js';
import type { Database } from './database.js';

const MAX_BYTES = 200_000_000;
const IN_CONVERSATION = 'session_id IN (SELECT value FROM json_each(?))';
const SAID = "role IN ('user', 'assistant')";

const text = z.string().catch('');
const Fields = z.object({
  id: z.number(),
  session_id: text,
  role: text,
  tool_calls: text,
  tool_call_id: text,
  tool_name: text,
  timestamp: Seconds,
  reasoning: text,
  reasoning_content: text,
  display_kind: text,
  active: z.number().catch(1),
  compacted: z.number().catch(0),
});
const Message = Fields.extend({ content: z.instanceof(Uint8Array).nullable() });
export type Message = z.infer<typeof Message>;

const Numbered = z.object({ id: z.number() });
const Size = z.object({ bytes: z.number() });

/** A reply of the Responses API may be stored only as that API's items, which read as parts do. */
const contentIn = (column: (name: string) => string) =>
  `CAST(coalesce(nullif(content, ''), char(0) || 'json:' || ${column('codex_message_items')}) AS BLOB)`;

/** In order, without those that were undone. Tool results are most of a store, so they are read only if wanted. */
export async function messagesOf(
  database: Database,
  { links }: Conversation,
  withResults: boolean,
  signal: AbortSignal,
): Promise<Message[]> {
  const column = await database.columnsOf('messages', signal);
  const wanted = `FROM messages WHERE ${IN_CONVERSATION} ${withResults ? '' : `AND ${SAID}`}`;
  const values = [JSON.stringify(links)];
  const measure = `SELECT total(octet_length(content)) + total(octet_length(${column('tool_calls')})) AS bytes`;
  const [size] = await database.all(Size, `${measure} ${wanted}`, values, signal);
  if (size && size.bytes > MAX_BYTES)
    throw new RequestError('storage_unavailable', `Hermes Agent's session ${links[0]} is too long to read.`);
  const fields = Object.keys(Fields.shape).map((name) => `${column(name)} AS ${name}`);
  // Only one query is sure to see one state of the store, and Hermes rewrites a conversation to retry or compact it.
  const sql = `SELECT ${fields.join()}, ${contentIn(column)} AS content ${wanted}`;
  return (await database.all(Message, sql, values, signal))
    .filter(({ active, compacted }) => active || compacted)
    .sort((a, b) => links.indexOf(a.session_id) - links.indexOf(b.session_id) || a.id - b.id);
}

/** False only if neither the user nor the model said anything that matches. */
export async function mayHaveSaid(
  database: Database,
  { links }: Conversation,
  pattern: RegExp,
  signal: AbortSignal,
): Promise<boolean> {
  const content = contentIn(await database.columnsOf('messages', signal));
  // Parts are JSON, in which letters may be escaped.
  const sql = `SELECT id FROM messages WHERE ${IN_CONVERSATION} AND ${SAID} AND ${content} REGEXP ? LIMIT 1`;
  return (await database.all(Numbered, sql, [JSON.stringify(links), `^\\0|${pattern.source}`], signal)).length > 0;
}
