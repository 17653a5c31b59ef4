// Scrolling over a list of blocks. Only the blocks in view are ever laid out, however long the list.
import { partsOf } from '../paint/parts.js';
import type { Block, Row } from '../paint/row.js';
import type { Anchor } from '../state/widgets.js';
import { keyHint } from './text.js';

const MAX_KEPT_PARTS = 50;

export interface Feed {
  length: number;
  /** How many parts a block has, each laid out alone. One, unless said otherwise. */
  partsOf?(index: number): number;
  at(index: number, part?: number): Block;
}

/** One block of a feed. */
export interface Parts {
  count: number;
  rows(part: number): Block;
  /** The text that a part is drawn from, where that is cheaper to get than its rows. */
  source?(part: number): string | undefined;
}

export function whole(rows: Block): Parts {
  return { count: 1, rows: () => rows };
}

/** Text of any length. A part is laid out when it comes into view, and kept while few others have been. */
export function textParts(text: string, layOut: (part: string, index: number) => Block): Parts {
  const parts = partsOf(text);
  const kept = new Map<number, Block>();
  const source = (index: number) => parts.at(index) ?? '';
  function rows(index: number): Block {
    if (kept.size > MAX_KEPT_PARTS) kept.clear();
    const block = kept.get(index) ?? layOut(source(index), index);
    kept.set(index, block);
    return block;
  }
  return { count: parts.length, rows, source };
}

export function joinParts(first: Parts, second: Parts): Parts {
  const { count } = first;
  return {
    count: count + second.count,
    rows: (part) => (part < count ? first.rows(part) : second.rows(part - count)),
    source: (part) => (part < count ? first.source?.(part) : second.source?.(part - count)),
  };
}

export type Place = Required<Omit<Anchor, 'row'>>;

function lastPart(feed: Feed, block: number): number {
  return Math.max(1, feed.partsOf?.(block) ?? 1) - 1;
}

/** The place after the last is at `feed.length`, and that before the first at -1. */
export function neighbour(feed: Feed, { block, part }: Place, direction: -1 | 1): Place {
  if (direction === 1) return part < lastPart(feed, block) ? { block, part: part + 1 } : { block: block + 1, part: 0 };
  return part > 0 ? { block, part: part - 1 } : { block: block - 1, part: lastPart(feed, block - 1) };
}

export function move(feed: Feed, from: Anchor, rows: number): Required<Anchor> {
  let place: Place = { block: from.block, part: from.part ?? 0 };
  let row = from.row + rows;
  const length = () => feed.at(place.block, place.part).length;
  while (row < 0 && (place.block > 0 || place.part > 0)) {
    place = neighbour(feed, place, -1);
    row += length();
  }
  while (place.block < feed.length && row >= length()) {
    row -= length();
    place = neighbour(feed, place, 1);
  }
  return { ...place, row: Math.max(0, row) };
}

function latest(feed: Feed, height: number): Required<Anchor> {
  return move(feed, { block: feed.length, row: 0 }, -height);
}

export function isAbove(one: Anchor, other: Anchor): boolean {
  return (one.block - other.block || (one.part ?? 0) - (other.part ?? 0) || one.row - other.row) < 0;
}

function hasMoreBelow(feed: Feed, top: Anchor, height: number): boolean {
  return move(feed, top, height).block < feed.length;
}

/** The top row in view, and whether more lies below the last. The end is laid out only if it is in view. */
export function resolve(feed: Feed, anchor: Anchor | undefined, height: number) {
  if (anchor && anchor.block < feed.length) {
    // A wider window leaves a part with fewer rows, and folding leaves a block with fewer parts.
    const { block } = anchor;
    const part = Math.min(anchor.part ?? 0, lastPart(feed, block));
    const top = { block, part, row: Math.min(anchor.row, Math.max(0, feed.at(block, part).length - 1)) };
    if (hasMoreBelow(feed, top, height)) return { top, isScrolledBack: true };
  }
  return { top: latest(feed, height), isScrolledBack: false };
}

/** Undefined once the end is in view: the pane then follows new text. */
export function scrollBy(feed: Feed, anchor: Anchor | undefined, height: number, rows: number): Anchor | undefined {
  const moved = move(feed, resolve(feed, anchor, height).top, rows);
  return hasMoreBelow(feed, moved, height) ? moved : undefined;
}

export function visibleRows(
  feed: Feed,
  anchor: Anchor | undefined,
  height: number,
): { rows: Row[]; top: Anchor; footer?: Row } {
  const { top, isScrolledBack } = resolve(feed, anchor, height);
  const rows: Row[] = [];
  for (let place: Place = top; place.block < feed.length && rows.length < height; place = neighbour(feed, place, 1)) {
    const block = feed.at(place.block, place.part);
    for (let row = place === top ? top.row : 0; row < block.length && rows.length < height; row++) {
      rows.push(block.at(row) ?? []);
    }
  }
  return {
    rows,
    top,
    footer: isScrolledBack ? [['↓ ', 'accent'], ...keyHint('scroll-end', 'latest', 'accent')] : undefined,
  };
}

/** How many rows `target` lies below `top`, or -1 if it is not among the first `limit`. */
export function rowsBetween(feed: Feed, top: Anchor, target: Anchor, limit: number): number {
  if (isAbove(target, top)) return -1;
  for (let rows = 0, at = top; rows < limit; rows++, at = move(feed, at, 1)) if (!isAbove(at, target)) return rows;
  return -1;
}

/** The block under one empty row. */
export function spaced(block: Block): Block {
  if (block.length === 0) return block;
  return { length: block.length + 1, at: (row) => (row === 0 ? [] : block.at(row - 1)) };
}
