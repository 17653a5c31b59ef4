// Keeps some hunks of an edit and drops the rest.
import { type FileDiff, hunkText } from './diff.js';
import { splitLines } from './line-endings.js';
import { type FileChange, toChanges } from './plan.js';

export interface ShownChange {
  change: FileChange;
  diff: FileDiff;
}

/** Half of a move would lose a file, however the move was spelt. An empty file has no hunk by which to choose it. */
export function isDivisible(shown: ShownChange[], hasMove: boolean): boolean {
  const deletes = shown.some(({ change }) => change.text === undefined);
  const creates = shown.some(({ change }) => !change.before);
  const counts = shown.map(({ diff }) => diff.hunks.length);
  return !hasMove && !(deletes && creates) && !counts.includes(0) && (counts.length > 1 || (counts[0] ?? 0) > 1);
}

/** `numbers` count through all the files' hunks from 0. */
export function keepHunks(shown: ShownChange[], numbers: number[]): { changes: FileChange[]; leftOut: string[] } {
  const all = shown.flatMap(({ diff }) => diff.hunks);
  const kept = new Set(numbers.map((number) => all[number]));
  if (kept.size === 0 || kept.has(undefined)) {
    throw new Error(`Nothing was changed: the hunks chosen must be among 0 to ${all.length - 1}.`);
  }

  const files = shown.flatMap(({ change, diff }) => {
    const hunks = diff.hunks.filter((hunk) => kept.has(hunk));
    if (hunks.length === 0) return [];
    if (hunks.length === diff.hunks.length) return [change];
    // The lines come from the two texts, since the diff may leave out carriage returns.
    const old = splitLines(change.before?.text ?? '');
    const now = splitLines(change.text ?? '');
    let text = '';
    let next = 0;
    for (const { oldStart, oldLines, newStart, newLines } of hunks) {
      text += old.slice(next, oldStart - 1).join('') + now.slice(newStart - 1, newStart - 1 + newLines).join('');
      next = oldStart - 1 + oldLines;
    }
    return toChanges([{ ...change, text: text + old.slice(next).join('') }]);
  });
  const leftOut = shown.flatMap(({ diff }) =>
    diff.hunks.flatMap((hunk) => (kept.has(hunk) ? [] : `${diff.name} ${hunkText(hunk)}`)),
  );
  return { changes: files, leftOut };
}
