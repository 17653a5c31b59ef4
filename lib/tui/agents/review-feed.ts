// The diff with its cursor and its comments, and the part of it that is in view.
import { sanitize } from '../../base/sanitize.js';
import type { Viewport } from '../paint/pane.js';
import type { Row } from '../paint/row.js';
import { wrap } from '../paint/wrap.js';
import { placeOfComment, type Comment, type Review } from '../state/agents.js';
import type { State } from '../state/state.js';
import type { Anchor } from '../state/widgets.js';
import type { DiffView } from '../views/diff/index.js';
import { isAbove, move, type Feed } from '../views/feed.js';
import { patternOf } from '../views/lines.js';
import { commentsFor } from './acts.js';
import { commentsByEntry } from './comments.js';

const GUTTER = 2;
const ROWS_BESIDE_CURSOR = 2;

function commentRows(comment: Comment, isAstray: boolean, width: number): Row[] {
  const text = sanitize(isAstray ? `${placeOfComment(comment)}: ${comment.text}` : comment.text);
  return wrap(text, Math.max(1, width - 2 * GUTTER)).map((row) => [
    ['  ┃ ', 'attention'],
    [row, 'warning'],
  ]);
}

/** One column, so that the cursor is on one line. */
export function reviewFeed(state: State, { target, cursor, query = '' }: Review, diff: DiffView, width: number): Feed {
  const pattern = patternOf(query);
  const found = pattern && { pattern: new RegExp(pattern, `${pattern.flags}g`), hit: undefined };
  const lines = diff.feed(width - GUTTER, { isUnified: true, found });
  const comments = commentsByEntry(diff, commentsFor(state, target));
  function at(index: number): Row[] {
    const block = lines.at(index);
    const mark: Row = [[index === cursor ? '▌ ' : '  ', index === cursor ? 'heading' : 'guide']];
    const isHeading = diff.parsed.entries[index]?.kind === 'file';
    return [
      ...Array.from({ length: block.length }, (_, row): Row => [...mark, ...(block.at(row) ?? [])]),
      ...(comments.get(index) ?? []).flatMap((comment) =>
        commentRows(comment, isHeading && comment.line !== undefined, width),
      ),
    ];
  }
  return { length: lines.length, at };
}

/** Scrolls no further than it must to show the cursor with a little around it. */
export function topOf(feed: Feed, { top, cursor }: Review, { height }: Viewport): Anchor {
  // A line that is higher than the view is paged through.
  if (cursor === top.block && top.row > 0) return top;
  const margin = Math.min(ROWS_BESIDE_CURSOR, height >> 2);
  const latest = move(feed, { block: cursor, row: 0 }, -margin);
  const earliest = move(feed, { block: cursor + 1, row: 0 }, margin - height);
  return isAbove(latest, top) || isAbove(latest, earliest) ? latest : isAbove(top, earliest) ? earliest : top;
}
