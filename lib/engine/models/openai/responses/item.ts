// The items of a reply that we use. Those of the provider's own tools are passed over.
import * as z from 'zod';
import { known } from '../../adapter.js';

const Text = z.string().nullish();
const Parts = z.array(z.object({ type: z.string(), text: Text, refusal: Text })).nullish();

/** It is stored, as JSON, for the thought's signature. */
export const ReasoningItem = z.object({
  type: z.literal('reasoning'),
  id: Text,
  summary: Parts,
  content: Parts,
  encrypted_content: Text,
});

export const Item = known(
  ReasoningItem,
  z.object({ type: z.literal('message'), id: Text, phase: Text, content: Parts }),
  z.object({ type: z.literal('function_call'), id: Text, call_id: Text, name: Text, arguments: Text, status: Text }),
);
export type Item = NonNullable<z.infer<typeof Item>>;
