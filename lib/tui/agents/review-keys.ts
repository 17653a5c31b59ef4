import type { Review as Reviewed } from '../../protocol/changes.js';
import { nameOf, type Keystroke } from '../input/decoder.js';
import { actionFor } from '../input/keymap.js';
import type { Review, Work } from '../state/agents.js';
import { EMPTY_DRAFT, insert } from '../state/draft.js';
import { moveOf } from '../state/overlay.js';
import { step, withAgents, type State, type Step } from '../state/state.js';
import type { DiffView } from '../views/diff/index.js';
import { move } from '../views/feed.js';
import { patternOf } from '../views/lines.js';
import { askToDiscard, askToMerge, commentsFor, sendComments, tell } from './acts.js';
import { aboutEntry, commentsByEntry, diffOf, withComments } from './comments.js';
import { reviewPlaces } from './places.js';
import { reviewFeed, topOf } from './review-feed.js';

export function summaryOf({ files, added, removed, conflicts }: Reviewed): NonNullable<Work['changes']> {
  return { files, added, removed, merges: conflicts.length === 0 };
}

function goTo(state: State, review: Review, diff: DiffView, index: number | undefined, top = review.top): State {
  const { viewport } = reviewPlaces(state).diff;
  const cursor = Math.max(0, Math.min(diff.parsed.entries.length - 1, index ?? review.cursor));
  const moved = { ...review, cursor, top };
  return withAgents(state, {
    review: { ...moved, top: topOf(reviewFeed(state, moved, diff, viewport.width), moved, viewport) },
  });
}

function seek(diff: DiffView, from: number, direction: number, isWanted: (index: number) => unknown) {
  for (let index = from + direction; diff.parsed.entries[index]; index += direction) if (isWanted(index)) return index;
  return undefined;
}

export function scrollReview(state: State, rows: number): State {
  const { review } = state.agents;
  if (!review?.changes) return state;
  const diff = diffOf(review.changes);
  if (!Number.isFinite(rows)) return goTo(state, review, diff, rows);
  const { viewport } = reviewPlaces(state).diff;
  const feed = reviewFeed(state, review, diff, viewport.width);
  if (Math.abs(rows) === 1)
    return goTo(
      state,
      review,
      diff,
      seek(diff, review.cursor, rows, (index) => feed.at(index).length),
    );
  const top = move(feed, topOf(feed, review, viewport), rows);
  const isWithin = feed.at(top.block).length > viewport.height;
  return goTo(
    state,
    review,
    diff,
    isWithin ? top.block : move(feed, { block: review.cursor, row: 0 }, rows).block,
    top,
  );
}

/** Goes round. With `from` before the cursor, the cursor's own line counts. */
function toMatch(state: State, review: Review, diff: DiffView, from: number, direction: -1 | 1): State {
  const pattern = patternOf(review.query ?? '');
  const matches = (index: number) => pattern?.test(diff.textAt(index));
  const index =
    seek(diff, from, direction, matches) ??
    seek(diff, direction > 0 ? -1 : diff.parsed.entries.length, direction, matches);
  const moved = goTo(state, review, diff, index);
  return pattern && index === undefined ? tell(moved, 'No line matches.', 'warning') : moved;
}

export function searchReview(state: State, query: string | undefined): State {
  const { review } = state.agents;
  return review?.changes ? toMatch(state, { ...review, query }, diffOf(review.changes), review.cursor - 1, 1) : state;
}

/** A comment that is on the line comes off it, to be edited. */
function startComment(state: State, { target, cursor }: Review, diff: DiffView): State {
  const comments = commentsFor(state, target);
  const earlier = commentsByEntry(diff, comments).get(cursor)?.at(-1);
  const about = earlier ?? aboutEntry(diff, cursor);
  if (!about) return state;
  const rest = withComments(
    state,
    target,
    comments.filter((comment) => comment !== earlier),
  );
  return withAgents(rest, {
    field: { kind: 'comment', target, about, draft: insert(EMPTY_DRAFT, earlier?.text ?? '') },
  });
}

/** Undefined leaves the key to what all overlays share. */
export function onReviewKey(state: State, review: Review, stroke: Keystroke): Step | undefined {
  const { changes, target, cursor, query } = review;
  if (!changes || stroke.type === 'paste') return undefined;
  const diff = diffOf(changes);
  const { entries } = diff.parsed;
  const action = actionFor('review', nameOf(stroke));
  if (query && actionFor('overlay', nameOf(stroke)) === 'close') return step(searchReview(state, undefined));
  const direction = action?.includes('previous') ? -1 : 1;
  const jump = (isWanted: (index: number) => unknown) => {
    const index = seek(diff, cursor, direction, isWanted);
    return step(goTo(state, review, diff, index, index === undefined ? review.top : { block: index, row: 0 }));
  };
  switch (action) {
    case 'comment':
      return step(startComment(state, review, diff));
    case 'send-comments':
      return sendComments(state, target);
    case 'merge-reviewed':
      return askToMerge(state, target, summaryOf(changes));
    case 'discard-reviewed':
      return askToDiscard(state, target, summaryOf(changes));
    case 'review-previous-file':
    case 'review-next-file':
      return jump((index) => entries[index]?.kind === 'file');
    case 'review-previous-change':
    case 'review-next-change': {
      const isChange = (index: number) => entries[index]?.kind === 'added' || entries[index]?.kind === 'removed';
      return jump((index) => isChange(index) && !isChange(index - 1));
    }
    case 'review-search':
      return step(withAgents(state, { field: { kind: 'search', draft: EMPTY_DRAFT } }));
    case 'review-previous-match':
    case 'review-next-match':
      return step(toMatch(state, review, diff, cursor, direction));
    case undefined: {
      const rows = moveOf(stroke, Math.max(2, reviewPlaces(state).diff.viewport.height - 1));
      return rows === undefined ? undefined : step(scrollReview(state, rows));
    }
  }
}
