import * as z from 'zod';
import type { Usage } from '../../store/sessions/blocks.js';

/** Dollars. Perplexity lists them by item. */
export const Cost = z
  .union([z.number(), z.object({ total_cost: z.number() }).transform(({ total_cost }) => total_cost)])
  .nullish()
  .catch(undefined);

type Stated = Record<'prompt' | 'output' | 'total' | 'cacheRead' | 'cacheWrite' | 'cost', number | null | undefined>;

/** From the figures of OpenAI's APIs, in which the prompt's count includes what was cached. */
export function tokenCounts({ prompt, output, total, cacheRead, cacheWrite, cost }: Stated): Usage {
  const [cache_read, cache_write] = [cacheRead ?? 0, cacheWrite ?? 0];
  return {
    input: Math.max(0, (prompt ?? 0) - cache_read - cache_write),
    // xAI and Gemini count reasoning only in the total.
    output: Math.max(output ?? 0, total && prompt ? total - prompt : 0),
    cache_read,
    cache_write,
    ...(typeof cost === 'number' && { cost }),
  };
}
