// Merges are worked out among git's objects. Only a session's own worktree ever holds a conflict.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { splitNul, toText } from '../../process/git.js';
import { type Checkout, shown, unavailable } from './checkout.js';
import { switchFiles } from './obstacles.js';
import { recordIn } from './record.js';
import { makeCommit } from './snapshot.js';

const MAX_NAMED = 50;

export interface Combination {
  /** With markers where the two conflict. */
  tree: string;
  conflicts: string[];
  /** Each side of each conflict, as the index takes them. */
  stages: string[];
}

const pathOf = (entry: string) => entry.slice(entry.indexOf('\t') + 1);

export async function combine(git: Checkout, ours: string, theirs: string): Promise<Combination> {
  const args = ['merge-tree', '--write-tree', '-z', '--no-messages', ours, theirs];
  const { output, exitCode } = await git.run(args, { accept: (code) => code === 1 || code === 129 });
  const [tree, ...stages] = splitNul(output);
  if (!tree) throw unavailable('Merging two lines of work needs git 2.38 or later.');
  const conflicts = [...new Set(stages.map(pathOf))];
  // A conflict between renamed folders belongs to no file.
  return { tree, stages, conflicts: exitCode === 1 && conflicts.length === 0 ? ['.'] : conflicts };
}

async function blobsIn(git: Checkout, tree: string, paths: string[]): Promise<Map<string, string | undefined>> {
  const entries = await git.records(['ls-tree', '-r', '-z', tree, '--', ...paths.map(toText)]);
  return new Map(entries.map((entry) => [pathOf(entry), entry.split(/\s/)[2]]));
}

/** Merges a commit into a worktree that has nothing uncommitted. Conflicts stay in its files, as git leaves them. */
export async function bringIn(git: Checkout, theirs: string, message: string): Promise<string[]> {
  const head = await git.resolve('HEAD');
  const fork = await git.line('merge-base', head, theirs);
  if (fork === theirs) return [];
  const { tree, conflicts, stages } =
    fork === head ? { tree: theirs, conflicts: [], stages: [] } : await combine(git, 'HEAD', theirs);
  if (conflicts.length === 0) {
    const commit = fork === head ? theirs : await makeCommit(git, tree, [head, theirs], message);
    await switchFiles(git, head, commit);
    await git.run(['update-ref', '-m', message, 'HEAD', commit, head]);
    return [];
  }
  await noteConflicts(git, tree, conflicts);
  await switchFiles(git, head, tree);
  await markAsMerging(git, theirs, stages, message);
  return conflicts;
}

/** For a worktree whose files have been put back as they were in the middle of a merge of this commit. */
export async function resumeMerge(git: Checkout, theirs: string, message: string): Promise<void> {
  const { tree, conflicts, stages } = await combine(git, 'HEAD', theirs);
  if (conflicts.length > 0) await noteConflicts(git, tree, conflicts);
  await markAsMerging(git, theirs, stages, message);
}

async function noteConflicts(git: Checkout, tree: string, conflicts: string[]): Promise<void> {
  const blobs = await blobsIn(git, tree, conflicts);
  await recordIn(git.gitFolder).update((record) => {
    record.conflicts = conflicts.map((path) => ({ path, blob: blobs.get(path) }));
  });
}

/** Only once the files have the other side's work, which the next commit would otherwise undo. */
async function markAsMerging(git: Checkout, theirs: string, stages: string[], message: string): Promise<void> {
  const cleared = [...new Set(stages.map(pathOf))].map((path) => `0 ${'0'.repeat(theirs.length)}\t${path}`);
  await git.records(['update-index', '-z', '--index-info'], [...cleared, ...stages]);
  writeFileSync(join(git.gitFolder, 'MERGE_MSG'), `${message}\n`);
  writeFileSync(join(git.gitFolder, 'MERGE_HEAD'), `${theirs}\n`);
}

/** Files that still have markers, and those in conflict that have been neither changed nor staged since. */
export async function unresolvedIn(git: Checkout, tree: string): Promise<string[]> {
  const left = recordIn(git.gitFolder).read().conflicts ?? [];
  const unmerged = new Set((await git.records(['ls-files', '-z', '--unmerged'])).map(pathOf));
  const suspects = [...new Set([...left.map(({ path }) => path), ...unmerged])];
  if (suspects.length === 0) return [];
  const search = ['grep', '-l', '-z', '-E', '--no-color', '-e', '^(<{7,}|>{7,}) ', tree, '--', ...suspects.map(toText)];
  const found = splitNul((await git.run(search, { accept: (code) => code === 1 })).output);
  const blobs = await blobsIn(git, tree, suspects);
  const untouched = left.filter(({ path, blob }) => unmerged.has(path) && blobs.get(path) === blob);
  return [...new Set([...found.map((name) => name.slice(tree.length + 1)), ...untouched.map(({ path }) => path)])];
}

/** What the model is told. */
export function howToResolve(other: string, conflicts: string[]): string {
  const rest = conflicts.length > MAX_NAMED ? ['and more, which "git status" lists'] : [];
  return [
    `A merge of ${other} into your worktree is under way, and these files conflict:`,
    ...[...conflicts.slice(0, MAX_NAMED).map(shown), ...rest].map((name) => `- ${name}`),
    `Between the markers, the first side is your worktree's and the second is that of ${other}. Edit each file so that it keeps ` +
      'what both meant, with no marker left, and check that the result works. A file without markers is binary, or ' +
      'was deleted or moved on one side: change it, delete it, or "git add" it to keep it as it is. Do not abort the ' +
      'merge. You need not commit.',
  ].join('\n');
}
