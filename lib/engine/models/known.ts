import * as z from 'zod';

/** One of `options`, or undefined for a `type` that this version does not know. A known type must be well made. */
export function known<const Options extends readonly [Typed, ...Typed[]]>(...options: Options) {
  const types = new Set<unknown>(options.map((option) => option.shape.type.value));
  return z.preprocess(
    (value) => (value instanceof Object && 'type' in value && types.has(value.type) ? value : undefined),
    z.discriminatedUnion('type', options).optional(),
  );
}
type Typed = z.ZodObject<{ type: z.ZodLiteral<string> }>;
