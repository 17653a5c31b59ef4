import { clipMiddle } from '../../../base/clip.js';
import type { PreparedCall, ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import { shortPath } from '../../../base/paths.js';
import { applyChanges, assertWritable } from './apply.js';
import { type FileDiff, diffOf } from './diff.js';
import { isDivisible, keepHunks, type ShownChange } from './narrow.js';
import { EditPlan, type FileChange, FileProblem, toChanges } from './plan.js';

const LONGEST_RETURNED_DIFF = 4000;
const LONGEST_LEFT_OUT_HUNK = 600;

/** Lets `planEdits` change files in memory, and makes a call that shows those changes and applies exactly them. */
export async function prepareEdit(
  context: ToolContext,
  planEdits: (plan: EditPlan) => Promise<void>,
  { returnsDiff = false } = {},
): Promise<PreparedCall> {
  const plan = new EditPlan(context);
  let changes: FileChange[];
  try {
    await planEdits(plan);
    changes = toChanges(plan.files);
  } catch (error) {
    if (error instanceof FileProblem) return asRead(error.path, { text: error.message.toWellFormed(), isError: true });
    throw error;
  }

  if (changes.length === 0) {
    const path = plan.files[0]?.path ?? context.cwd;
    return asRead(path, { text: `Nothing changed: ${shortPath(path, context.cwd)} has this content already.` });
  }

  const shown = await show(changes, context);
  const whole = asWrite(shown, plan.notes, returnsDiff, context);
  if (!isDivisible(shown, plan.hasMove)) return whole;
  return {
    ...whole,
    async narrow(hunks) {
      const { changes: kept, leftOut } = keepHunks(shown, hunks);
      if (leftOut.length === 0) return whole;
      const note = [
        'The user accepted only part of this edit. These hunks were left out; do not apply them again unasked:',
        clipMiddle(
          leftOut.map((hunk) => clipMiddle(hunk, LONGEST_LEFT_OUT_HUNK)).join('\n'),
          2 * LONGEST_RETURNED_DIFF,
        ),
      ];
      return asWrite(await show(kept, context), note, false, context);
    },
  };
}

async function show(changes: FileChange[], { workspace }: ToolContext): Promise<ShownChange[]> {
  const shown: ShownChange[] = [];
  for (const change of changes) {
    await assertWritable(change);
    shown.push({ change, diff: await diffOf(shortPath(change.path, workspace), change.before?.text, change.text) });
  }
  return shown;
}

function asWrite(shown: ShownChange[], notes: string[], returnsDiff: boolean, context: ToolContext): PreparedCall {
  const changes = shown.map(({ change }) => change);
  const diff = shown.map((each) => each.diff.text).join('');
  const summaries = shown.map((each) => summarize(each.change, each.diff, context));
  return {
    action: { kind: 'write', paths: changes.map(({ path }) => path), diff },
    async run() {
      if (context.signal.aborted) return { text: 'Cancelled. Nothing was changed.', isError: true };
      await applyChanges(changes, context);
      for (const change of changes) followEncoding(change, context);
      const returned = returnsDiff ? [clipMiddle(diff.trimEnd(), LONGEST_RETURNED_DIFF)] : [];
      return { text: [...summaries, ...notes, ...returned].join('\n'), display: summaries.join('\n') };
    },
  };
}

/** A named encoding goes along with a file that is moved, and does not outlast one that is deleted. */
function followEncoding({ path, bytes, format }: FileChange, { seenFiles }: ToolContext): void {
  const { hasBom, encoding } = format.original;
  if (!bytes) seenFiles.delete(path);
  else if (!format.isUnread) seenFiles.set(path, { encoding: hasBom ? undefined : encoding });
}

/** An answer that tells of a file's content is a read of it, and must pass policy as one. */
function asRead(path: string, result: ToolResult): PreparedCall {
  return { action: { kind: 'read', path }, run: () => Promise.resolve(result) };
}

function summarize({ path, before, text }: FileChange, { added, removed }: FileDiff, { cwd }: ToolContext): string {
  const name = shortPath(path, cwd);
  if (text === undefined) return `Deleted ${name}`;
  return before ? `Edited ${name} (+${added} -${removed})` : `Created ${name} (+${added})`;
}
