// The words, names and numbers that both wings must read alike.
import { constants } from 'node:os';

/** How hard a model thinks, from least to most. */
export const REASONING_LEVELS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max', 'ultra'] as const;
export type ReasoningLevel = (typeof REASONING_LEVELS)[number];

export const SERVICE_TIERS = ['normal', 'fast', 'auto', 'cold', 'ultrafast'] as const;
export type ServiceTier = (typeof SERVICE_TIERS)[number];

/** What a client may choose as a session's id, which becomes a file's name. */
export const SESSION_ID = /^\w[\w.:@-]{0,127}$/;

export const WORKTREES_FOLDER = '.worktrees';

/** The worktree of ours that a folder lies in, going by its path alone. */
export function worktreeHolding(folder: string): string | undefined {
  return /^.*\/\.worktrees\/[^/]+/.exec(folder)?.[0];
}

/** The checkout that holds this worktree of ours, going by its path alone. Any other folder is given back. */
export function checkoutAbove(tree: string): string {
  return tree.replace(/\/\.worktrees\/[^/]+$/, '');
}

/** Tells `/help` from a message that starts with a path, such as `/etc/hosts is wrong`. */
export function looksLikeCommand(text: string): boolean {
  return /^\/(?!\.)[\p{L}\p{N}._-]+(:[\p{L}\p{N}._-]+)*(\s|$)/u.test(text);
}

export const EXIT = { success: 0, empty: 1, failed: 2, heldBack: 3, interrupted: 130 } as const;

export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function exitCodeFor(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/** The screen offers these in the demo, whose model knows them. The first two change the same line. */
export const DEMO_TASKS: readonly string[] = ['Add free shipping', 'Add gift wrap', 'Write the returns policy'];
