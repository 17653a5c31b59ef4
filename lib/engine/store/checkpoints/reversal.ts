// Takes changes back by three-way merge, so that what was edited since survives.
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../../base/errors.js';
import { type Change, LINK, type Shadow, type Version } from './shadow.js';
import { isSame, type WorkTree } from './work-tree.js';

const CONFLICT = 'later edits conflict';

export interface Reversal {
  /** From what is on disk now to what will be. */
  changes: Change[];
  /** Paths that stay as they are, with the reason. */
  untouched: Map<string, string>;
}

/** `history` is newest first. Nothing is written. */
export async function planReversal(shadow: Shadow, tree: WorkTree, history: Change[]): Promise<Reversal> {
  const planned = new Map<string, Change>();
  const untouched = new Map<string, string>();
  for (const change of history) {
    shadow.signal.throwIfAborted();
    const { path } = change;
    if (untouched.has(path)) continue;
    const earlier = planned.get(path);
    const current = earlier ? earlier.to : await tree.read(path);
    if (current === 'unreadable') {
      untouched.set(path, 'too large or unreadable now');
      continue;
    }
    const to = await reverse(shadow, change, current);
    if (to === CONFLICT) untouched.set(path, CONFLICT);
    else planned.set(path, { path, from: earlier ? earlier.from : current, to });
  }

  const changes = [...planned.values()].filter(({ path, from, to }) => !untouched.has(path) && !isSame(from, to));
  const deleted = new Set(changes.filter(({ to }) => !to).map(({ path }) => path));
  for (const { path, to } of changes) {
    if (to && !(await tree.hasRoomFor(path, deleted))) untouched.set(path, 'a link, file or folder is in the way');
  }
  const possible = changes.filter(({ path }) => !untouched.has(path));
  return { changes: possible.sort((a, b) => (a.path < b.path ? -1 : 1)), untouched };
}

/** The first file that is no longer as it was when the changes were planned. */
export async function firstOutdated(tree: WorkTree, changes: Change[]): Promise<string | undefined> {
  for (const { path, from } of changes) {
    const current = await tree.read(path);
    if (current === 'unreadable' || !isSame(current, from)) return path;
  }
  return undefined;
}

/** Returns the paths that could not be written, with the reason. Deletions go first, to make room. */
export async function applyChanges(tree: WorkTree, changes: Change[]): Promise<Map<string, string>> {
  const failed = new Map<string, string>();
  for (const { path, to } of [...changes.filter((change) => !change.to), ...changes.filter((change) => change.to)]) {
    await (to ? tree.write(path, to) : tree.remove(path)).catch((error: unknown) =>
      failed.set(path, `cannot be written: ${codeOf(error) ?? messageOf(error)}`),
    );
  }
  return failed;
}

async function reverse(shadow: Shadow, { from, to }: Change, current: Version | undefined) {
  if (isSame(current, to) || isSame(current, from)) return from;
  if (!from || !to || !current || [from, to, current].some(({ mode }) => mode === LINK)) return CONFLICT;
  const content = await merge(shadow, current.content, to.content, from.content);
  return content === undefined ? CONFLICT : { mode: current.mode === to.mode ? from.mode : current.mode, content };
}

async function merge(shadow: Shadow, ours: string, base: string, theirs: string): Promise<string | undefined> {
  if (ours === base || ours === theirs) return theirs;
  if (theirs === base) return ours;
  const sides = Object.entries({ ours, base, theirs });
  if (sides.some(([, content]) => content.includes('\0'))) return undefined;
  const fileOf = (side: string) => join(shadow.gitDir, `merge-${side}`);
  try {
    for (const [side, content] of sides) await writeFile(fileOf(side), content, 'latin1');
    // The exit code counts the conflicts.
    const { output, exitCode } = await shadow.git(['merge-file', '-p', '-q', ...sides.map(([side]) => fileOf(side))], {
      accept: (code) => code < 128,
    });
    return exitCode === 0 ? output : undefined;
  } finally {
    for (const [side] of sides) await rm(fileOf(side), { force: true });
  }
}
