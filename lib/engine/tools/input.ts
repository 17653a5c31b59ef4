import * as z from 'zod';

/** An object schema that forgives what models commonly send. None of that shows in the JSON Schema. */
export function lenientObject<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  return z.preprocess((input) => {
    if (typeof input !== 'object' || input === null || Array.isArray(input)) return input;
    const given = input as Record<string, unknown>;
    const fields: Record<string, unknown> = { ...given, path: given.path ?? given.file_path };
    return Object.fromEntries(Object.entries(shape).map(([name, schema]) => [name, coerce(fields[name], schema)]));
  }, z.object(shape));
}

function coerce(value: unknown, schema: z.ZodType): unknown {
  if (value === null) return undefined;
  if (typeof value !== 'string') return value;
  const inner = schema instanceof z.ZodOptional ? schema.unwrap() : schema;
  if (inner instanceof z.ZodString) return value;
  if (value.trim() === '') return undefined;
  if (inner instanceof z.ZodNumber && Number.isFinite(Number(value))) return Number(value);
  if (inner instanceof z.ZodBoolean && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  return value;
}
