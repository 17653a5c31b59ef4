// Between the diff that was shown and the write, others may have changed the file. Their lines and ours both stay.
import { splitLines } from './line-endings.js';
import { type FileChange, formatOf, type Snapshot, textOf, toChanges } from './plan.js';

const PATIENCE_MS = 1000;

/** Lines of the common original from `start` up to `end`, and what takes their place. */
interface LineEdit {
  start: number;
  end: number;
  text: string;
}

/** The same change to the file as it is `now`. Undefined if it replaces or removes the file, or the two collide. */
export async function mergeInto(now: Snapshot, change: FileChange): Promise<FileChange | undefined> {
  const { path, before, text: ours } = change;
  if (!change.isPatched || !before || ours === undefined) return undefined;
  const format = { ...change.format, ...formatOf(path, now, change.format.original.encoding) };
  const theirs = textOf(format);
  const text = await mergeTexts(before.text, ours, theirs);
  if (text === undefined) return undefined;
  const knowledge = 'outdated';
  return toChanges([{ ...change, before: { ...now, text: theirs, knowledge }, text, format, knowledge }])[0];
}

export async function mergeTexts(original: string, ours: string, theirs: string): Promise<string | undefined> {
  const lines = splitLines(original);
  const [ourEdits, theirEdits] = [await editsTo(lines, ours), await editsTo(lines, theirs)];
  if (!ourEdits || !theirEdits) return undefined;
  const pieces: string[] = [];
  let last: LineEdit = { start: 0, end: 0, text: '' };
  for (const edit of [...theirEdits, ...ourEdits].sort((a, b) => a.start - b.start || a.end - b.end)) {
    const isRepeat = edit.start === last.start && edit.end === last.end && edit.text === last.text;
    if (edit.start < last.end || isRepeat) return undefined;
    pieces.push(lines.slice(last.end, edit.start).join(''), edit.text);
    last = edit;
  }
  const filled = [...pieces, lines.slice(last.end).join('')].filter(Boolean);
  // A last line without an ending would run into what the other put after it.
  return filled.slice(0, -1).every((piece) => piece.endsWith('\n')) ? filled.join('') : undefined;
}

async function editsTo(lines: string[], text: string): Promise<LineEdit[] | undefined> {
  const { diffArrays } = await import('diff');
  const parts = diffArrays(lines, splitLines(text), { timeout: PATIENCE_MS });
  if (!parts) return undefined;
  const edits: LineEdit[] = [];
  let position = 0;
  let edit: LineEdit | undefined;
  for (const { added, removed, value } of parts) {
    if (!added && !removed) edit = undefined;
    else if (!edit) edits.push((edit = { start: position, end: position, text: '' }));
    if (!added) position += value.length;
    if (edit && added) edit.text += value.join('');
    if (edit) edit.end = position;
  }
  return edits;
}
