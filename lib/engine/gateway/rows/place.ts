// What a row says of the folder that its session works in.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { timeLimit } from '../../../base/waiting.js';
import { worktreeHolding } from '../../../protocol/conventions.js';
import type { Row, RowChanges } from '../../../protocol/rows.js';
import { changesIn } from '../../features/worktrees/index.js';
import { mainCheckoutOf } from '../../project/checkout.js';
import { foldersFromGitRoot } from '../../project/git-root.js';

const GIT_PATIENCE_MS = 30_000;

/** Read from git's files, since starting git for every row would be slow. */
export function placeOf(cwd: string): Pick<Row, 'cwd' | 'project' | 'branch'> {
  try {
    const [root] = foldersFromGitRoot(cwd);
    const link = join(root, '.git');
    const gitFolder = statSync(link).isFile()
      ? resolve(root, readFileSync(link, 'utf8').slice('gitdir: '.length).trim())
      : link;
    const [, branch = null] =
      /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(readFileSync(join(gitFolder, 'HEAD'), 'utf8')) ?? [];
    return { cwd, project: mainCheckoutOf(root), branch };
  } catch {
    return { cwd, project: cwd, branch: null };
  }
}

export interface Review {
  isDue: boolean;
  changes?: RowChanges;
}

let lastReview: Promise<unknown> = Promise.resolve();

/** One worktree at a time. Where git cannot say what one holds, it is left for the user to look at. */
export function reviewOf(cwd: string): Promise<Review> {
  const review = lastReview.then(async (): Promise<Review> => {
    const tree = worktreeHolding(cwd);
    const found = tree && existsSync(tree) && (await changesIn(tree, timeLimit(GIT_PATIENCE_MS)));
    if (!found || found.files === 0) return { isDue: false };
    const { files, added, removed, conflicts } = found;
    return { isDue: true, changes: { files, added, removed, merges: conflicts.length === 0 } };
  });
  return (lastReview = review.catch(() => ({ isDue: true })));
}
