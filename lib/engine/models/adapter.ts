import * as z from 'zod';
import { isRecord } from '../../base/json.js';
import type { Connection } from './transport/connection.js';
import type { ModelRequest, Reply, StreamOptions } from './model.js';

/** A way in which requests differ from the usual, because the endpoint refused the usual. */
export type Workaround =
  | 'no_fast_tier'
  | 'no_deferred_tools'
  | 'no_summary'
  | 'no_encrypted_reasoning'
  | 'no_cache_key'
  | 'no_usage'
  | 'empty_reasoning'
  | 'no_reasoning_with_tools';

export interface AdapterRequest extends ModelRequest {
  contextWindow: number;
  workarounds: ReadonlySet<Workaround>;
}

/** Speaks one API: sends a request once, and resolves only with a finished reply. */
export type Adapter = (request: AdapterRequest, connection: Connection, options: StreamOptions) => Promise<Reply>;

/** One of `options`, or undefined for a `type` that this version does not know. A known type must be well made. */
export function known<const Options extends readonly [Typed, ...Typed[]]>(...options: Options) {
  const types = new Set<unknown>(options.map((option) => option.shape.type.value));
  return z.preprocess(
    (value) => (isRecord(value) && types.has(value.type) ? value : undefined),
    z.discriminatedUnion('type', options).optional(),
  );
}
type Typed = z.ZodObject<{ type: z.ZodLiteral<string> }>;
