// Discarded work is kept as a commit under a ref of its own, so that it can always be brought back.
import { listed, unavailable } from './checkout.js';
import { bringIn, resumeMerge } from './conflicts.js';
import { inspect } from './inspect.js';
import { switchFiles } from './obstacles.js';
import type { OpenTree } from './repository.js';
import { adoptCommit, commitOf, forgetMerge, makeCommit, NOBODY, takeSnapshot } from './snapshot.js';

/** Under this, each discard has a ref: the worktree's name, and then the time. */
const DISCARDED = 'refs/hermes/discarded';

async function requireOwnBranch({ git, name, path }: OpenTree): Promise<void> {
  git.refuseUnfinished();
  if ((await git.branch()) !== `hermes/${name}`)
    throw unavailable(`${path} has left its branch; run "git switch hermes/${name}" there first.`);
}

/** Puts the worktree back to where it left its base. Ignored files stay. Undefined if there was nothing to discard. */
export async function discard(tree: OpenTree, title: string): Promise<string | undefined> {
  await requireOwnBranch(tree);
  const git = tree.git.with(NOBODY);
  const { snapshot, fork, result } = await inspect(git, tree.base, title);
  if (!result) return undefined;
  const kept = await makeCommit(git, snapshot.tree, snapshot.parents, title);
  await git.run(['update-ref', `${DISCARDED}/${tree.name}/${Date.now()}`, kept, '']);
  forgetMerge(git);
  await git.run(['read-tree', '--reset', snapshot.tree]);
  await switchFiles(git, snapshot.tree, fork);
  await git.run(['update-ref', '-m', 'Discard', 'HEAD', fork, snapshot.parents[0]]);
  return `Discarded the work on ${tree.branch}.`;
}

/** Takes the last discard back. What has been done in the worktree since is kept too. */
export async function restore(tree: OpenTree, title: string): Promise<string> {
  await requireOwnBranch(tree);
  const { git, branch } = tree;
  const format = '--format=%(refname) %(objectname) %(parent)';
  const latest = await git.line('for-each-ref', '--sort=-refname', '--count=1', format, `${DISCARDED}/${tree.name}/`);
  const [ref, kept, head, other] = latest.split(' ');
  if (!ref || !kept || !head) throw unavailable(`Nothing has been discarded on ${branch}.`);
  const now = await takeSnapshot(git);
  const [current] = now.parents;
  let conflicts: string[] = [];
  if (now.isCommitted && (await git.line('merge-base', current, kept)) === current) {
    await git.run(['read-tree', '--reset', current]);
    await switchFiles(git, current, kept);
    await git.run(['update-ref', '-m', 'Restore', 'HEAD', head, current]);
    // What was uncommitted is so again.
    if (other) await resumeMerge(git, other, `Merge ${tree.base} into ${branch}`);
    else await git.run(['read-tree', '--reset', head]);
  } else {
    if (now.parents.length > 1) throw unavailable(`A merge is under way in ${tree.path}; finish it first.`);
    await adoptCommit(git, now, await commitOf(git, now, title));
    conflicts = await bringIn(git, kept, `Bring back discarded work on ${branch}`);
  }
  // Until a conflict is resolved, no branch holds the commit.
  if (conflicts.length === 0) await git.run(['update-ref', '-d', ref, kept]);
  const clash = conflicts.length > 0 ? ` It conflicts with the work done since, in ${listed(conflicts)}.` : '';
  return `Brought back the work on ${branch}.${clash}`;
}
