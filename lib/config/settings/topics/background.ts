import * as z from 'zod';
import { SECONDS, COUNT, SIZE, CAP, SWITCH, isTimeZone, type Setting } from '../kinds.js';

export const BACKGROUND_SETTINGS = {
  'cron.timeout': { ...SECONDS, fallback: 3600, summary: 'Seconds after which the run of a cron job is stopped.' },
  'cron.max_parallel_jobs': {
    ...CAP,
    fallback: 4,
    variable: { name: 'HERMES_CRON_MAX_PARALLEL', outranksFile: true },
    summary: 'Cron jobs that run at a time; never more than 4. HERMES_CRON_MAX_PARALLEL overrides it.',
  },
  timezone: {
    schema: z
      .string()
      .trim()
      .refine(isTimeZone)
      .transform((name) => name || undefined),
    expects: 'a time zone such as Europe/Berlin',
    fallback: undefined,
    variable: { name: 'HERMES_TIMEZONE', outranksFile: true },
    summary: "The time zone of cron schedules; else this machine's. HERMES_TIMEZONE overrides it.",
  },
  'worktree.setup': {
    schema: z.string().trim(),
    expects: 'a shell command',
    fallback: undefined,
    summary: "In a trusted project's .hermes/config.yaml: a command that runs once in each new worktree.",
  },
  'worktree.setup_timeout': { ...SECONDS, fallback: 600, summary: 'Seconds after which that command is ended.' },
  'goals.max_turns': { ...SIZE, fallback: 20, summary: 'Turns that a /goal may take before it pauses.' },
  'loops.max_ticks': { ...CAP, fallback: 100, summary: 'Runs of a /loop before it pauses; 0 is unlimited.' },
  'sessions.auto_prune': {
    ...SWITCH,
    fallback: undefined,
    summary: 'Delete sessions unused for sessions.retention_days, unless they were renamed.',
  },
  'sessions.retention_days': {
    // Hermes Agent's shorter spans were chosen for its own sessions.
    schema: COUNT.schema.transform((days) => Math.max(days, 90)),
    expects: COUNT.expects,
    fallback: 90,
    summary: 'Days for which pruning keeps an unused session; never fewer than 90.',
  },
  'gateway.on_hangup': {
    schema: z.enum(['auto', 'detach', 'stop']),
    expects: 'auto, detach or stop',
    fallback: 'auto' as const,
    summary: 'What becomes of a turn when the terminal closes: detach, stop, or auto, which detaches under SSH only.',
  },
  'gateway.drain_timeout': {
    ...SECONDS,
    fallback: 30,
    summary: 'Seconds that a stopping gateway gives the turns and tasks under way.',
  },
} satisfies Record<string, Setting>;
