// What a hook of Claude Code's means by its exit code and its output.
import * as z from 'zod';
import { clipMiddle } from '../../../../base/clip.js';
import { jsonIn } from '../../../../base/json.js';
import { oneLine } from '../../../../base/sanitize.js';
import { redact } from '../../../../base/secrets/redact.js';
import type { HookAnswer } from '../../../agent/hooks.js';
import type { ClaudeEvent } from '../../../project/claude/hooks.js';
import { BLOCKING_EXIT, blocking, endingOf, type HookOutput, MAX_CONTEXT, MAX_REASON } from '../listener.js';

const TEXT_IS_CONTEXT: ClaudeEvent[] = ['SessionStart', 'UserPromptSubmit'];

const text = z.string().optional().catch(undefined);
const Reply = z.object({
  continue: z.unknown().optional(),
  stopReason: text,
  systemMessage: text,
  decision: text,
  reason: text,
  hookSpecificOutput: z
    .object({
      permissionDecision: text,
      permissionDecisionReason: text,
      additionalContext: text,
      updatedInput: z.unknown().optional(),
    })
    .catch({}),
});

/** Throws when the hook fails, as opposed to objecting. `notice` is for the user. */
export function readVerdict(event: ClaudeEvent, source: string, output: HookOutput): HookAnswer & { notice?: string } {
  const { exitCode, stdout, stderr } = output;
  const { data } = Reply.safeParse(jsonIn(stdout));
  const { decision, reason, stopReason, systemMessage, hookSpecificOutput: specific = {} } = data ?? {};
  const why = specific.permissionDecisionReason ?? reason;
  const plain = !data && exitCode === 0 && TEXT_IS_CONTEXT.includes(event) ? stdout : undefined;
  const context = clipMiddle((specific.additionalContext ?? plain ?? '').trim(), MAX_CONTEXT) || undefined;
  const answer = { context, notice: systemMessage };

  if (data?.continue === false) {
    const { block } = blocking(source, stopReason);
    return { ...answer, halt: block, block: event === 'PreToolUse' ? block : undefined };
  }
  const decisions = [specific.permissionDecision, decision].flatMap((each) => each ?? []);
  if (exitCode === BLOCKING_EXIT || decisions.some((each) => each === 'deny' || each === 'block')) {
    const { block } = blocking(source, why ?? stderr);
    if (event === 'UserPromptSubmit') return { ...answer, halt: block };
    if (event === 'SessionStart' || event === 'SessionEnd') return { notice: block };
    // The call has run, so all that is left is to tell the model.
    if (event.startsWith('Post')) return { ...answer, context: [block, context].filter(Boolean).join('\n\n') };
    return { ...answer, block };
  }
  if (exitCode !== 0) throw new Error(endingOf(output));
  if (event !== 'PreToolUse') return answer;

  if (!data && stdout.trimStart().startsWith('{')) throw new Error('what it printed is not valid JSON');
  const asks = (what: string) => ({ ...answer, doubt: clipMiddle(oneLine(redact(`${source} ${what}`)), MAX_REASON) });
  if (decisions.some((each) => each !== 'allow' && each !== 'approve'))
    return asks(`asks: ${why ?? 'no reason given'}`);
  return specific.updatedInput ? asks('would change this call, which no hook can do here.') : answer;
}
