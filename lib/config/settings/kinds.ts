// The kinds of value that settings take.
import * as z from 'zod';

// A number may arrive as text, quoted or through a ${VARIABLE}.
const numeric = (schema: z.ZodNumber) =>
  z.preprocess((value) => (typeof value === 'string' && value.trim() ? Number(value) : value), schema);

// Timers overflow past 24 days.
export const SECONDS = {
  schema: numeric(z.number().positive().max(2_000_000)),
  expects: 'seconds, from above 0 to 2000000',
};
export const SECONDS_OR_NEVER = {
  schema: numeric(z.number().nonnegative().max(2_000_000)),
  expects: 'seconds, from 0 to 2000000',
};
export const COUNT = { schema: numeric(z.number().int().nonnegative()), expects: 'a whole number, 0 or more' };
export const SIZE = { schema: numeric(z.number().int().positive()), expects: 'a whole number above 0' };
export const TEXT = { schema: z.string(), expects: 'text' };
export const ADDRESS = { schema: z.url({ protocol: /^https?$/ }), expects: 'an http or https address' };
export const CAP = {
  schema: z.preprocess(
    (value) => (/^(0|-1|none|unlimited|inf|infinity)$/i.test(String(value)) ? 0 : value),
    numeric(z.number().int().nonnegative()),
  ),
  expects: 'a whole number, or "unlimited"',
};
export const SWITCH = {
  schema: z.union([z.boolean(), z.literal([0, 1]).transform(Boolean), z.stringbool()]),
  expects: 'true or false',
};
export const SHARE = { schema: numeric(z.number().positive().max(1)), expects: 'a number above 0, up to 1' };
export const PART = z.string().nullish();
export const PERSONALITIES = {
  schema: z.record(
    z.string(),
    z.union([z.string(), z.object({ system_prompt: PART, description: PART, tone: PART, style: PART })]).nullable(),
  ),
  expects: 'names, each with text or with system_prompt, description, tone and style',
};
export const DOLLARS = numeric(z.number().nonnegative());
export const PRICE = z.object({
  input: DOLLARS,
  output: DOLLARS,
  cache_read: DOLLARS.optional(),
  cache_write: DOLLARS.optional(),
});

/** Hermes writes an empty name for the machine's own. */
export function isTimeZone(name: string): boolean {
  try {
    return name === '' || Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}

export interface Setting<Value = unknown, Fallback = unknown> {
  schema: z.ZodType<Value>;
  /** Completes "must be …". */
  expects: string;
  fallback: Fallback;
  summary: string;
  /** Other keys that Hermes reads for the same value, in order. */
  aliases?: string[];
  /** A variable that Hermes reads for it, in place of what is written or only where nothing is. */
  variable?: { name: string; outranksFile: boolean };
}
