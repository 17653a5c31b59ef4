// Starts a worktree with the work of others.
import { existsSync } from 'node:fs';
import { bringIn, howToResolve, unresolvedIn } from './conflicts.js';
import { Repository } from './repository.js';
import { adoptCommit, commitOf, takeSnapshot } from './snapshot.js';

export interface EarlierWork {
  title: string;
  path: string;
  branch: string;
}

/** What they left uncommitted is committed there first. Resolves with what is left for the model to do. */
export async function takeOver(path: string, earlier: EarlierWork[], signal: AbortSignal): Promise<string | undefined> {
  const { repository, git, branch } = await Repository.open(path, signal);
  const ours = earlier.filter((work) => Repository.rootOf(work.path) === repository.root);
  return repository.exclusively(async () => {
    for (const [index, work] of ours.entries()) {
      const commit = existsSync(work.path)
        ? (await commitAll(work, signal)).commit
        : await git.resolve(`refs/heads/${work.branch}`);
      // Its branch is pruned only once it is merged or pushed.
      if (!commit) continue;
      if ((await git.line('merge-base', 'HEAD', commit)) === commit) continue;
      // An earlier run may have left work here, or a conflict.
      if (!(await commitAll({ path, title: `Work on ${branch}` }, signal)).isWhole)
        return `Resolve the merge that is under way, which "git status" shows, and see that you have the work of ${work.branch}.`;
      const conflicts = await bringIn(git, commit, `Merge ${work.branch} into ${branch}`);
      if (conflicts.length === 0) continue;
      const rest = ours.slice(index + 1);
      for (const later of rest) if (existsSync(later.path)) await commitAll(later, signal);
      const then = `\nThen do commit, and merge these into your branch: ${rest.map((each) => each.branch).join(', ')}.`;
      return howToResolve(work.branch, conflicts) + (rest.length > 0 ? then : '');
    }
    return undefined;
  });
}

async function commitAll({ path, title }: Omit<EarlierWork, 'branch'>, signal: AbortSignal) {
  const { git } = await Repository.open(path, signal);
  const snapshot = await takeSnapshot(git);
  if ((await unresolvedIn(git, snapshot.tree)).length > 0) return { commit: snapshot.parents[0], isWhole: false };
  const commit = await commitOf(git, snapshot, title);
  if (!snapshot.isCommitted) await adoptCommit(git, snapshot, commit);
  return { commit, isWhole: true };
}
