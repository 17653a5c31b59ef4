import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor } from '../../input/keymap.js';
import { editLine, EMPTY_DRAFT, type Draft } from '../../state/draft.js';
import { moveOf, withOverlay } from '../../state/overlay.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Anchor, Pager } from '../../state/widgets.js';
import { scrollBy } from '../../views/feed.js';
import { linesFeed, linesMatching, rowOfMatch } from '../../views/lines.js';
import { pagerViewport } from './pager-view.js';

const START: Anchor = { block: 0, row: 0 };
const SIDEWAYS = 16;
const ROWS_ABOVE_MATCH = 2;

export function scrolled(state: State, pager: Pager, rows: number): Pager {
  if (!Number.isFinite(rows)) return { ...pager, top: rows < 0 ? START : undefined };
  const { width, height } = pagerViewport(state, pager);
  return { ...pager, top: scrollBy(linesFeed(pager, width), pager.top, height, rows) };
}

function atMatch(state: State, pager: Pager, search: NonNullable<Pager['search']>): Pager {
  const found = { ...pager, search };
  const block = search.hits[search.at];
  if (block === undefined) return found;
  const row = rowOfMatch(found, block, pagerViewport(state, pager).width);
  return scrolled(state, { ...found, top: { block, row } }, -ROWS_ABOVE_MATCH);
}

function searchFor(state: State, pager: Pager, query: Draft, from: number): Pager {
  const hits = linesMatching(pager.lines, query.text);
  const at = hits.findIndex((line) => line >= from);
  return atMatch(state, pager, { query, isTyping: true, hits, at: Math.max(0, at), from });
}

function respond(state: State, pager: Pager, stroke: Keystroke): Pager | undefined {
  const { search, shift } = pager;
  const name = nameOf(stroke);
  const { height } = pagerViewport(state, pager);
  if (search && stroke.type === 'key' && actionFor('overlay', name) === 'close') return { ...pager, search: undefined };
  if (search?.isTyping) {
    if (actionFor('composer', name) === 'submit') {
      return { ...pager, search: search.query.text ? { ...search, isTyping: false } : undefined };
    }
    const query = editLine(search.query, stroke);
    return query && searchFor(state, pager, query, search.from);
  }
  const toMatch = (direction: number) => {
    if (!search?.hits.length) return pager;
    return atMatch(state, pager, { ...search, at: (search.at + direction + search.hits.length) % search.hits.length });
  };
  switch (actionFor('pager', name)) {
    case 'pager-search':
      return searchFor(state, pager, EMPTY_DRAFT, pager.top?.block ?? pager.lines.length - height);
    case 'pager-next':
      return toMatch(1);
    case 'pager-previous':
      return toMatch(-1);
    case 'toggle-wrap':
      return { ...pager, shift: shift === undefined ? 0 : undefined };
    case 'pan-left':
      return shift ? { ...pager, shift: shift - SIDEWAYS } : pager;
    case 'pan-right':
      return shift === undefined ? pager : { ...pager, shift: shift + SIDEWAYS };
    case undefined: {
      const rows = moveOf(stroke, height - 1);
      return rows === undefined ? undefined : scrolled(state, pager, rows);
    }
  }
}

/** Undefined leaves the key to what all overlays share. */
export function onPagerKey(state: State, pager: Pager, stroke: Keystroke): Step | undefined {
  const next = respond(state, pager, stroke);
  return next && step(withOverlay(state, next));
}
