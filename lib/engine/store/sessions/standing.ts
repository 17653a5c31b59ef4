// The stored state of a session's standing work.
import * as z from 'zod';
import { CAPABILITIES } from '../../../protocol/capabilities.js';
import { Mode } from '../../../protocol/values.js';

/** The reason. Missing while it is active. */
const paused = z.string().optional();

const Goal = z.object({
  text: z.string(),
  /** Lines such as "verify: npm test passes". */
  contract: z.array(z.string()),
  subgoals: z.array(z.string()),
  turns: z.number(),
  paused,
});
export type Goal = z.infer<typeof Goal>;

const GoalGate = z.object({
  command: z.string(),
  sandboxed: z.boolean(),
  /** The user allowed this very command. Otherwise policy did, and must do so again at each run. */
  approved: z.boolean(),
});
export type GoalGate = z.infer<typeof GoalGate>;

const Loop = z.object({
  prompt: z.string(),
  interval_ms: z.number(),
  /** The interval grows while replies repeat. */
  backs_off: z.boolean(),
  times: z.number().optional(),
  until: z.string().optional(),
  runs: z.number(),
  /** `runs` at the last resume, from which `loops.max_ticks` counts. */
  resumed_at_run: z.number(),
  /** A digest of the last reply. */
  last_reply: z.string().optional(),
  /** What a slash command runs with. */
  capabilities: z.array(z.enum(CAPABILITIES)),
  paused,
});
export type Loop = z.infer<typeof Loop>;

export const Standing = z.object({
  goal: Goal.optional(),
  /** Those of the goal or, without one, of the next. */
  gates: z.array(GoalGate),
  loop: Loop.optional(),
  heartbeat: z.object({ prompt: z.string(), interval_ms: z.number(), paused }).optional(),
  /** A plan that has been neither accepted nor left. Its path is relative to the workspace. */
  plan: z.object({ path: z.string(), earlier_mode: Mode.nullable() }).optional(),
});
export type Standing = z.infer<typeof Standing>;
