// Hermes Agent's cron jobs, as it stores them.
import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { decodeText } from '../../../base/decode.js';
import { codeOf, messageOf } from '../../../base/errors.js';
import { isRecord } from '../../../base/json.js';
import type { Home } from '../../../config/home.js';
import { RequestError } from '../../../protocol/errors.js';

const text = z.string().nullish();
const names = z.array(z.string()).nullish();

export const HermesJob = z.object({
  id: z.string().regex(/^[\w-]+$/),
  name: text,
  prompt: text,
  skill: text,
  skills: names,
  schedule: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('interval'), minutes: z.number() }),
    z.object({ kind: z.literal('once'), run_at: z.string() }),
    z.object({ kind: z.literal('cron'), expr: z.string() }),
  ]),
  repeat: z.object({ times: z.number().nullish(), completed: z.number().nullish() }).nullish(),
  state: text,
  deliver: z.unknown().optional(),
  workdir: text,
  model: text,
  provider: text,
  base_url: text,
  script: text,
  context_from: z.unknown().optional(),
  enabled_toolsets: names,
});
export type HermesJob = z.infer<typeof HermesJob>;

/** Each is still to be checked, so that an odd one spoils no other. */
export function readHermesJobs({ hermesJobs: path }: Home): unknown[] {
  if (!existsSync(path)) return [];
  try {
    const content: unknown = JSON.parse(decodeText(readFileSync(path)).text);
    const jobs = isRecord(content) ? (content.jobs ?? []) : content;
    if (!Array.isArray(jobs)) throw new Error('it holds no list of jobs');
    return jobs;
  } catch (error) {
    const cause = codeOf(error) ?? messageOf(error);
    throw new RequestError('storage_unavailable', `Cannot read Hermes Agent's ${path} (${cause}); correct it.`);
  }
}
