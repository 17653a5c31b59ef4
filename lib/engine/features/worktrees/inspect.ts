// A worktree's whole change against its base.
import { head } from '../../../base/clip.js';
import type { Changes, Review } from '../../../protocol/changes.js';
import { splitNul, toText } from '../../process/git.js';
import { type Checkout, shown, unavailable } from './checkout.js';
import { combine, unresolvedIn } from './conflicts.js';
import { DETACHED, type OpenTree } from './repository.js';
import { commitOf, inTemporaryFolder, type Snapshot, takeSnapshot, withoutTrace } from './snapshot.js';

const MAX_DIFF = 2_000_000;
const DIFF = ['diff-tree', '-r', '-M', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];

export interface Inspection {
  snapshot: Snapshot;
  /** The snapshot as a commit. */
  commit: string;
  /** Where the base stands, and where the work left it. */
  tip: string;
  fork: string;
  /** The tree that the base would have. Missing if it has all of this already. */
  result?: string;
  conflicts: string[];
  /** The conflicts are in the worktree's files already. */
  isResolving: boolean;
  revision: string;
}

export async function inspect(git: Checkout, base: string, message: string): Promise<Inspection> {
  const [snapshot, tip] = await Promise.all([takeSnapshot(git), git.resolve(`${refOf(base)}^{commit}`)]);
  const commit = await commitOf(git, snapshot, message);
  const fork = tip && (await git.line('merge-base', tip, commit));
  if (!fork) throw unavailable(`The work in ${git.path} has no commit in common with ${base}.`);
  const known = { snapshot, commit, tip, fork, revision: `${snapshot.tree} ${base}` };
  if (fork === commit) return { ...known, conflicts: [], isResolving: false };
  const unresolved = await unresolvedIn(git, snapshot.tree);
  const { tree, conflicts } =
    fork === tip || unresolved.length > 0
      ? { tree: snapshot.tree, conflicts: unresolved }
      : await combine(git, tip, commit);
  const addsNothing = conflicts.length === 0 && tree === (await git.resolve(`${tip}^{tree}`));
  return { ...known, result: addsNothing ? undefined : tree, conflicts, isResolving: unresolved.length > 0 };
}

const refOf = (base: string) => (base === DETACHED ? 'main-worktree/HEAD' : `refs/heads/${base}`);

export async function summaryOf({ git, branch, base }: OpenTree, found: Inspection): Promise<Changes> {
  const { fork, snapshot, result, conflicts } = found;
  const counts = result ? splitNul((await git.run([...DIFF, '--numstat', '-z', fork, snapshot.tree])).output) : [];
  const changes = { branch, base, files: 0, added: 0, removed: 0, conflicts: conflicts.map(shown) };
  for (let at = 0; at < counts.length; at++) {
    const [, added, removed, path] = /^(\S+)\t(\S+)\t([^]*)$/.exec(counts[at] ?? '') ?? [];
    changes.files++;
    changes.added += Number(added) || 0;
    changes.removed += Number(removed) || 0;
    // The two names of a renamed file follow.
    if (!path) at += 2;
  }
  return changes;
}

function look<Outcome>(tree: OpenTree, work: (tree: OpenTree, found: Inspection) => Promise<Outcome>) {
  return withoutTrace(tree.git, async (git) => work({ ...tree, git }, await inspect(git, tree.base, 'Review')));
}

export const changesOf = (tree: OpenTree): Promise<Changes> => look(tree, summaryOf);

export function reviewOf(opened: OpenTree): Promise<Review> {
  return look(opened, async (tree, found) => {
    const { fork, snapshot, result, revision } = found;
    // The session's own .gitattributes could otherwise pass a script off as binary, and so hide it.
    const patch = result ? await patchOf(tree.git, fork, snapshot.tree) : '';
    const notes = [
      ...(patch.length > MAX_DIFF ? [`\n\\ The rest is too long to show; see it in ${tree.path}.\n`] : []),
      ...snapshot.nested.map((path) => `\\ A repository of its own, which is not merged: ${shown(path)}\n`),
    ];
    return { ...(await summaryOf(tree, found)), diff: head(patch, MAX_DIFF) + notes.join(''), revision };
  });
}

/** Whether a file is binary is judged by its content alone. */
async function patchOf(git: Checkout, from: string, to: string): Promise<string> {
  return inTemporaryFolder(async (empty) => {
    const { output } = await git.elsewhere(empty).run([...DIFF, '-p', from, to]);
    return toText(output);
  });
}
