// All that a worktree holds, committed or not, as one tree of git's.
import { copyFileSync, existsSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { toBytes } from '../../process/git.js';
import { privateFolder, removeFolder } from '../../process/private-folder.js';
import { type Checkout, unavailable } from './checkout.js';

const PROGRAM = 'hermes-tui';
/** For commits that go on no branch, which must not fail for want of a name. */
export const NOBODY = {
  GIT_AUTHOR_NAME: PROGRAM,
  GIT_AUTHOR_EMAIL: '',
  GIT_COMMITTER_NAME: PROGRAM,
  GIT_COMMITTER_EMAIL: '',
};

export interface Snapshot {
  tree: string;
  /** HEAD, and the other side of a merge that is under way. */
  parents: [string, ...string[]];
  /** The tree is HEAD's own. */
  isCommitted: boolean;
  /** Repositories of their own, which git does not look into. */
  nested: string[];
}

export async function inTemporaryFolder<Outcome>(work: (folder: string) => Promise<Outcome>): Promise<Outcome> {
  const folder = privateFolder();
  return work(folder).finally(() => removeFolder(folder));
}

/** What git stores meanwhile is thrown away, so that looking leaves nothing in the repository. */
export function withoutTrace<Outcome>(tree: Checkout, work: (tree: Checkout) => Promise<Outcome>): Promise<Outcome> {
  return inTemporaryFolder((folder) => {
    mkdirSync(join(folder, 'info'));
    writeFileSync(join(folder, 'info', 'alternates'), `${join(dirname(dirname(tree.gitFolder)), 'objects')}\n`);
    return work(tree.with({ ...NOBODY, GIT_OBJECT_DIRECTORY: folder }));
  });
}

/** Git trusts a file's time only if the index is newer, so the copy keeps the index's own. */
export function copyIndex({ gitFolder }: Checkout, to: string): void {
  const index = join(gitFolder, 'index');
  if (!existsSync(index)) return;
  const { atime, mtimeMs } = statSync(index);
  copyFileSync(index, to);
  utimesSync(to, atime, Math.floor(mtimeMs) / 1000);
}

/** Not by `git add`, which starts git in nested repositories, under settings that a session could have written. */
export function takeSnapshot(checkout: Checkout): Promise<Snapshot> {
  return inTemporaryFolder(async (folder) => {
    const index = join(folder, 'index');
    if (!existsSync(join(checkout.gitFolder, 'index')))
      throw unavailable(`${checkout.path} is not checked out yet; if it stays so, run "git reset --hard" there.`);
    copyIndex(checkout, index);
    const git = checkout.with({ GIT_INDEX_FILE: index });
    const [fields, head, other] = await Promise.all([
      git.records(['diff-files', '-z', '--name-status', '--ignore-submodules=dirty']),
      git.run(['rev-parse', 'HEAD', 'HEAD^{tree}']),
      existsSync(join(checkout.gitFolder, 'MERGE_HEAD')) ? git.resolve('MERGE_HEAD') : '',
    ]);
    const paths = fields.filter((_, at) => at % 2 === 1);
    const gone = new Set(paths.filter((_, at) => fields[2 * at] === 'D'));
    if (gone.size > 0) await git.records(['update-index', '-z', '--force-remove', '--stdin'], [...gone]);
    const untracked = await git.records(['ls-files', '-z', '--others', '--exclude-standard']);
    const present = [...paths.filter((path) => !gone.has(path)), ...untracked.filter((path) => !path.endsWith('/'))];
    if (present.length > 0)
      await git.records(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], present);
    const tree = (await git.run(['write-tree'])).output.trim();
    const [commit = '', committed] = head.output.split('\n');
    return {
      tree,
      parents: other ? [commit, other] : [commit],
      isCommitted: tree === committed && !other,
      nested: untracked.filter((path) => path.endsWith('/')),
    };
  });
}

export async function makeCommit(git: Checkout, tree: string, parents: string[], message: string): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', tree, ...parents.flatMap((parent) => ['-p', parent])];
  const { output } = await git.run(args, { input: toBytes(`${message}\n`) }).catch((error: unknown) => {
    if (!/identity unknown|empty ident/.test(messageOf(error))) throw error;
    throw unavailable('Git needs your name for a commit; set user.name and user.email with "git config --global".');
  });
  return output.trim();
}

/** A commit that is on no branch yet, unless there was nothing to commit. */
export async function commitOf(git: Checkout, snapshot: Snapshot, message: string): Promise<string> {
  return snapshot.isCommitted ? snapshot.parents[0] : makeCommit(git, snapshot.tree, snapshot.parents, message);
}

/** Puts the snapshot's commit on the worktree's branch. No file changes. */
export async function adoptCommit(git: Checkout, { parents: [head], tree }: Snapshot, commit: string): Promise<void> {
  await git.refuseFiltered((await git.differences(head, tree)).map(({ path }) => path));
  await git.run(['read-tree', '--reset', tree]);
  await git.run(['update-ref', '-m', PROGRAM, 'HEAD', commit, head]);
  forgetMerge(git);
}

export function forgetMerge({ gitFolder }: Checkout): void {
  for (const name of ['MERGE_HEAD', 'MERGE_MSG', 'MERGE_MODE']) rmSync(join(gitFolder, name), { force: true });
}
