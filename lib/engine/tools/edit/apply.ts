import { constants } from 'node:fs';
import { access, mkdir, rm, rmdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { writeAtomically } from '../../../base/atomic-write.js';
import { messageOf } from '../../../base/errors.js';
import type { ToolContext } from '../../agent/toolbox/tool.js';
import { assertStillLeadsTo } from '../files/paths.js';
import { type FileChange, takeSnapshot } from './plan.js';

type Undo = () => Promise<void>;

/** Replacing a file by renaming would succeed even where its owner has made it read-only. */
export async function assertWritable({ path, before }: FileChange): Promise<void> {
  if (!before) return;
  await access(path, constants.W_OK).catch(() => {
    throw new Error(`${path} is read-only. Nothing was changed.`);
  });
}

/** All or nothing, and only to the state that the changes were worked out from. */
export async function applyChanges(changes: FileChange[], context: ToolContext): Promise<void> {
  for (const change of changes) await assertUnchanged(change, context);

  // Removals come last, so that a crash in the middle of a move leaves two copies rather than none.
  const ordered = changes.toSorted((a, b) => Number(!a.bytes) - Number(!b.bytes));
  const undos: Undo[] = [];
  for (const change of ordered) {
    try {
      await apply(change, undos);
    } catch (error) {
      throw new Error(`Could not write ${change.path}: ${messageOf(error)}. ${await rollBack(undos)}`);
    }
  }
}

async function assertUnchanged({ path, names, before }: FileChange, context: ToolContext): Promise<void> {
  for (const name of names) await assertStillLeadsTo(name, path, context);
  const now = await takeSnapshot(path);
  if (now && before ? now.bytes.equals(before.bytes) && now.mode === before.mode : now === before) return;
  throw new Error(
    `${path} changed after this edit was shown, so nothing was written. Read it again and redo the edit.`,
  );
}

async function apply({ path, before, bytes, format }: FileChange, undos: Undo[]): Promise<void> {
  if (bytes) {
    const outermost = await mkdir(dirname(path), { recursive: true });
    if (outermost) undos.push(() => removeFolders(dirname(path), outermost));
    await writeAtomically(path, bytes, format.mode);
  } else {
    await rm(path);
  }
  undos.push(() => (before ? writeAtomically(path, before.bytes, before.mode) : rm(path)));
}

async function removeFolders(innermost: string, outermost: string): Promise<void> {
  for (let folder = innermost; folder.startsWith(outermost); folder = dirname(folder)) await rmdir(folder);
}

async function rollBack(undos: Undo[]): Promise<string> {
  const failures: string[] = [];
  for (const undo of undos.toReversed()) await undo().catch((error: unknown) => failures.push(messageOf(error)));
  return failures.length === 0 ? 'Nothing was changed.' : `Earlier changes could not be undone: ${failures.join('; ')}`;
}
