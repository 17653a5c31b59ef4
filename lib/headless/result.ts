// The one object that --result-json prints.
import { toInertJson } from '../base/json.js';
import type { Result } from '../protocol/methods.js';
import type { HeldBack } from '../protocol/shapes.js';

export interface Ending {
  outcome: 'completed' | 'held_back' | 'empty' | 'invalid_answer' | 'spending_cap' | 'failed' | 'interrupted';
  code: number;
  error?: string;
  answer?: string;
  /** The answer as JSON that fits the schema. */
  json?: string;
}

export interface RunResult extends Ending {
  sessionId?: string;
  heldBack?: HeldBack[];
  /** Missing where no engine was left to ask. */
  report?: Result<'session.report'>;
}

const NO_REPORT = { usage: null, cost_usd: null, changed_files: null, denied_calls: null };

export function formatResult({ outcome, code, error, answer, json, sessionId, heldBack, report }: RunResult): string {
  const fields = toInertJson({
    version: 1,
    outcome,
    exit_code: code,
    error: error ?? null,
    session_id: sessionId ?? null,
    ...(report ?? NO_REPORT),
    held_back: heldBack ?? [],
    answer: answer ?? null,
  });
  // Parsed and written again, a long number would lose digits.
  return `${fields.slice(0, -1)},"value":${json ?? 'null'}}\n`;
}
