import type { HOOK_NAMES } from '../../config/settings/hook-kinds.js';

/** Something in a session's work that the user's hooks are told about. */
export interface HookCall {
  /** Only Claude Code's hooks hear that the model is done, and of a message that joins a turn under way. */
  name: (typeof HOOK_NAMES)[number] | 'before_stop' | 'before_steer';
  tool?: { name: string; input: Record<string, unknown> };
  extra?: Record<string, unknown>;
}

/** A hook can stop a call, but has no way to allow one. */
export interface HookAnswer {
  /** Who objects, and why. Only `pre_tool_call` and `before_stop` heed it. */
  block?: string;
  /** Who wants the turn to end, and why. */
  halt?: string;
  /** Which guard could not answer, and why. The call then asks. */
  doubt?: string;
  /** For the model. */
  context?: string;
}

/** Tells the user's hooks. It never rejects: on abort it resolves at once, so check `signal` before acting. */
export type Hook = (call: HookCall, signal: AbortSignal) => Promise<HookAnswer>;

export function combine(answers: (HookAnswer | undefined)[]): HookAnswer {
  const contexts = answers.flatMap((answer) => answer?.context ?? []);
  const first = (kind: 'block' | 'doubt' | 'halt') => answers.find((answer) => answer?.[kind])?.[kind];
  return {
    block: first('block'),
    doubt: first('doubt'),
    halt: first('halt'),
    context: contexts.join('\n\n') || undefined,
  };
}

export function contextNote(context: string): string {
  return `[From the user's hooks:\n${context}\n]`;
}
