// What a conversation is made of, whichever provider took part. Sessions store these, so a change is a change of format.
import * as z from 'zod';

/** The Responses API's id for the item, by which it pairs reasoning with what followed. */
const item_id = z.string().optional();

export const ToolCall = z.object({
  type: z.literal('tool_call'),
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
  /** Why the arguments could not be parsed. Such a call never runs; it is answered with this reason. */
  malformed: z.string().optional(),
  item_id,
});
export type ToolCall = z.infer<typeof ToolCall>;

/** A digest of all that preceded a thought of Claude's, which is valid only after the same. */
const prefix = z.string().optional();

export const ReplyBlock = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), item_id, phase: z.string().optional() }),
  z.object({
    type: z.literal('thinking'),
    text: z.string(),
    signature: z.string(),
    /** The endpoint and model that it came from. Those of the Messages API have none. */
    origin: z.string().optional(),
    prefix,
  }),
  z.object({ type: z.literal('redacted_thinking'), data: z.string(), prefix }),
  ToolCall,
]);
export type ReplyBlock = z.infer<typeof ReplyBlock>;

export const Image = z.object({
  mime: z.string(),
  /** Base 64. */
  data: z.string(),
});
export type Image = z.infer<typeof Image>;

export const Usage = z.object({
  /** Input tokens that were neither read from the cache nor written to it. */
  input: z.number(),
  output: z.number(),
  cache_read: z.number(),
  cache_write: z.number(),
  /** Dollars, where the provider says. */
  cost: z.number().optional(),
  /** Dollars on top of the tokens, as for a search. */
  fees: z.number().optional(),
  /** The well-known provider that served it, on which an open model's price depends. */
  provider: z.string().optional(),
});
export type Usage = z.infer<typeof Usage>;
