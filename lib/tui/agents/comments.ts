// Comments keep to their lines, also when the diff has been read again.
import type { Review as Reviewed } from '../../protocol/changes.js';
import type { Comment, Target } from '../state/agents.js';
import { withAgents, type State } from '../state/state.js';
import { openDiff, type DiffView } from '../views/diff/index.js';
import { commentsFor } from './acts.js';

type About = Omit<Comment, 'text'>;

const placed = new WeakMap<object, { diff: DiffView; byEntry: Map<number, Comment[]> }>();

export const diffOf = (changes: Reviewed) => openDiff(changes, changes.diff);

export function fileAt({ parsed: { entries, sections } }: DiffView, index: number): number {
  return sections[entries[index]?.section ?? -1]?.file ?? -1;
}

/** A heading stands for its file. */
export function aboutEntry(diff: DiffView, index: number): About | undefined {
  const [entry, file] = [diff.parsed.entries[index], diff.parsed.files[fileAt(diff, index)]];
  if (!entry || !file) return undefined;
  const { kind, before, after } = entry;
  if (kind !== 'same' && kind !== 'added' && kind !== 'removed') return { path: file.name };
  const quote = diff.textAt(index);
  return {
    path: file.name,
    quote,
    ...(kind === 'removed' ? { line: before, side: 'old' } : { line: after, side: 'new' }),
  };
}

/** One whose line has moved goes to the nearest that reads the same; one whose line has gone, under its file's heading. */
function entryOf(diff: DiffView, { path, line, side, quote }: Comment): number {
  const { files, entries } = diff.parsed;
  const at = files.findIndex(({ name }) => name === path);
  const { start = 0 } = files[at] ?? {};
  let best = { index: start, distance: Infinity };
  for (let index = start; at !== -1 && line && index < (files[at + 1]?.start ?? entries.length); index++) {
    const about = aboutEntry(diff, index);
    const distance = Math.abs((about?.line ?? Infinity) - line);
    const isSame = about?.side === side && (quote === undefined ? distance === 0 : about?.quote === quote);
    if (isSame && distance < best.distance) best = { index, distance };
  }
  return best.index;
}

export function commentsByEntry(diff: DiffView, comments: readonly Comment[]): Map<number, Comment[]> {
  const known = placed.get(comments);
  if (known?.diff === diff) return known.byEntry;
  const byEntry = new Map<number, Comment[]>();
  for (const comment of comments) {
    const index = entryOf(diff, comment);
    byEntry.set(index, [...(byEntry.get(index) ?? []), comment]);
  }
  placed.set(comments, { diff, byEntry });
  return byEntry;
}

export function withComments(state: State, { session_id }: Target, comments: readonly Comment[]): State {
  return withAgents(state, { comments: { ...state.agents.comments, [session_id]: comments } });
}

/** One without words is dropped. */
export function addComment(state: State, target: Target, about: About, text: string): State {
  return text.trim()
    ? withComments(state, target, [...commentsFor(state, target), { ...about, text: text.trim() }])
    : state;
}
