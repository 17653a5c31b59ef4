import * as z from 'zod';
import { SECONDS_OR_NEVER, SIZE, TEXT, SWITCH, type Setting } from '../kinds.js';
import { ALLOWING_RULES, GUARDING_RULES, PATHS } from '../list-kinds.js';

export const APPROVAL_SETTINGS = {
  'approvals.mode': {
    // YAML 1.1 reads a bare `off` as false.
    schema: z.preprocess(
      (value) => (typeof value === 'boolean' ? (value ? 'manual' : 'off') : String(value).toLowerCase()),
      z.enum(['manual', 'smart', 'off']),
    ),
    expects: 'manual, smart or off',
    fallback: 'manual' as const,
    summary: 'How much runs without asking: manual, smart or off.',
  },
  'approvals.allow': { ...ALLOWING_RULES, fallback: [], summary: 'Rules for what runs without asking.' },
  'approvals.ask': { ...GUARDING_RULES, fallback: [], summary: 'Rules for what asks, even where it would not have.' },
  'approvals.deny': { ...GUARDING_RULES, fallback: [], summary: 'Rules for what never runs, even with --yolo.' },
  'security.website_blocklist.enabled': { ...SWITCH, fallback: false, summary: 'Let the list below hold.' },
  'security.website_blocklist.domains': {
    ...PATHS,
    expects: 'a list of hosts, such as [example.com, "*.example.org"]',
    fallback: [],
    summary: 'Hosts that are never fetched, as by a fetch(HOST) rule under approvals.deny.',
  },
  command_allowlist: {
    ...ALLOWING_RULES,
    fallback: [],
    summary: "Hermes Agent's list of allowed commands and globs. Its names for whole classes of danger grant nothing.",
  },
  'approvals.timeout': {
    ...SECONDS_OR_NEVER,
    fallback: 300,
    summary: 'Seconds without a key before a request expires; 0 waits for ever.',
  },
  'approvals.cron_mode': {
    ...TEXT,
    fallback: 'deny',
    summary: "Hermes Agent's approve grants nothing here: a cron job is refused whatever would need approval.",
  },
  'checkpoints.enabled': {
    ...SWITCH,
    fallback: true,
    summary: 'Keep what each turn changes, for /undo. Without it, smart mode asks before a change.',
  },
  'checkpoints.max_snapshots': { ...SIZE, fallback: 20, summary: 'Checkpoints kept for each workspace.' },
  'checkpoints.max_total_size_mb': { ...SIZE, fallback: 2000, summary: "Megabytes for one workspace's checkpoints." },
  'checkpoints.max_file_size_mb': {
    ...SIZE,
    fallback: 10,
    summary: "Megabytes above which a command's change to a file is not covered.",
  },
  'checkpoints.max_files': {
    ...SIZE,
    fallback: 250_000,
    summary: 'With more files in the workspace, commands get no checkpoints.',
  },
  'checkpoints.retention_days': { ...SIZE, fallback: 7, summary: 'Days for which a checkpoint is kept.' },
} satisfies Record<string, Setting>;
