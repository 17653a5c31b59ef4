import * as z from 'zod';

export const Detail = z.looseObject({ type: z.string(), index: z.number().nullish() });
export type Detail = z.infer<typeof Detail>;

/** What a server wants back with a reply, beside the thought's text. It is stored, as JSON, for the signature. */
const Replay = z.object({
  /** Where the text came, and so where it goes back. */
  field: z.enum(['reasoning', 'reasoning_content']).optional(),
  /** OpenRouter's blocks, signed or encrypted by the model's maker. */
  details: z.array(Detail).optional(),
  /** Gemini's signatures, one place for each call. */
  calls: z.array(z.unknown()).optional(),
});
export type Replay = z.infer<typeof Replay>;

export function replayOf(signature: string): Replay {
  try {
    return Replay.parse(JSON.parse(signature));
  } catch {
    return {};
  }
}
