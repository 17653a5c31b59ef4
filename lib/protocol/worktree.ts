export const WORKTREES_FOLDER = '.worktrees';

/** The worktree of ours that a folder lies in, going by its path alone. */
export function worktreeHolding(folder: string): string | undefined {
  return /^.*\/\.worktrees\/[^/]+/.exec(folder)?.[0];
}
