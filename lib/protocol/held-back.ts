import { clipEnd } from '../base/clip.js';
import { shellQuote } from '../base/escape.js';
import { oneLine } from '../base/sanitize.js';
import type { HeldBack } from './shapes.js';

const MAX_SUBJECT = 200;

const asEscape = (space: string) => `\\u${space.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One line that says what got no answer, and how to spare the question next time. */
export function describeHeldBack(
  { kind, subject, reason, rules = [] }: HeldBack,
  { hasYolo = true, hasAllow = false } = {},
): string {
  const what = clipEnd(oneLine(subject), MAX_SUBJECT);
  if (kind === 'question') return `Not answered, with nobody to ask: "${what}" Give the answer in the prompt.`;
  const refusal = `Not run, with nobody to ask: ${what}.`;
  if (kind === 'guard') return oneLine(`${refusal} ${reason}`);
  if (rules.length === 0)
    return oneLine(`${refusal} ${reason} No allow rule lifts that${hasYolo ? '; --yolo does' : ''}.`);
  // A run of spaces must outlast the joining of lines.
  const listed = rules.map((rule) => JSON.stringify(rule).replace(/(?<= ) |[^\S ]/g, asEscape)).join(', ');
  const otherwise = hasYolo ? ', or allow everything with --yolo' : '';
  // A line cannot show every rule as a shell would need it.
  const flags = rules.map((rule) => `--allow ${shellQuote(rule)}`).join(' ');
  const forOneRun = hasAllow && oneLine(flags) === flags ? `run with ${flags}, or ` : '';
  return oneLine(`${refusal} To allow it, ${forOneRun}add ${listed} to approvals.allow in config.yaml${otherwise}.`);
}
