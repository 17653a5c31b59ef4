import { worktreeHolding } from '../../protocol/worktree.js';

/** Says where unsaved work is, if the session that was left worked in a worktree. */
export async function leaveWorktree(cwd: string): Promise<void> {
  const tree = worktreeHolding(cwd);
  if (tree) await (await import('./worktree.js')).reportUnsaved(tree);
}
