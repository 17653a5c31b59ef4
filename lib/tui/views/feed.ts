// Scrolling over a list of blocks. Only the blocks in view are ever laid out, however long the list.
import type { Block, Row } from '../cells/row.js';
import type { Anchor } from '../state/state.js';
import { keyHint } from './pane.js';

export interface Feed {
  length: number;
  at(index: number): Block;
}

export function move(feed: Feed, from: Anchor, rows: number): Anchor {
  let { block } = from;
  let row = from.row + rows;
  while (row < 0 && block > 0) row += feed.at(--block).length;
  while (block < feed.length && row >= feed.at(block).length) row -= feed.at(block++).length;
  return { block, row: Math.max(0, row) };
}

function latest(feed: Feed, height: number): Anchor {
  return move(feed, { block: feed.length, row: 0 }, -height);
}

function isAbove(one: Anchor, other: Anchor): boolean {
  return one.block < other.block || (one.block === other.block && one.row < other.row);
}

/** The top row in view, and whether more lies below the last. */
function resolve(feed: Feed, anchor: Anchor | undefined, height: number): { top: Anchor; isScrolledBack: boolean } {
  const end = latest(feed, height);
  if (!anchor || !isAbove(anchor, end)) return { top: end, isScrolledBack: false };
  // A wider window leaves a block with fewer rows.
  const row = Math.min(anchor.row, Math.max(0, feed.at(anchor.block).length - 1));
  return { top: { block: anchor.block, row }, isScrolledBack: true };
}

/** Undefined once the end is in view: the pane then follows new text. */
export function scrollBy(feed: Feed, anchor: Anchor | undefined, height: number, rows: number): Anchor | undefined {
  const moved = move(feed, resolve(feed, anchor, height).top, rows);
  return isAbove(moved, latest(feed, height)) ? moved : undefined;
}

export function visibleRows(feed: Feed, anchor: Anchor | undefined, height: number): { rows: Row[]; footer?: Row } {
  const { top, isScrolledBack } = resolve(feed, anchor, height);
  const rows: Row[] = [];
  for (let index = top.block; index < feed.length && rows.length < height; index++) {
    const block = feed.at(index);
    for (let row = index === top.block ? top.row : 0; row < block.length && rows.length < height; row++) {
      rows.push(block.at(row) ?? []);
    }
  }
  return {
    rows,
    footer: isScrolledBack ? [['↓ ', 'accent'], ...keyHint('scroll-end', 'latest', 'accent')] : undefined,
  };
}

/** The block under one empty row. */
export function spaced(block: Block): Block {
  if (block.length === 0) return block;
  return { length: block.length + 1, at: (row) => (row === 0 ? [] : block.at(row - 1)) };
}
