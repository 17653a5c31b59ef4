// What a session wants of the user, in one line.
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import { redact } from '../../../base/secrets/redact.js';
import type { Wanted } from '../../../protocol/rows.js';
import type { Prompt } from '../../../protocol/shapes.js';
import type { TurnEnd } from '../../agent/conversation.js';
import { closingQuestion, obstacleIn } from '../../agent/last-words.js';

const MAX_LINE = 200;
// Far enough past the cut for a secret that straddles it to be seen whole.
const MAX_READ = 4000;

export const ENGINE_LOST: Wanted = { kind: 'failed', text: 'Its engine ended before the work did.' };

export const briefly = (text: string) => clipEnd(oneLine(redact(text.trimStart().slice(0, MAX_READ))), MAX_LINE);

export function wantedBy(prompts: Prompt[]): Wanted | undefined {
  const [first] = prompts;
  if (!first) return undefined;
  const open = { prompt_id: first.prompt_id, count: prompts.length };
  if (first.kind === 'approval') return { kind: 'approval', text: briefly(first.command || first.tool), ...open };
  return { kind: 'question', text: briefly(first.kind === 'clarify' ? first.question : first.title), ...open };
}

export function wantedAfter({ outcome, text, reason, heldBack: [held] = [] }: TurnEnd): Wanted | undefined {
  if (outcome === 'failed') return { kind: 'failed', text: briefly(reason ?? 'The turn failed.') };
  if (held) return { kind: 'blocked', text: briefly(`No answer came: ${held.subject}`) };
  if (reason) return { kind: 'blocked', text: briefly(reason) };
  if (outcome === 'interrupted') return undefined;
  const obstacle = obstacleIn(text);
  if (obstacle) return { kind: 'blocked', text: briefly(obstacle) };
  const question = closingQuestion(text);
  return question ? { kind: 'question', text: briefly(question) } : undefined;
}
