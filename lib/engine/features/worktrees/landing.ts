// Moves the user's checkout to a merged commit, wholly or not at all. The caller holds the repository's merge lock.
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { rmdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { builtIn } from '../../../base/built-in.js';
import { codeOf } from '../../../base/errors.js';
import { identify, isLiving } from '../../../base/processes.js';
import { pause, timeLimit, waitAtMost } from '../../../base/waiting.js';
import { toBytes } from '../../process/git.js';
import { onDisk, parentsOf } from '../../store/checkpoints/paths.js';
import { JsonFile } from '../../store/json-file.js';
import { Checkout, type Difference, unavailable } from './checkout.js';
import { JOURNAL } from './claims.js';
import LAND from './land.sh';
import { occupantOf, refuseObstacles } from './obstacles.js';
import { copyIndex, inTemporaryFolder } from './snapshot.js';

const OUR_LOCK = 'hermes-tui is merging. If it was killed, start it again in this repository.\n';
const RECOVERY_MS = 300_000;
const CHECK_MS = 50;

const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);
const Move = z.object({
  path: z.string(),
  git_folder: z.string(),
  branch: z.string(),
  from: commitId,
  to: commitId,
  /** The process that changes the files. Until there is one, none has changed. */
  mover: z.string().optional(),
});
type Move = z.infer<typeof Move>;

function journalIn(commonFolder: string) {
  const folder = join(commonFolder, JOURNAL);
  const format = { version: 1, schema: z.object({ move: Move.optional() }), empty: () => ({}) };
  return { folder, file: new JsonFile(join(folder, 'move.json'), format, () => {}) };
}

/** `whenSure` runs once nothing stands in the way. */
export async function land(
  checkout: Checkout,
  commonFolder: string,
  { branch, from, to, message }: { branch: string; from: string; to: string; message: string },
  whenSure: () => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const { folder, file } = journalIn(commonFolder);
  const move: Move = { path: checkout.path, git_folder: checkout.gitFolder, branch, from, to };
  const git = checkout.with({ GIT_INDEX_FILE: join(folder, 'index') });
  let failure: string;
  try {
    mkdirSync(folder, { recursive: true });
    await file.update((journal) => void (journal.move = move));
    lockIndex(checkout);
    for (const name of ['index', 'index.before']) copyIndex(checkout, join(folder, name));
    await checkWay(git, move);
    await whenSure();
    signal.throwIfAborted();
    failure = await runMover(git, commonFolder, move, message);
  } catch (error) {
    await recover(commonFolder);
    throw error;
  }
  await recover(commonFolder);
  const hasLanded = !failure || (await git.with({}, timeLimit(RECOVERY_MS)).resolve(`refs/heads/${branch}`)) === to;
  if (!hasLanded) throw unavailable(`The merge failed (${failure}), and ${checkout.path} is as it was.`);
}

async function checkWay(git: Checkout, { branch, from, to }: Move): Promise<void> {
  git.refuseUnfinished('MERGE_HEAD');
  if ((await git.branch()) !== branch || (await git.resolve('HEAD')) !== from)
    throw unavailable(`${git.path} moved to another commit meanwhile; try again.`);
  const differences = await git.differences(from, to);
  await git.refuseFiltered(differences.map(({ path }) => path));
  await refuseObstacles(git, from, differences);
  await git.run(['read-tree', '--dry-run', '-m', '-u', from, to]);
}

/** Resolves with what went wrong, if anything did. The reaper is not told of this process. */
async function runMover(git: Checkout, commonFolder: string, move: Move, message: string): Promise<string> {
  const { folder, file } = journalIn(commonFolder);
  const { argv, cwd, env } = git.launch;
  // A pipe would break with the engine, and end git.
  const errors = openSync(join(folder, 'errors'), 'w');
  const words = [folder, git.gitFolder, `refs/heads/${move.branch}`, move.from, move.to, message, ...argv];
  const { spawn } = builtIn('node:child_process');
  const mover = spawn('/bin/sh', ['-c', LAND, 'sh', ...words], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'ignore', errors],
  });
  closeSync(errors);
  const { pid, stdin } = mover;
  if (pid === undefined) throw (await once(mover, 'error'))[0];
  const exited = once(mover, 'exit');
  stdin?.on('error', () => {});
  try {
    await file.update((journal) => void (journal.move = { ...move, mover: identify(pid) }));
    stdin?.write('\n');
  } finally {
    stdin?.end();
    await waitAtMost(RECOVERY_MS, exited);
    if (mover.exitCode === null) endGroup(pid);
  }
  if (!existsSync(folder)) return '';
  return readFileSync(join(folder, 'errors'), 'utf8').split('\n', 1)[0] || 'git was stopped';
}

/** A git that outlived its shell must not go on writing. */
function endGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // Nothing is left of it.
  }
}

/** Git's own lock, so that no commit or switch of the user's comes in between. */
function lockIndex({ gitFolder, path }: Checkout): void {
  try {
    writeFileSync(join(gitFolder, 'index.lock'), OUR_LOCK, { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw unavailable(`Another git is at work in ${path}; try again when it is done, or remove a stale index.lock.`);
  }
}

/** Clears up after a merge that did not finish. Resolves with the checkout's folder if files had to be put back. */
export async function recover(commonFolder: string): Promise<string | undefined> {
  const { folder, file } = journalIn(commonFolder);
  const signal = timeLimit(RECOVERY_MS);
  let { move } = file.read();
  for (; move?.mover && isLiving(move.mover); { move } = file.read()) await pause(CHECK_MS, signal);
  let repaired: string | undefined;
  if (move && existsSync(move.path)) {
    const lock = join(move.git_folder, 'index.lock');
    const isLocked = existsSync(lock) && readFileSync(lock, 'utf8') === OUR_LOCK;
    const git = await Checkout.open(move.path, move.git_folder, signal);
    if (move.mover && (await git.branch()) === move.branch && (await git.resolve('HEAD')) === move.from) {
      await putBack(git, move);
      const before = join(folder, 'index.before');
      if (isLocked && existsSync(before)) renameSync(before, join(move.git_folder, 'index'));
      repaired = move.path;
    }
    if (isLocked) rmSync(lock);
  }
  rmSync(folder, { recursive: true, force: true });
  return repaired;
}

/** Only what the merge wrote: a file that the user has changed since stays as it is. */
function putBack(checkout: Checkout, { from, to }: Move): Promise<void> {
  return inTemporaryFolder(async (temporary) => {
    const git = checkout.with({ GIT_INDEX_FILE: join(temporary, 'index') });
    const onDiskAt = (path: string) => onDisk(`${toBytes(git.path)}/${path}`);
    const differences = await git.differences(from, to);
    const present = differences.filter(({ path }) => {
      const occupant = occupantOf(git.path, path);
      return occupant?.path === path && !occupant.isFolder;
    });
    const pathsOf = (some: Difference[]) => some.map(({ path }) => path);
    await git.records(['update-index', '-z', '--add', '--stdin'], pathsOf(present));
    const entries = await git.records(['ls-files', '-z', '--stage']);
    const blobs = new Map(entries.map((entry) => [entry.slice(entry.indexOf('\t') + 1), entry.split(' ')[1] ?? '']));
    const contentOf = async (blob: string) => (await git.run(['cat-file', 'blob', blob])).output;

    for (const { path, from: before, to: after } of present) {
      const blob = blobs.get(path);
      if (!after || !blob || (blob === before && blob !== after)) continue;
      const isCutShort = async () => (await contentOf(after)).startsWith(await contentOf(blob));
      if (blob === after || (await isCutShort())) rmSync(onDiskAt(path));
    }
    for (const { path } of differences.filter((each) => !each.from))
      for (const parent of parentsOf(path).reverse()) removeIfEmpty(onDiskAt(parent));
    const missing = differences.filter(({ path, from: before }) => before && !occupantOf(git.path, path));
    await git.run(['read-tree', from]);
    await git.records(['checkout-index', '-z', '--stdin'], pathsOf(missing));
  });
}

function removeIfEmpty(folder: string | Buffer): void {
  try {
    rmdirSync(folder);
  } catch {
    // It holds something else.
  }
}
