import { resolve } from 'node:path';
import { badArguments } from '../../../protocol/errors.js';
import { filtersOff, type Git, projectGit, splitNul } from '../../process/git.js';
import { type Checkpoint, hasChanges } from '../../store/checkpoints/journal.js';
import { childOf } from '../../store/checkpoints/paths.js';
import type { CheckpointStore } from '../../store/checkpoints/store.js';
import type { Workspace } from '../../workspace/workspace.js';
import { explainingFailure, pathFilter, requirePaths } from './arguments.js';
import { FarTree } from './far-tree.js';
import { asDiff, asStat, joinDiffs, nameOf, showChanges, type ShownFile } from './render.js';
import { planRestore, showPlan } from './restore.js';

const MAX_UNTRACKED_BYTES = 4_000_000;
const MAX_UNTRACKED_READ = 1000;
// Looking inside a submodule would start git there, under settings that have not been switched off.
const RUNS_NOTHING = ['--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty', '--submodule=short'];
const PLAIN = ['--no-color', '--relative', '--src-prefix=a/', '--dst-prefix=b/'];

export const diff = explainingFailure('diff', async ({ args, session, signal }) => {
  const { scope, paths: words = [], stat: isStat } = args;
  const store = await session.checkpoints.store(signal);
  const isWanted = pathFilter(store, words);

  if (scope === 'session') {
    const oldest = store.list().findLast((entry) => entry.session === session.id && hasChanges(entry));
    if (!oldest) return 'No checkpoint of this session holds a change.';
    const files = await changesSince(store, oldest, isWanted, signal);
    if (files.length === 0) await requirePaths(session.workspace, words, 'diff');
    return isStat ? asStat(files) : asDiff(joinDiffs(files));
  }

  const { workspace } = session;
  const place = { cwd: workspace.folder, env: { HOME: workspace.home, GIT_LITERAL_PATHSPECS: '1' } };
  const gitWith = (config?: Record<string, string>) =>
    store.unmounted ? workspace.git({ ...place, config }, signal) : projectGit(store.workspace, signal, config);
  const plain = gitWith();
  await plain(['rev-parse', '--show-toplevel']).catch((error: unknown) => {
    if (!/not a git repository/.test(String(error))) throw error;
    throw badArguments(`${workspace.folder} is not in a git repository; /diff session works without one.`);
  });
  const git = gitWith({ ...(await filtersOff(plain)), 'diff.autoRefreshIndex': 'false' });
  const revision = await revisionIn(git, workspace, words[0]);
  const names = revision ? words.slice(1) : words;
  if (revision?.isRange && scope) throw badArguments(`A range compares two commits, so leave out "${scope}".`);
  const base = revision?.commits ?? (scope === 'all' && (await headOf(git)));
  const against = [...(scope === 'staged' ? ['--cached'] : []), ...(base ? [base] : [])];
  const format = isStat ? ['--numstat', '-z', '--no-renames'] : [];
  const { output } = await git(['diff', ...RUNS_NOTHING, ...PLAIN, ...format, ...against, '--', ...names]);
  const untracked = scope === 'staged' || revision?.isRange ? [] : await untrackedFiles(git, store, names, signal);
  if (!output && untracked.length === 0) await requirePaths(session.workspace, names, 'diff');
  if (isStat) return asStat([...splitNul(output).flatMap(parseNumstat), ...untracked]);
  return asDiff(Buffer.from(output, 'latin1').toString() + joinDiffs(untracked));
});

export async function changesSince(
  store: CheckpointStore,
  { at }: Checkpoint,
  isWanted: (path: string) => boolean,
  signal: AbortSignal,
): Promise<ShownFile[]> {
  const since = store.list().filter((checkpoint) => checkpoint.at >= at && hasChanges(checkpoint));
  return showPlan(store, await planRestore(store, since, signal, { isWanted, reach: 'all' }), signal, true);
}

/** A commit, or a range such as `main...topic`. A file of that name comes first. */
async function revisionIn(git: Git, { files, folder }: Workspace, word: string | undefined) {
  if (!word || word.startsWith('-') || (await files.entryAt(resolve(folder, word)))) return undefined;
  const commitOf = async (name = '') => {
    const args = ['rev-parse', '-q', '--verify', '--end-of-options', `${name || 'HEAD'}^{commit}`];
    return (await git(args, { accept: () => true })).output.trim();
  };
  const [, first = word, dots = '', second] = /^(.*?)(\.{2,3})(.*)$/.exec(word) ?? [];
  const ends = await Promise.all((dots ? [first, second] : [first]).map(commitOf));
  return ends.every((end) => /^[0-9a-f]+$/.test(end)) ? { commits: ends.join(dots), isRange: dots !== '' } : undefined;
}

/** Before the first commit, the empty tree. */
async function headOf(git: Git): Promise<string> {
  const head = await git(['rev-parse', '-q', '--verify', 'HEAD'], { accept: (code) => code === 1 });
  return (head.output || (await git(['hash-object', '-t', 'tree', '--stdin'])).output).trim();
}

async function untrackedFiles(git: Git, store: CheckpointStore, names: string[], signal: AbortSignal) {
  const { output } = await git(['ls-files', '-z', '--others', '--exclude-standard', '--', ...names]);
  const read = splitNul(output)
    .slice(0, MAX_UNTRACKED_READ)
    .map((path) => childOf(store.root, path));
  const tree = await FarTree.load(store, read, MAX_UNTRACKED_BYTES, signal);
  const files: ShownFile[] = [];
  let room = MAX_UNTRACKED_BYTES;
  for (const path of splitNul(output)) {
    const to = room > 0 && files.length < MAX_UNTRACKED_READ ? tree.read(childOf(store.root, path)) : undefined;
    if (to && to !== 'unreadable') {
      room -= to.bytes.length;
      files.push(...(await showChanges([{ name: nameOf(path), load: () => ({ to }) }], signal)));
    } else {
      files.push({ name: nameOf(path), text: `\\ Untracked, not shown: ${nameOf(path)}\n`, size: 'untracked' });
    }
  }
  return files;
}

function parseNumstat(row: string) {
  const [, added, removed, path] = /^(\S+)\t(\S+)\t([^]*)$/.exec(row) ?? [];
  return path ? [{ name: nameOf(path), size: added === '-' ? 'binary' : `+${added} -${removed}` }] : [];
}
