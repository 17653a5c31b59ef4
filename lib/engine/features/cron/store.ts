// Jobs, what their runs have to announce, and suggestions share one file, so that each change is one atomic write.
import { join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../../config/home.js';
import { isPresent } from '../../../base/presence.js';
import { JsonFile } from '../../store/json-file.js';

const Time = z.number().min(0).max(8e15);

const Schedule = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('interval'),
    minutes: z.number().int().positive(),
    /** The exact length, where that is no whole number of minutes. */
    ms: z.number().int().positive().optional(),
    display: z.string(),
  }),
  z.object({ kind: z.literal('once'), run_at: Time, display: z.string() }),
  z.object({ kind: z.literal('cron'), expr: z.string(), display: z.string() }),
]);
export type Schedule = z.infer<typeof Schedule>;

const Run = z.object({
  started_at: Time,
  status: z.enum(['ok', 'blocked', 'failed', 'interrupted', 'lost']),
  session_id: z.string().optional(),
  error: z.string().optional(),
});
export type Run = z.infer<typeof Run>;

const Job = z.object({
  // It names a folder.
  id: z.string().regex(/^[\w-]+$/),
  name: z.string(),
  prompt: z.string(),
  schedule: Schedule,
  cwd: z.string(),
  /** Of the session that wrote its prompt, unless that was this machine. It runs under no other. */
  backend: z.string().optional(),
  skills: z.array(z.string()),
  toolsets: z.array(z.string()).optional(),
  model: z.string().optional(),
  provider: z.string().optional(),
  deliver: z.enum(['screen', 'local']),
  repeat: z.object({ times: z.number().nullable(), completed: z.number() }),
  is_paused: z.boolean(),
  /** Null once it has no run left. */
  next_run_at: Time.nullable(),
  /** The clock and the `timezone` setting that `next_run_at` was worked out from. */
  planned: z.object({ at: Time, zone: z.string().optional() }),
  /** The claim on a run. `holder` is a process, as a lock names one. */
  running: z.object({ holder: z.string(), started_at: Time, session_id: z.string().optional() }).optional(),
  last_run: Run.optional(),
});
export type Job = z.infer<typeof Job>;

const News = z.object({ id: z.string(), level: z.enum(['info', 'warning']), text: z.string(), is_seen: z.boolean() });
export type News = z.infer<typeof News>;

const Suggestion = z.object({
  blueprint: z.string(),
  cwd: z.string(),
  status: z.enum(['pending', 'accepted', 'dismissed']),
});
export type Suggestion = z.infer<typeof Suggestion>;

const Content = z.object({ jobs: z.array(Job), news: z.array(News), suggestions: z.array(Suggestion) });
export type Content = z.infer<typeof Content>;

export function cronFile(home: Home, warn: (message: string) => void): JsonFile<Content> {
  const empty = () => ({ jobs: [], news: [], suggestions: [] });
  // Version 1 is a subset. A program that knows only that must not take a `blocked` run for damage.
  return new JsonFile(join(home.cron, 'jobs.json'), { version: 2, schema: Content, empty }, warn);
}

export function isRunning({ running }: Job): boolean {
  return running !== undefined && isPresent(running.holder);
}
