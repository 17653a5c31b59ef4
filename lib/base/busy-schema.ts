import * as z from 'zod';

// Compiling a schema takes about as long as this many checks.
const USES_BEFORE_COMPILING = 30;

/** For a schema that may be used thousands of times in a row. Gives it as it is at first, and then compiled. */
export function busy<Schema extends z.ZodType>(schema: Schema): () => Schema {
  let current = schema;
  let uses = 0;
  return () => {
    if (++uses === USES_BEFORE_COMPILING) current = z.compile(schema);
    return current;
  };
}
