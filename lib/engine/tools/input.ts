import * as z from 'zod';
import { isRecord } from '../../base/json.js';

/** An object schema that forgives what models commonly send. None of that shows in the JSON Schema. */
export function lenientObject<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  return z.preprocess((given) => {
    if (!isRecord(given)) return given;
    return Object.fromEntries(Object.entries(shape).map(([name, schema]) => [name, coerce(given[name], schema)]));
  }, z.object(shape));
}

function coerce(value: unknown, schema: z.ZodType): unknown {
  if (value === null) return undefined;
  let inner: unknown = schema;
  while (inner instanceof z.ZodOptional || inner instanceof z.ZodNullable) inner = inner.unwrap();
  if (typeof value !== 'string') return value;
  if (inner instanceof z.ZodString) return value;
  if (value.trim() === '') return undefined;
  if (inner instanceof z.ZodNumber && Number.isFinite(Number(value))) return Number(value);
  if (inner instanceof z.ZodBoolean && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  return inner instanceof z.ZodArray ? listIn(value) : value;
}

/** A list may come as JSON text, or as its only member. */
function listIn(text: string): unknown {
  try {
    return text.trimStart().startsWith('[') ? JSON.parse(text) : [text];
  } catch {
    return text;
  }
}

// For a JSON Schema written by hand, where the derived one would spend every request's bytes on limits and variants.
export const TEXT = { type: 'string' };
export const list = (items: object) => ({ type: 'array', items });
export const object = (properties: Record<string, object>, ...required: string[]) => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
});
