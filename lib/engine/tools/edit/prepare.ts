import { clipMiddle } from '../../../base/clip.js';
import type { PreparedCall, ToolContext, ToolResult } from '../../agent/toolbox/tool.js';
import { shortPath } from '../../../base/paths.js';
import { abortable } from '../../../base/waiting.js';
import type { Tally } from '../../../protocol/values.js';
import type { SeenFile } from '../../store/sessions/records.js';
import { NO_LINES, versionOf } from '../../workspace/seen-files.js';
import { applyChanges, assertWritable } from './apply.js';
import { type FileDiff, diffOf } from './diff.js';
import { isDivisible, keepHunks, type ShownChange } from './narrow.js';
import { EditPlan, type FileChange, FileProblem } from './plan.js';
import { editableTexts, rewriteFile } from './rewrite.js';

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
    changes = plan.changes();
  } catch (error) {
    if (error instanceof FileProblem) return asRead(error.path, { text: error.message.toWellFormed(), isError: true });
    throw error;
  }

  if (changes.length === 0) {
    const path = plan.files[0]?.path ?? context.cwd;
    return asRead(path, { text: `Nothing changed: ${shortPath(path, context.cwd)} has this content already.` });
  }

  return offer({ shown: await show(changes, context), notes: plan.notes, hasMove: plan.hasMove }, returnsDiff, context);
}

interface Edit {
  shown: ShownChange[];
  /** For the model. */
  notes: string[];
  hasMove: boolean;
  tally?: Tally | undefined;
}

/** The write, with the ways in which the user can change it. */
function offer(edit: Edit, returnsDiff: boolean, context: ToolContext): PreparedCall {
  const { shown, hasMove } = edit;
  const changed = async (changes: FileChange[], notes: string[], tally = edit.tally) =>
    offer({ shown: await show(changes, context), notes: [...edit.notes, ...notes], hasMove, tally }, false, context);
  const whole: PreparedCall = {
    ...asWrite(shown, edit.notes, returnsDiff, context, edit.tally),
    texts: editableTexts(shown),
    async rewrite(path, text) {
      const { changes, note } = await rewriteFile(shown, path, text);
      return changed(changes, [note]);
    },
  };
  if (!isDivisible(shown, hasMove)) return whole;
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
      const all = shown.reduce((sum, { diff }) => sum + diff.hunks.length, 0);
      return changed(kept, note, { unit: 'hunk', count: all - leftOut.length, of: all });
    },
  };
}

async function show(changes: FileChange[], { workspace }: ToolContext): Promise<ShownChange[]> {
  const shown: ShownChange[] = [];
  for (const change of changes) {
    await assertWritable(change, workspace.files);
    shown.push({
      change,
      diff: await diffOf(shortPath(change.path, workspace.folder), change.before?.text, change.text),
    });
  }
  return shown;
}

function asWrite(
  shown: ShownChange[],
  notes: string[],
  returnsDiff: boolean,
  context: ToolContext,
  tally?: Tally,
): PreparedCall {
  const changes = shown.map(({ change }) => change);
  const diff = shown.map((each) => each.diff.text).join('');
  const summaries = shown.map((each) => summarize(each.change, each.diff, context));
  const moved = changes.flatMap(({ movedFrom }) => movedFrom ?? []);
  const total = (side: 'added' | 'removed') => shown.reduce((sum, each) => sum + each.diff[side], 0);
  const brief = { changed: { files: shown.length, added: total('added'), removed: total('removed') }, tally };
  return {
    action: { kind: 'write', paths: changes.map(({ path }) => path), diff, ...(moved.length > 0 && { moved }) },
    async run() {
      if (context.signal.aborted) return { text: 'Cancelled. Nothing was changed.', isError: true };
      const applied = await applyChanges(changes, context);
      const said = [...summaries, ...applied.notes, ...(await review(applied.changes, context))];
      const returned = returnsDiff ? [clipMiddle(diff.trimEnd(), LONGEST_RETURNED_DIFF)] : [];
      const seenFiles = applied.changes.flatMap(asSeen);
      return { text: [...said, ...notes, ...returned].join('\n'), display: said.join('\n'), brief, seenFiles };
    },
  };
}

/** The files are written by now, and no check may make the edit look failed. */
function review(changes: FileChange[], context: ToolContext): Promise<string[]> {
  const files = changes.map(({ path, before, text, movedFrom }) => ({
    path,
    before: (before ?? changes.find((other) => other.path === movedFrom)?.before)?.text,
    after: text,
  }));
  return abortable(context.reviewEdit(files, context), context.signal).catch(() => []);
}

/** A patch to a version that the model has not seen leaves one that it has not seen either. */
function asSeen({ path, bytes, format, knowledge, movedFrom }: FileChange): SeenFile[] {
  if (!bytes) return [{ path, is_written: true }];
  const {
    hasBom,
    encoding: { name },
  } = format.original;
  const encoding = hasBom || name === 'utf-8' ? undefined : name;
  if (knowledge === 'whole' || knowledge === 'part') {
    const lines = knowledge === 'part' ? NO_LINES : undefined;
    return [{ path, version: versionOf(bytes), encoding, lines, is_written: true }];
  }
  // A named encoding goes along with a file that is moved.
  return movedFrom && encoding ? [{ path, version: '', encoding, is_written: true }] : [];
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
