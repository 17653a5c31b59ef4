import { clipEnd } from '../base/clip.js';
import { oneLine } from '../base/sanitize.js';
import type { HeldBack } from './shapes.js';

const MAX_SUBJECT = 200;

/** One line that says what got no answer, and how to spare the question next time. */
export function describeHeldBack({ kind, subject, reason, rules = [] }: HeldBack, { hasYolo = true } = {}): string {
  const what = clipEnd(oneLine(subject), MAX_SUBJECT);
  if (kind === 'question') return `Not answered, with nobody to ask: "${what}" Give the answer in the prompt.`;
  const refusal = `Not run, with nobody to ask: ${what}.`;
  if (kind === 'guard') return oneLine(`${refusal} ${reason}`);
  if (rules.length === 0)
    return oneLine(`${refusal} ${reason} No allow rule lifts that${hasYolo ? '; --yolo does' : ''}.`);
  const listed = rules.map((rule) => JSON.stringify(rule)).join(', ');
  const otherwise = hasYolo ? ', or allow everything with --yolo' : '';
  return oneLine(`${refusal} To allow it, add ${listed} to approvals.allow in config.yaml${otherwise}.`);
}
