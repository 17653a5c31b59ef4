// Puts the user's own text in the place of what the model proposed for one file.
import { clipMiddle } from '../../../base/clip.js';
import { hasKeptBytes } from '../../../base/editable-text.js';
import { diffOf } from './diff.js';
import type { ShownChange } from './narrow.js';
import { type FileChange, toChanges } from './plan.js';

const LONGEST_TOLD_DIFF = 8000;

/** Bytes that are not text would not come back from an editor as they went. */
export function editableTexts(shown: ShownChange[]): Map<string, string> {
  return new Map(
    shown.flatMap(({ change: { path, text } }) => (text === undefined || hasKeptBytes(text) ? [] : [[path, text]])),
  );
}

export async function rewriteFile(
  shown: ShownChange[],
  path: string,
  text: string,
): Promise<{ changes: FileChange[]; note: string }> {
  const proposed = shown.find(({ change }) => change.path === path);
  if (!proposed) throw new Error(`${path} is not among the files of this edit.`);
  // The model has to read the file before it may replace what the user wrote.
  const own = toChanges([{ ...proposed.change, text, knowledge: 'none' }]);
  const changes = shown.flatMap(({ change }) => (change === proposed.change ? own : change));
  if (changes.length === 0) throw new Error('That text leaves nothing to change. Deny the edit instead.');
  const { name } = proposed.diff;
  const difference = clipMiddle((await diffOf(name, proposed.change.text, text)).text.trimEnd(), LONGEST_TOLD_DIFF);
  return { changes, note: `The user edited your text for ${name}. Keep what they changed:\n${difference}` };
}
