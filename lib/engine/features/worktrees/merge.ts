import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countOf } from '../../../base/amounts.js';
import type { MergeResult } from '../../../protocol/changes.js';
import { RequestError } from '../../../protocol/errors.js';
import { listed, shown, unavailable } from './checkout.js';
import { bringIn, howToResolve } from './conflicts.js';
import { inspect, summaryOf } from './inspect.js';
import { land } from './landing.js';
import { recordIn } from './record.js';
import { DETACHED, type OpenTree } from './repository.js';
import { adoptCommit, makeCommit } from './snapshot.js';

export interface Merged extends MergeResult {
  /** After a conflict: what the session must be told. */
  request?: string;
}

/** Commits all that the worktree holds, and puts it on the base. `revision` is what the user saw. */
export async function merge(tree: OpenTree, title: string, revision: string | undefined): Promise<Merged> {
  const { repository, git, branch, base } = tree;
  if (base === DETACHED) throw unavailable(`${repository.root} is on no branch; switch to the one to merge into.`);
  git.refuseUnfinished();
  const found = await inspect(git, base, title);
  const { snapshot, commit, tip, fork, result, conflicts } = found;
  if (revision !== undefined && revision !== found.revision)
    throw new RequestError('revision_conflict', 'The work has changed since you saw it; review it again.', 'revision');
  if (!result) return { outcome: 'nothing', output: `${branch} has nothing that ${base} lacks.`, conflicts: [] };

  if (conflicts.length > 0) {
    let left = conflicts;
    if (!found.isResolving) {
      await adoptCommit(git, snapshot, commit);
      left = await bringIn(git, tip, `Merge ${base} into ${branch}`);
    }
    // Which side is whose can decide a conflict, as with renamed folders.
    if (left.length === 0) return merge(tree, title, undefined);
    const output = `${branch} conflicts with ${base} in ${listed(left)}. Nothing was merged: the session is resolving it.`;
    return { outcome: 'conflict', output, conflicts: left.map(shown), request: howToResolve(base, left) };
  }

  const message = `Merge ${branch}`;
  const to = fork === tip ? commit : await makeCommit(git, result, [tip, commit], `${message}\n\n${title}`);
  const { files, added, removed } = await summaryOf(tree, found);
  const settle = async () => {
    await adoptCommit(git, snapshot, commit);
    await recordIn(git.gitFolder).update((record) => delete record.conflicts);
  };
  const checkout = await repository.checkoutOn(base);
  if (checkout) {
    await land(checkout, repository.gitFolder, { branch: base, from: tip, to, message }, settle, repository.signal);
  } else {
    refuseIfRewritten(repository.gitFolder, base);
    await settle();
    await git.run(['update-ref', '-m', message, `refs/heads/${base}`, to, tip]);
  }
  const nested =
    snapshot.nested.length > 0 ? ` Left out, as repositories of their own: ${listed(snapshot.nested)}.` : '';
  const output = `Merged ${branch} into ${base}: ${countOf(files, 'file')}, +${added} -${removed}.${nested}`;
  return { outcome: 'merged', output, conflicts: [] };
}

/** During a rebase a branch seems to be checked out nowhere, but must not move. */
function refuseIfRewritten(commonFolder: string, branch: string): void {
  const linked = readdirSync(join(commonFolder, 'worktrees')).map((name) => join(commonFolder, 'worktrees', name));
  const marks = [commonFolder, ...linked].flatMap((folder) =>
    ['rebase-merge', 'rebase-apply'].map((name) => join(folder, name, 'head-name')),
  );
  if (marks.some((mark) => existsSync(mark) && readFileSync(mark, 'utf8').trim() === `refs/heads/${branch}`))
    throw unavailable(`${branch} is being rebased; finish that first.`);
}
