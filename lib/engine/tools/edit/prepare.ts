import { clipMiddle } from '../../../text/clip.js';
import type { PreparedCall, ToolContext, ToolResult } from '../../agent/tool.js';
import { shortPath } from '../paths.js';
import { applyChanges, assertWritable } from './apply.js';
import { type FileDiff, diffOf } from './diff.js';
import { EditPlan, type FileChange, FileProblem } from './plan.js';

const LONGEST_RETURNED_DIFF = 4000;

/** Lets `planEdits` change files in memory, and makes a call that shows those changes and applies exactly them. */
export async function prepareEdit(
  context: ToolContext,
  planEdits: (plan: EditPlan) => Promise<void>,
  { returnsDiff = false } = {},
): Promise<PreparedCall> {
  const plan = new EditPlan(context);
  try {
    await planEdits(plan);
  } catch (error) {
    if (error instanceof FileProblem) return asRead(error.path, { text: error.message, isError: true });
    throw error;
  }

  const changes = plan.changes();
  if (changes.length === 0) {
    const path = plan.files[0]?.path ?? context.cwd;
    return asRead(path, { text: `Nothing changed: ${shortPath(path, context.cwd)} has this content already.` });
  }

  let diff = '';
  const summaries: string[] = [];
  for (const change of changes) {
    await assertWritable(change);
    const fileDiff = await diffOf(shortPath(change.path, context.workspace), change.before?.text, change.text);
    diff += fileDiff.text;
    summaries.push(summarize(change, fileDiff, context));
  }

  return {
    action: { kind: 'write', paths: changes.map(({ path }) => path), diff },
    async run() {
      if (context.signal.aborted) return { text: 'Cancelled. Nothing was changed.', isError: true };
      await applyChanges(changes, context);
      const returned = returnsDiff ? [clipMiddle(diff.trimEnd(), LONGEST_RETURNED_DIFF)] : [];
      return { text: [...summaries, ...plan.notes, ...returned].join('\n'), display: summaries.join('\n') };
    },
  };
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
