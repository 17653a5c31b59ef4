import { dirname } from 'node:path';
import { countOf } from '../../../base/amounts.js';
import { messageOf } from '../../../base/errors.js';
import { FileChanged } from '../../../base/locked-file.js';
import { isWithin, shortPath } from '../../../base/paths.js';
import { replacing } from '../../agent/toolbox/keep-files.js';
import type { ToolContext } from '../../agent/toolbox/tool.js';
import { type HeldFile, LinkLost, type WorkspaceFiles } from '../../workspace/files.js';
import { assertStillLeadsTo } from '../files/paths.js';
import { mergeInto } from './merge.js';
import type { FileChange } from './plan.js';

type Undo = () => Promise<void> | void;

/** A change, as it applies to its file now that this is locked. */
interface Step {
  change: FileChange;
  file: HeldFile;
  note?: string;
}

export interface Applied {
  /** Each `before` is what was really replaced. */
  changes: FileChange[];
  /** For the model and the user. */
  notes: string[];
}

/** Replacing a file by renaming would succeed even where its owner has made it read-only. */
export async function assertWritable({ path, before }: FileChange, files: WorkspaceFiles): Promise<void> {
  if (before && !(await files.isWritable(path))) throw new Error(`${path} is read-only. Nothing was changed.`);
}

/** All or nothing, under the files' locks. No line is added or removed but those that were shown. */
export async function applyChanges(changes: FileChange[], context: ToolContext): Promise<Applied> {
  const { workspace, signal } = context;
  const assertSamePlaces = async () => {
    for (const { path, names } of changes) {
      await assertFolderRemains(path, context);
      for (const name of names) await assertStillLeadsTo(name, path, context);
    }
  };
  const apply = async (files: HeldFile[]) => {
    // The wait for the locks may have been long.
    await assertSamePlaces();
    const steps = await Promise.all(changes.map((change, index) => stepOf(change, files[index] as HeldFile, context)));
    const notes = steps.flatMap((step) =>
      [step.note, describePartedLinks(step, context)].flatMap((note) => note ?? []),
    );
    signal.throwIfAborted();
    await context.keep(steps.map(asReplacement), () => takeSteps(steps, workspace.files));
    return { changes: steps.map(({ change }) => change), notes };
  };
  await assertSamePlaces();
  return workspace.files.hold(
    changes.map(({ path }) => path),
    apply,
    signal,
  );
}

/** Made again, a folder that was renamed would take in work that nobody looks for there. */
async function assertFolderRemains(path: string, { workspace, cwd }: ToolContext): Promise<void> {
  const folder = isWithin(workspace.folder, path) ? workspace.folder : cwd;
  if (isWithin(folder, path) && !(await workspace.files.isFolder(folder)))
    throw new Error(`${folder} was moved or deleted, so nothing was written. Tell the user; do not make it again.`);
}

async function stepOf(change: FileChange, file: HeldFile, { cwd }: ToolContext): Promise<Step> {
  const { path, before } = change;
  const bytes = file.read();
  const now = bytes && file.stats && { bytes, mode: file.stats.mode & 0o7777 };
  if (now && before ? now.bytes.equals(before.bytes) && now.mode === before.mode : now === before)
    return { change, file };
  const merged = now && now.mode === before?.mode && (await mergeInto(now, change));
  if (!merged) {
    throw new Error(
      `${path} changed after this edit was shown, so nothing was written. Read it again and redo the edit.`,
    );
  }
  return { change: merged, file, note: `Other lines of ${shortPath(path, cwd)} changed meanwhile, and were kept.` };
}

function asReplacement({ change: { bytes, format, movedFrom }, file }: Step) {
  return { ...replacing(file, bytes, format.mode), movedFrom, isInWorkspace: true };
}

/** Writing in place would reach names that nobody approved, such as those in pnpm's shared store. */
function describePartedLinks({ change, file }: Step, { cwd }: ToolContext): string | undefined {
  const others = (file.stats?.nlink ?? 1) - 1;
  if (others < 1 || !change.bytes) return undefined;
  const name = shortPath(change.path, cwd);
  return `${name} was a hard link, and the link is now broken: the old content stays under ${countOf(others, 'other name')}.`;
}

async function takeSteps(steps: Step[], files: WorkspaceFiles): Promise<void> {
  // Removals come last, so that a crash in the middle of a move leaves two copies rather than none.
  const ordered = steps.toSorted((a, b) => Number(!a.change.bytes) - Number(!b.change.bytes));
  const undos: Undo[] = [];
  for (const step of ordered) {
    try {
      await takeStep(step, steps.find(({ file }) => file.path === step.change.movedFrom)?.file, undos, files);
    } catch (error) {
      const failures = await rollBack(undos);
      if (error instanceof FileChanged && !failures) throw error;
      const rest = error instanceof LinkLost ? 'It is either whole or as it was; read it.' : 'Nothing was changed.';
      const state = failures ? `Earlier changes could not be undone: ${failures}` : rest;
      throw new Error(`Could not write ${step.change.path}: ${messageOf(error).replace(/\.$/, '')}. ${state}`);
    }
  }
}

async function takeStep(
  { change, file }: Step,
  like: HeldFile | undefined,
  undos: Undo[],
  files: WorkspaceFiles,
): Promise<void> {
  const { path, before, bytes, format } = change;
  if (bytes) {
    const outermost = await files.makeFolders(dirname(path));
    if (outermost) undos.push(() => removeFolders(dirname(path), outermost, files));
    await file.write(bytes, { mode: format.mode, like });
  } else {
    await file.remove();
  }
  undos.push(() => (before ? file.write(before.bytes, { mode: before.mode }) : file.remove()));
}

async function removeFolders(innermost: string, outermost: string, files: WorkspaceFiles): Promise<void> {
  // Somebody else may have a use for one by now.
  for (let folder = innermost; folder.startsWith(outermost); folder = dirname(folder))
    if (!(await files.removeFolder(folder))) return;
}

/** Returns what failed. */
async function rollBack(undos: Undo[]): Promise<string> {
  const failures: string[] = [];
  for (const undo of undos.toReversed()) {
    try {
      await undo();
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  return failures.join('; ');
}
