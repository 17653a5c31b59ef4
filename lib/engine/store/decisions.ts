import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import type { Home } from '../../config/home.js';
import { appendRotating } from '../../config/log.js';
import { clipMiddle } from '../../base/clip.js';
import { redact } from '../../base/secrets/redact.js';

const VERSION = 1;
const MAX_SUBJECT_LENGTH = 8000;

const Decision = z.object({
  at: z.number(),
  session_id: z.string(),
  asker: z.string(),
  tool: z.string(),
  /** The command or the paths. */
  subject: z.string(),
  cwd: z.string(),
  outcome: z.enum(['granted', 'blocked', 'denied', 'expired', 'unattended', 'cancelled']),
  by: z.enum(['policy', 'user', 'timeout', 'nobody']),
  /** The rule that allowed, blocked or asked. */
  rule: z.string(),
  /** What the user added: a reason, an edit, a saved rule, a choice of hunks. */
  note: z.string().optional(),
});
export type Decision = z.infer<typeof Decision>;

export function recordDecision(home: Home, decision: Omit<Decision, 'at'>): void {
  const subject = clipMiddle(redact(decision.subject), MAX_SUBJECT_LENGTH);
  const hidden = { subject, rule: redact(decision.rule), note: decision.note && redact(decision.note) };
  appendRotating(home.decisions, JSON.stringify({ version: VERSION, at: Date.now(), ...decision, ...hidden }));
}

/** Oldest first. Lines that are damaged, or of a newer version, are counted and left out. */
export function readDecisions(home: Home): { decisions: Decision[]; unreadable: number } {
  const lines = [`${home.decisions}.1`, home.decisions]
    .filter((path) => existsSync(path))
    .flatMap((path) => readFileSync(path, 'utf8').split('\n'))
    .filter(Boolean);
  const Stored = Decision.extend({ version: z.literal(VERSION) });
  const decisions = lines.flatMap((line) => {
    try {
      return [Stored.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
  return { decisions, unreadable: lines.length - decisions.length };
}
