// The part of a dialog that scrolls. Only what is in view is ever laid out.
import type { Block, Row } from '../../paint/row.js';
import type { Anchor } from '../../state/widgets.js';
import { resolve, type Feed } from '../../views/feed.js';

export interface BodyView {
  top: Anchor;
  rows: Row[];
  /** The block that each row is from. */
  blocks: number[];
  /** Out of sight. A line that has not been laid out counts as one row. */
  above: number;
  below: number;
}

export function rowByRow(rows: Block): Feed {
  return { length: rows.length, at: (index) => (index >= 0 && index < rows.length ? [rows.at(index) ?? []] : []) };
}

export function oneBlock(rows: Block): Feed {
  return { length: 1, at: (index) => (index === 0 ? rows : []) };
}

export function joinFeeds(first: Feed, second: Feed): Feed {
  const { length } = first;
  return { length: length + second.length, at: (n) => (n < length ? first.at(n) : second.at(n - length)) };
}

/** Its rows, counted up to `limit`. */
export function heightOf(feed: Feed, limit: number): number {
  let rows = 0;
  for (let block = 0; block < feed.length && rows < limit; block++) rows += feed.at(block).length;
  return Math.min(rows, limit);
}

export function viewOf(feed: Feed, anchor: Anchor, height: number): BodyView {
  const { top, isScrolledBack } = resolve(feed, anchor, height);
  const isAtStart = top.row + heightOf({ ...feed, length: top.block }, 1) === 0;
  const view: BodyView = { top, rows: [], blocks: [], above: isAtStart ? 0 : top.block + top.row, below: 0 };
  for (let block = top.block; block < feed.length && view.rows.length < height; block++) {
    const rows = feed.at(block);
    let row = block === top.block ? top.row : 0;
    for (; row < rows.length && view.rows.length < height; row++) {
      view.rows.push(rows.at(row) ?? []);
      view.blocks.push(block);
    }
    if (isScrolledBack) view.below = rows.length - row + feed.length - block - 1;
  }
  return view;
}
