import { badArguments } from '../../../protocol/errors.js';
import { filtersOff, type Git, projectGit, splitNul } from '../../process/git.js';
import { type Checkpoint, hasChanges } from '../../store/checkpoints/journal.js';
import { childOf } from '../../store/checkpoints/paths.js';
import type { CheckpointStore } from '../../store/checkpoints/store.js';
import { explainingFailure, pathFilter, requirePaths } from './arguments.js';
import { asDiff, asStat, joinDiffs, nameOf, showChanges, type ShownFile } from './render.js';
import { planRestore, showPlan } from './restore.js';
import { WorkTree } from './work-tree.js';

const MAX_UNTRACKED_BYTES = 4_000_000;
const MAX_UNTRACKED_READ = 1000;
// Looking inside a submodule would start git there, under settings that have not been switched off.
const RUNS_NOTHING = ['--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty', '--submodule=short'];
const PLAIN = ['--no-color', '--relative', '--src-prefix=a/', '--dst-prefix=b/'];

export const diff = explainingFailure('diff', async ({ args, session, signal }) => {
  const { scope, paths: names = [], stat: isStat } = args;
  const store = await session.checkpoints.store(signal);
  const isWanted = pathFilter(store.workspace, names);

  if (scope === 'session') {
    const oldest = store.list().findLast((entry) => entry.session === session.id && hasChanges(entry));
    if (!oldest) return 'No checkpoint of this session holds a change.';
    const files = await changesSince(store, oldest, isWanted, signal);
    if (files.length === 0) requirePaths(store.workspace, names, 'diff');
    return isStat ? asStat(files) : asDiff(joinDiffs(files));
  }

  const plain = projectGit(store.workspace, signal);
  await plain(['rev-parse', '--show-toplevel']).catch((error: unknown) => {
    if (!/not a git repository/.test(String(error))) throw error;
    throw badArguments(`${store.workspace} is not in a git repository; /diff session works without one.`);
  });
  const git = projectGit(store.workspace, signal, { ...(await filtersOff(plain)), 'diff.autoRefreshIndex': 'false' });
  const against = scope === 'staged' ? ['--cached'] : scope === 'all' ? [await headOf(git)] : [];
  const format = isStat ? ['--numstat', '-z', '--no-renames'] : [];
  const { output } = await git(['diff', ...RUNS_NOTHING, ...PLAIN, ...format, ...against, '--', ...names]);
  const untracked = scope === 'staged' ? [] : await untrackedFiles(git, store, names, signal);
  if (!output && untracked.length === 0) requirePaths(store.workspace, names, 'diff');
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

/** Before the first commit, the empty tree. */
async function headOf(git: Git): Promise<string> {
  const head = await git(['rev-parse', '-q', '--verify', 'HEAD'], { accept: (code) => code === 1 });
  return (head.output || (await git(['hash-object', '-t', 'tree', '--stdin'])).output).trim();
}

async function untrackedFiles(git: Git, store: CheckpointStore, names: string[], signal: AbortSignal) {
  const { output } = await git(['ls-files', '-z', '--others', '--exclude-standard', '--', ...names]);
  const tree = new WorkTree(store.root, MAX_UNTRACKED_BYTES);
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
